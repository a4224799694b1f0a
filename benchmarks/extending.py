"""`--extend` beside the bundled model and plain training, from 10 photos to 1,000.

DATA holds the unpacked sets. Nothing that is fitted here is kept.
"""

import sys
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from PIL import Image

from benchmarks.own_photos import cell, draws, measured
from benchmarks.timing import print_markdown
from gpface import load_model
from gpface.classifiers.processes import ProcessesClassifier
from gpface.model import Model
from gpface.pipeline import Pipeline
from gpface_training.data.extraction import Extraction, extract
from gpface_training.data.photos import Photo, read_photos
from gpface_training.extending import extend
from gpface_training.gp.served import as_classifier, fit_processes

_SETS = ("lfw", "utkface", "fairface448")
_DRAWS_BY_SIZE = {10: 40, 30: 20, 100: 12, 200: 8, 500: 4, 1000: 4}
_SENSOR = 72, 56


def from_a_poor_camera(photo: Photo, path: Path, seed: int) -> Photo:
    """Small, stretched sideways, dim, green, noisy and hard compressed."""
    small = np.asarray(Image.open(photo.path).convert("RGB").resize(_SENSOR))
    pixels = small * [0.4, 0.55, 0.4] + np.random.default_rng(seed).normal(15, 4, small.shape)
    Image.fromarray(pixels.clip(0, 255).astype(np.uint8)).save(path, quality=40)
    Image.open(path).resize((2 * _SENSOR[0], 2 * _SENSOR[1])).save(path, quality=90)
    return replace(photo, path=path)


def row(found: Extraction, base: Model, size: int, count: int) -> list[str]:
    classes, scores = base.classes, []
    for own, rest in draws(found, size, count):
        # Plain training refuses such a draw.
        if not own.has_two_of_each(classes):
            continue
        plain = as_classifier(
            fit_processes(own.features, own.numbers(classes), own.from_network), classes
        )
        extended = extend(own, base).classifier
        assert isinstance(extended, ProcessesClassifier)
        answers = (
            one.predict(rest.features).probabilities for one in (base.classifier, plain, extended)
        )
        scores.append([measured(rest, classes, answer) for answer in answers])
    return [f"{size:,}", *map(cell, zip(*scores, strict=True))]


def main(data: Path) -> None:
    base, photos = load_model(), [photo for name in _SETS for photo in read_photos(data / name)]
    with TemporaryDirectory() as folder:
        poor = [from_a_poor_camera(p, Path(folder, f"{at}.jpg"), at) for at, p in enumerate(photos)]
        found = extract(poor, Pipeline(), base.recipe)
    print(f"Faces found: {len(found.used):,} of {len(photos):,}.\n")
    rows = [row(found, base, size, count) for size, count in _DRAWS_BY_SIZE.items()]
    print_markdown(["Photos", "Bundled: right, log loss", "Plain training", "`--extend`"], rows)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
