"""Fits a gallery of enrolled people, and the threshold that keeps strangers out."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from gpface.arrays import Array, Floats
from gpface.gallery import Discount, Gallery, LikenessGallery
from gpface_training.appearance.fit import principal_components
from gpface_training.data.folds import even_folds
from gpface_training.sparse.served import Featuriser, fit_sparse_gallery

STRANGERS_ACCEPTED = 0.02
_FOLDS = 5
# The normal distribution's 99.5% point. Look-alikes make the true tail heavier: on the London and
# IMM sets, this is what keeps the strangers accepted under STRANGERS_ACCEPTED.
_DEVIATIONS = 2.58
# A few people say little about strangers, so a usual threshold counts as so many more people.
_USUAL_THRESHOLD, _USUAL_PEOPLE = 0.62, 12
# Directions of variation within a person are discounted if above this share of the mean one.
_SMALL_VARIATION = 0.2


@dataclass(frozen=True)
class Method:
    name: str
    # From features, each row's person counted from 0, and their names.
    fit: Callable[[Floats, Array, tuple[str, ...]], Gallery]
    # From the scores of enrolled people who were left out in turn, and the number of people.
    threshold: Callable[[list[Floats], int], float]


def _fit_likeness(x: Floats, people: Array, names: tuple[str, ...]) -> Gallery:
    means = np.array([x[people == person].mean(0) for person in range(len(names))])
    within = principal_components(x - means[people], 1)
    floor = _SMALL_VARIATION * within.eigenvalues.sum() / max(len(within.eigenvalues), 1)
    taken_off = 1 - np.sqrt(floor / (floor + within.eigenvalues))
    discount = Discount(means.mean(0), np.sqrt(taken_off)[:, None] * within.components)
    return LikenessGallery(names, discount.unit_vectors(means), np.zeros(len(names)), 0, discount)


def _beyond_strangers(strangers: list[Floats], people: int) -> float:
    """Their best scores are too few to show the tail: one stranger in 21 passes the best of 20.

    The spread of all the scores rests on every pair of people. Fisher's z makes it nearly normal.
    """
    scores = [np.arctanh(fold.clip(-0.999, 0.999)) for fold in strangers]
    typical = np.concatenate([fold.max(1) for fold in scores]).mean()
    own = typical + _DEVIATIONS * np.concatenate([fold.ravel() for fold in scores]).std()
    usual = np.arctanh(_USUAL_THRESHOLD)
    return float(np.tanh(np.average([own, usual], weights=[people, _USUAL_PEOPLE])))


def _highest_strangers(strangers: list[Floats], _people: int) -> float:
    """The sparse path's scores leave no room for a margin: with one, it would name no one."""
    best = np.concatenate([fold.max(1) for fold in strangers])
    return float(np.quantile(best, 1 - STRANGERS_ACCEPTED, method="higher"))


LIKENESS = Method("likeness to each person's mean face", _fit_likeness, _beyond_strangers)
SPARSE = Method("sparse path, one against the rest", fit_sparse_gallery, _highest_strangers)


def fit_gallery(
    method: Method, features: Featuriser, people: Array, names: tuple[str, ...]
) -> tuple[Gallery, dict[str, Any]]:
    """`people` counts from 0."""
    rows = np.arange(len(people))

    def held_out_scores(train: Array, test: Array) -> Floats:
        x, (kept, numbers) = features(train), np.unique(people[train], return_inverse=True)
        return method.fit(x[train], numbers, tuple(names[at] for at in kept)).scores(x[test])

    without_some = even_folds(np.zeros_like(people), people, 2 * _FOLDS)
    threshold = method.threshold([held_out_scores(*fold) for fold in without_some], len(names))
    folds = even_folds(people, rows, _FOLDS)
    scores = np.concatenate([held_out_scores(*fold) for fold in folds])
    right = scores.argmax(1) == np.concatenate([people[test] for _, test in folds])
    record = {
        "method": method.name,
        "held_out_recognised": float(np.mean(right & (scores.max(1) >= threshold))),
    }
    return replace(method.fit(features(rows), people, names), threshold=threshold), record
