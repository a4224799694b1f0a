"""Linear classifiers from the sparse path."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from gpface.arrays import Floats
from gpface.classifiers import Prediction
from gpface.classifiers.against_the_rest import log_softmax


@dataclass(frozen=True)
class SparseClassifier:
    """Two classes. The probability is logistic in the score, with a slope from held-out folds."""

    kind: ClassVar[str] = "sparse"
    classes: tuple[str, ...]
    weights: Floats
    bias: float
    slope: float

    def predict(self, features: Floats) -> Prediction:
        score = features @ self.weights + self.bias
        second = (1 + np.tanh(self.slope * score / 2)) / 2
        return Prediction.of_two(self.classes, score, None, second)


@dataclass(frozen=True)
class SparseClassesClassifier:
    """More than two classes, with a row of weights for each against the rest."""

    kind: ClassVar[str] = "sparse_classes"
    classes: tuple[str, ...]
    weights: Floats
    biases: Floats
    slope: float

    def predict(self, features: Floats) -> Prediction:
        scores = features @ self.weights.T + self.biases
        probabilities = np.exp(log_softmax(self.slope * scores))
        return Prediction.of_columns(self.classes, probabilities, scores, None)
