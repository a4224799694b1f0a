"""Cross-validation folds that keep each person's photos together."""

from collections.abc import Sequence

import numpy as np
from sklearn.model_selection import StratifiedGroupKFold

from gpface.arrays import Array
from gpface.text import folded
from gpface_training.data.photos import Photo
from gpface_training.errors import DataError

Fold = tuple[Array, Array]


def people_of(photos: Sequence[Photo]) -> Array:
    """A number for each photo's person. A photo with none given is a person of its own."""
    numbers: dict[str | int, int] = {}
    people = (folded(photo.cell("person") or "") or at for at, photo in enumerate(photos))
    return np.array([numbers.setdefault(person, len(numbers)) for person in people])


def folds_of(labels: Array, groups: Array, count: int, seed: int = 0) -> list[Fold]:
    """Up to `count` folds, each with every label in its training part."""
    sizes = {label: len(set(groups[labels == label])) for label in np.unique(labels).tolist()}
    if min(sizes.values()) < 2:
        rarest = min(sizes, key=sizes.__getitem__)
        raise DataError(
            f"Cross-validation needs at least two people or photos labelled {rarest!r}."
        )
    splitter = StratifiedGroupKFold(min(count, *sizes.values()), shuffle=True, random_state=seed)
    return [(train, test) for train, test in splitter.split(labels, labels, groups) if len(test)]


def even_folds(labels: Array, groups: Array, count: int) -> list[Fold]:
    """Up to `count` folds, however rare a label: its groups go to different ones where they can.

    Both arrays count from 0.
    """
    holds = np.zeros((groups.max() + 1, labels.max() + 1))
    holds[groups, labels] = 1
    shares = holds / holds.sum(0)
    # With more, a small set's folds would each hold one label, and train on too much of the rest.
    count = min(count, int(holds.sum(0).max()))
    shuffled = np.random.default_rng(0).permutation(len(shares))
    loads, places = np.zeros((count, shares.shape[1])), np.empty(len(shares), int)
    for group in shuffled[np.argsort(-shares.max(1)[shuffled], kind="stable")]:
        places[group] = np.lexsort([loads.sum(1), loads @ shares[group]])[0]
        loads[places[group]] += shares[group]
    tests = (places[groups] == fold for fold in np.unique(places))
    return [(np.flatnonzero(~test), np.flatnonzero(test)) for test in tests]
