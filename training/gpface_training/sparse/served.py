"""Fits the sparse classifiers that are stored and served, and measures them on held-out folds."""

from collections.abc import Callable
from typing import Any

import numpy as np
from joblib import Parallel
from scipy.optimize import minimize_scalar
from scipy.special import log_expit
from sklearn.model_selection import GroupKFold

from gpface.arrays import Array, Floats
from gpface.classifiers.sparse import SparseClassifier
from gpface.gallery import Gallery
from gpface_training.data.folds import Fold, folds_of
from gpface_training.machine import task
from gpface_training.sparse.classifier import SparsePathClassifier

# Every photo's features, from a representation that has learned only from the given rows.
Featuriser = Callable[[Array], Floats]

_FOLDS = 5
# The paper's best: the fourth root of the eigenvalues.
_POWER = 0.25
STRANGERS_ACCEPTED = 0.02


def two_class_estimator() -> SparsePathClassifier:
    return SparsePathClassifier(theta="cv", power=_POWER)


def fit_two_class(
    features: Featuriser, t: Floats, people: Array, classes: tuple[str, ...]
) -> tuple[SparseClassifier, dict[str, Any]]:
    folds = folds_of(t, people, _FOLDS)
    held_out = _held_out_scores(two_class_estimator, features, t, folds)
    margins = np.concatenate(
        [t[test] * scores for (_, test), scores in zip(folds, held_out, strict=True)]
    )
    final = two_class_estimator().fit(features(np.arange(len(t))), t)
    record = {
        "method": "sparse path",
        "features_in_use": int(np.count_nonzero(final.coef_)),
        "held_out_error": float(np.mean(margins <= 0)),
    }
    return SparseClassifier(
        classes, final.coef_[0], float(final.intercept_[0]), _slope(margins)
    ), record


def fit_gallery(
    features: Featuriser, people: Array, names: tuple[str, ...]
) -> tuple[Gallery, dict[str, Any]]:
    """`people` counts from 0. The threshold comes from leaving whole people out, as strangers."""
    rows, count = np.arange(len(people)), people.max() + 1
    without_some = list(GroupKFold(min(count, 2 * _FOLDS)).split(rows, groups=people))
    strangers = _held_out_scores(_gallery_estimator, features, people, without_some)
    best = np.concatenate([scores.max(1) for scores in strangers])
    threshold = float(np.quantile(best, 1 - STRANGERS_ACCEPTED, method="higher"))

    folds = folds_of(people, rows, _FOLDS)
    scores = np.concatenate(_held_out_scores(_gallery_estimator, features, people, folds))
    truth = np.concatenate([people[test] for _, test in folds])
    final = _gallery_estimator().fit(features(rows), people)
    record = {
        "method": "sparse path, one against the rest",
        "held_out_recognised": float(
            np.mean((scores.argmax(1) == truth) & (scores.max(1) >= threshold))
        ),
    }
    return Gallery(names, final.coef_, final.intercept_, threshold), record


def _gallery_estimator() -> SparsePathClassifier:
    return SparsePathClassifier(theta="lowest", power=_POWER)


def _held_out_scores(
    estimator: Callable[[], SparsePathClassifier],
    features: Featuriser,
    labels: Array,
    folds: list[Fold],
) -> list[Floats]:
    def scores(x: Floats, train: Array, test: Array) -> Floats:
        return estimator().fit(x[train], labels[train]).decision_function(x[test])

    return list(Parallel()(task(scores, features(train), train, test) for train, test in folds))


def _slope(margins: Floats) -> float:
    """Platt's scaling without an intercept, so that the label still follows the score's sign.

    His softened target keeps a few faultless folds from claiming certainty.
    """
    target = (len(margins) / 2 + 1) / (len(margins) / 2 + 2)

    def loss(slope: float) -> float:
        return float(
            -np.mean(
                target * log_expit(slope * margins) + (1 - target) * log_expit(-slope * margins)
            )
        )

    return float(minimize_scalar(loss, bounds=(1e-3, 100), method="bounded").x)
