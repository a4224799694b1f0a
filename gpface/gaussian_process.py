"""Latent with a trained Gaussian process classifier."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from gpface.arrays import Floats
from gpface.kernel import Kernel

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
        score, explained = np.empty((2, len(features)))
        for start in range(0, len(features), _ROWS_AT_ONCE):
            rows = slice(start, start + _ROWS_AT_ONCE)
            covariance = self.kernel(features[rows], self.support)
            score[rows] = covariance @ (self.alpha * self.labels)
            explained[rows] = np.square(covariance @ self.variance_factor.T) @ self.variance_signs
        # The latent noise is never explained, whatever rounding says.
        variance = np.maximum(self.kernel.prior_variance - explained, self.kernel.v2)
        positive = _erfc(-score / np.sqrt(2 * variance)) / 2
        probability = self.epsilon + (1 - 2 * self.epsilon) * positive
        return Latent(score, variance, probability)
