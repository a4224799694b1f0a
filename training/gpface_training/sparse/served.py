"""Fits the sparse classifiers that are stored and served."""

from collections.abc import Callable

import numpy as np
from joblib import Parallel
from scipy.optimize import minimize_scalar

from gpface.arrays import Array, Floats
from gpface.classifiers.against_the_rest import for_each_class, log_softmax
from gpface.classifiers.sparse import SparseClassesClassifier, SparseClassifier
from gpface.gallery import Gallery
from gpface_training.data.folds import folds_of
from gpface_training.machine import task
from gpface_training.sparse.classifier import SparsePathClassifier

# Every photo's features, from a representation that has learned only from the given rows.
Featuriser = Callable[[Array], Floats]

_FOLDS = 5
# The paper's best: the fourth root of the eigenvalues.
_POWER = 0.25


def sparse_estimator() -> SparsePathClassifier:
    return SparsePathClassifier(theta="cv", power=_POWER)


def fit_sparse(
    features: Featuriser, labels: Array, people: Array, classes: tuple[str, ...]
) -> tuple[SparseClassifier | SparseClassesClassifier, Floats]:
    """`labels` counts from 0. Also gives each row's probabilities from a held-out fold."""

    def held_out(x: Floats, train: Array, test: Array) -> Floats:
        fitted = sparse_estimator().fit(x[train], labels[train])
        return for_each_class(fitted.decision_function(x[test]).reshape(len(test), -1))

    folds, scores = folds_of(labels, people, _FOLDS), np.empty((len(labels), len(classes)))
    answers = Parallel()(task(held_out, features(train), train, test) for train, test in folds)
    scores[np.concatenate([test for _, test in folds])] = np.concatenate(answers)
    slope = _slope(scores, labels)
    probabilities = np.exp(log_softmax(slope * scores))
    final = sparse_estimator().fit(features(np.arange(len(labels))), labels)
    weights, biases = final.coef_, final.intercept_
    if len(classes) > 2:
        return SparseClassesClassifier(classes, weights, biases, slope), probabilities
    # The two classes' scores are opposites, so they differ by twice the second's.
    return SparseClassifier(classes, weights[0], float(biases[0]), 2 * slope), probabilities


def fit_sparse_gallery(x: Floats, people: Array, names: tuple[str, ...]) -> Gallery:
    fitted = SparsePathClassifier(theta="lowest", power=_POWER).fit(x, people)
    return Gallery(names, fitted.coef_, fitted.intercept_, threshold=0)


def _slope(scores: Floats, labels: Array) -> float:
    """Platt's scaling without an intercept, so that the label still follows the highest score.

    His softened targets keep a few faultless folds from claiming certainty.
    """
    count = scores.shape[1]
    doubt = 1 / (len(labels) / count + 2)
    targets = np.where(labels[:, None] == np.arange(count), 1 - doubt, doubt / (count - 1))

    def loss(slope: float) -> float:
        return float(-np.mean(targets * log_softmax(slope * scores)))

    return float(minimize_scalar(loss, bounds=(1e-3, 100), method="bounded").x)
