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
