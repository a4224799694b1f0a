"""Fits the Gaussian process classifiers that are stored and served."""

from typing import Literal

import numpy as np

from gpface.arrays import Array, Floats
from gpface.classifiers.process import ProcessClassifier
from gpface.classifiers.processes import ProcessesClassifier
from gpface_training.gp.classifier import MAX_EXACT, EPClassifier
from gpface_training.gp.stress import fit_stressed, stresses

_LEAST_EXACT = 512


def fit_processes(x: Floats, labels: Array, stressed: bool = False) -> EPClassifier:
    """`labels` counts from 0. Each class stores a square matrix, so more classes get fewer rows."""
    count = int(labels.max()) + 1
    most = MAX_EXACT if count == 2 else max(int(MAX_EXACT / count**0.5), _LEAST_EXACT)
    # With one row a class, as in a tiny set's folds, the evidence would call all faces unrelated.
    optimizer: Literal["accelerated"] | None = "accelerated" if len(x) > count else None
    classifier = EPClassifier(max_exact=most, optimizer=optimizer)
    factors = stresses(x, labels) if stressed else np.ones(x.shape[1])
    return fit_stressed(classifier, x, labels, factors)


def as_classifier(
    fitted: EPClassifier, classes: tuple[str, ...], power: float = 1.0
) -> ProcessClassifier | ProcessesClassifier:
    """Its probabilities are in proportion to the estimator's, raised to `power`."""
    if len(classes) == 2 and power == 1:
        return ProcessClassifier(classes, fitted.process_)
    return ProcessesClassifier.of(classes, fitted.processes_, power * fitted.sharpness_)
