"""Predicting with a trained Gaussian process classifier."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from gpface.arrays import Floats
from gpface.kernel import Distances, Kernel

_ROWS_AT_ONCE = 1024
# Not SciPy's: importing it would cost each serving worker a tenth of its memory.
_erfc = np.vectorize(math.erfc, otypes=[float])


class Latent(NamedTuple):
    score: Floats
    variance: Floats
    positive_probability: Floats


@dataclass(frozen=True)
class GaussianProcess:
    """(C + Lambda)^-1 is kept as `variance_factor' diag(variance_signs) variance_factor`."""

    kernel: Kernel
    epsilon: float
    support: Floats
    alpha: Floats
    labels: Floats
    variance_factor: Floats
    variance_signs: Floats

    @classmethod
    def from_weights(
        cls,
        kernel: Kernel,
        epsilon: float,
        support: Floats,
        weights: Floats,
        variance_factor: Floats,
        variance_signs: Floats,
    ) -> "GaussianProcess":
        """For support inputs without labels of their own: a weight's sign stands in."""
        alpha, labels = np.abs(weights), np.copysign(1.0, weights)
        return cls(kernel, epsilon, support, alpha, labels, variance_factor, variance_signs)

    def predict(self, features: Floats) -> Latent:
        return Latent(*(columns[:, 0] for columns in predict_together([self], features)))

    @cached_property
    def distances(self) -> Distances:
        return Distances(self.kernel, self.support)


def predict_together(processes: Sequence[GaussianProcess], features: Floats) -> Latent:
    """A column for each process. They must share their kernel, epsilon and support."""
    first, kernel = processes[0], processes[0].kernel
    score, explained = np.empty((2, len(features), len(processes)))
    for start in range(0, len(features), _ROWS_AT_ONCE):
        rows = slice(start, start + _ROWS_AT_ONCE)
        covariance = kernel.from_distances(first.distances(features[rows]))
        for at, one in enumerate(processes):
            score[rows, at] = covariance @ (one.alpha * one.labels)
            explained[rows, at] = np.square(covariance @ one.variance_factor.T) @ one.variance_signs
    # The latent noise is never explained, whatever rounding says.
    variance = np.maximum(kernel.prior_variance - explained, kernel.v2)
    return Latent(score, variance, positive_probability(score / np.sqrt(variance), first.epsilon))


def positive_probability(standard_score: Floats, epsilon: float) -> Floats:
    probability: Floats = epsilon + (0.5 - epsilon) * _erfc(-standard_score / math.sqrt(2))
    return probability
