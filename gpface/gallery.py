"""Which enrolled person a face resembles. It gives no probabilities, so it is no classifier."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from gpface.arrays import Array, Floats
from gpface.limits import UNKNOWN_PERSON


@dataclass(frozen=True)
class Gallery:
    """A linear score for each person against the rest. Below `threshold`, no one matches."""

    kind: ClassVar[str] = "gallery"
    classes: tuple[str, ...]
    weights: Floats
    biases: Floats
    threshold: float

    def match(self, features: Floats) -> tuple[Array, Floats]:
        """For each face, a person's name or `unknown`, and the best score."""
        scores = features @ self.weights.T + self.biases
        best, names = scores.max(1), np.array(self.classes)[scores.argmax(1)]
        return np.where(best >= self.threshold, names, UNKNOWN_PERSON), best
