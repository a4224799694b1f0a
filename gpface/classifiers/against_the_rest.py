"""One probability for each class, from a score for each against the rest."""

import numpy as np

from gpface.arrays import Floats

_SMALLEST = 1e-300


def for_each_class(scores: Floats) -> Floats:
    """Two classes have a single column, the second's, and the first's is its opposite."""
    return np.hstack([-scores, scores]) if scores.shape[1] == 1 else scores


def log_softmax(scores: Floats) -> Floats:
    shifted: Floats = scores - scores.max(1, keepdims=True)
    shifted -= np.log(np.exp(shifted).sum(1, keepdims=True))
    return shifted


def log_probabilities(positives: Floats, sharpness: float) -> Floats:
    """p_k^sharpness over its sum, where column k holds the p_k of class k against the rest."""
    return log_softmax(sharpness * np.log(np.maximum(positives, _SMALLEST)))
