"""Gaussian processes as classifiers."""

from dataclasses import dataclass
from typing import ClassVar

from gpface.arrays import Floats
from gpface.classifiers import Prediction
from gpface.gaussian_process import GaussianProcess


@dataclass(frozen=True)
class ProcessClassifier:
    """Two classes."""

    kind: ClassVar[str] = "gaussian_process"
    classes: tuple[str, ...]
    process: GaussianProcess

    def predict(self, features: Floats) -> Prediction:
        return Prediction.of_two(self.classes, *self.process.predict(features))
