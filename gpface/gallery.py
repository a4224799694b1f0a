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

    def scores(self, features: Floats) -> Floats:
        """A column for each person."""
        return features @ self.weights.T + self.biases

    def match(self, features: Floats) -> tuple[Array, Floats]:
        """For each face, a person's name or `unknown`, and the best score."""
        scores = self.scores(features)
        best, names = scores.max(1), np.array(self.classes)[scores.argmax(1)]
        return np.where(best >= self.threshold, names, UNKNOWN_PERSON), best


@dataclass(frozen=True)
class Discount:
    """Plays down the ways in which one person's photos differ, such as light and expression."""

    centre: Floats
    # Orthogonal rows. Each one's squared length is the share that is taken off along it.
    directions: Floats

    def unit_vectors(self, features: Floats) -> Floats:
        centred = features - self.centre
        rest = centred - centred @ self.directions.T @ self.directions
        unit: Floats = rest / np.maximum(np.linalg.norm(rest, axis=1, keepdims=True), 1e-12)
        return unit


@dataclass(frozen=True)
class LikenessGallery(Gallery):
    """Reads unit vectors, and its weights are people's mean faces, so a score is a cosine."""

    kind = "likeness"
    discount: Discount

    def scores(self, features: Floats) -> Floats:
        return super().scores(self.discount.unit_vectors(features))
