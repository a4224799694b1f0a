"""EP with inducing inputs (FITC) on the encoder features of FairFace's training faces.

DATA is the unpacked `fairface32`. Each size is fitted in a new process, for a true peak of memory.
"""

import re
import sys
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from pathlib import Path

import numpy as np
from sklearn.metrics import log_loss

from benchmarks.timing import print_markdown, timed
from gpface.arrays import Array, Floats
from gpface.pipeline import Pipeline
from gpface_training import EPClassifier
from gpface_training.data.extraction import extract
from gpface_training.data.photos import read_photos
from gpface_training.data.recipes import bundled_recipe
from gpface_training.gp.classifier import MAX_EXACT


def _row(x: Floats, y: Array, queries: Floats, truth: Array, max_exact: int) -> list[str]:
    taken, fitted = timed(partial(EPClassifier(max_exact=max_exact).fit, x, y))
    peak = int(re.findall(r"VmHWM:\s+(\d+)", Path("/proc/self/status").read_text())[0]) // 1024
    scores = (
        f"{fitted.score(queries, truth):.2%}",
        f"{log_loss(truth, fitted.predict_proba(queries)):.4f}",
    )
    return [
        f"{len(x):,}",
        "FITC" if fitted.sparse_ else "exact",
        f"{taken:.1f} s",
        f"{peak} MB",
        *scores,
    ]


def main(data: Path) -> None:
    pipeline, recipe = Pipeline(), bundled_recipe()
    train, test = (
        extract(read_photos(data / name), pipeline, recipe, cached=True)
        for name in ("train.csv", "val.csv")
    )
    order, rows = np.random.default_rng(0).permutation(len(train.used)), []
    with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as pool:
        for size, max_exact in [
            (4000, 4000),
            *((n, MAX_EXACT) for n in (4000, 8000, 80_000, None)),
        ]:
            x, y = train.features[order[:size]], train.labels[order[:size]]
            rows.append(pool.submit(_row, x, y, test.features, test.labels, max_exact).result())
    print_markdown(["Faces", "EP", "Time", "Peak memory", "Right", "Log loss"], rows)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
