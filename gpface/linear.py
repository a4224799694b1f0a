"""Prediction with sparse linear classifiers."""

from dataclasses import dataclass

import numpy as np

from gpface.arrays import Floats
from gpface.gaussian_process import Prediction


@dataclass(frozen=True)
class SparseClassifier:
    """Two classes. The probability is logistic in the score, with a slope from held-out folds."""

    weights: Floats
    bias: float
    slope: float

    def predict(self, features: Floats) -> Prediction:
        score = features @ self.weights + self.bias
        return Prediction(score, None, (1 + np.tanh(self.slope * score / 2)) / 2)


@dataclass(frozen=True)
class Gallery:
    """A classifier for each enrolled person against the rest. Below `threshold`, no one matches."""

    weights: Floats
    biases: Floats
    threshold: float

    def scores(self, features: Floats) -> Floats:
        return features @ self.weights.T + self.biases
