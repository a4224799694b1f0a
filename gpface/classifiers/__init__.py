"""What every classifier offers: its classes, and a probability for each of them."""

from dataclasses import dataclass
from typing import ClassVar, Protocol

import numpy as np

from gpface.arrays import Array, Floats


@dataclass(frozen=True)
class Prediction:
    classes: tuple[str, ...]
    # A row for each face and a column for each class. Each row sums to one.
    probabilities: Floats
    # With two classes, positive means the second. With more, they are the winning class's.
    score: Floats
    variance: Floats | None

    @classmethod
    def of_two(
        cls, classes: tuple[str, ...], score: Floats, variance: Floats | None, second: Floats
    ) -> "Prediction":
        """`second` is the probability of the second class."""
        return cls(classes, np.column_stack([1 - second, second]), score, variance)

    @classmethod
    def of_columns(
        cls, classes: tuple[str, ...], probabilities: Floats, score: Floats, variance: Floats | None
    ) -> "Prediction":
        """`score` and `variance` have a column for each class, or of two, for the second alone."""
        at = np.arange(len(score)), probabilities.argmax(1) if len(classes) > 2 else 0
        return cls(classes, probabilities, score[at], None if variance is None else variance[at])

    @property
    def labels(self) -> Array:
        return np.array(self.classes)[self.probabilities.argmax(1)]

    @property
    def label_probability(self) -> Floats:
        return self.probabilities.max(1)


class Classifier(Protocol):
    """A frozen dataclass, which `gpface.stored` saves field by field under its `kind`."""

    kind: ClassVar[str]

    @property
    def classes(self) -> tuple[str, ...]: ...

    def predict(self, features: Floats) -> Prediction: ...
