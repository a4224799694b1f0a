"""How `gpface enrol` treats its people's other photos, and people it has never seen.

DATA holds the unpacked sets. Nothing that is fitted here is kept.
"""

import sys
from pathlib import Path

import numpy as np

from benchmarks.timing import print_markdown
from gpface.limits import UNKNOWN_PERSON
from gpface.pipeline import Pipeline
from gpface_training.data.extraction import Extraction, extract
from gpface_training.data.photos import read_photos
from gpface_training.data.recipes import bundled_recipe
from gpface_training.galleries import LIKENESS, fit_gallery

_DRAWS = 20
# People enrolled, and photos of each.
_GALLERIES = {"orl": [(4, 3), (4, 7), (10, 7), (20, 3), (20, 7)], "imm": [(4, 3), (6, 7)]}


def outcome(found: Extraction, people: int, photos: int, seed: int) -> list[float]:
    """The shares of enrolled people's photos named right and wrong, and of strangers' accepted."""
    rng, labels = np.random.default_rng(seed), found.labels
    names = tuple(rng.permutation(np.unique(labels))[:people].tolist())
    own = np.concatenate([rng.permutation(np.flatnonzero(labels == n))[:photos] for n in names])
    enrolled, rest = found.subset(own), found.subset(np.setdiff1d(np.arange(len(labels)), own))
    gallery, _ = fit_gallery(LIKENESS, lambda _: enrolled.features, enrolled.numbers(names), names)
    given, known = gallery.match(rest.features)[0], np.isin(rest.labels, names)
    accepted, right = given != UNKNOWN_PERSON, given == rest.labels
    return [right[known].mean(), (accepted & ~right)[known].mean(), accepted[~known].mean()]


def main(data: Path) -> None:
    rows = []
    for name, galleries in _GALLERIES.items():
        found = extract(read_photos(data / name), Pipeline(), bundled_recipe("edges"))
        for people, photos in galleries:
            shares = np.array([outcome(found, people, photos, seed) for seed in range(_DRAWS)])
            means = (f"{share:.1%}" for share in (*shares.mean(0), shares[:, 2].max()))
            rows.append([name, people, photos, *means])
    header = ["Named right", "Misnamed", "Strangers accepted", "By the worst gallery"]
    print_markdown(["Set", "People", "Photos of each", *header], rows)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
