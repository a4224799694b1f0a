"""Several Gaussian processes as one classifier: for more classes, and for extended models."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar

import numpy as np

from gpface.arrays import Floats
from gpface.classifiers import Prediction
from gpface.classifiers.against_the_rest import for_each_class, log_probabilities
from gpface.gaussian_process import GaussianProcess, positive_probability, predict_together
from gpface.kernel import Kernel


@dataclass(frozen=True)
class ProcessGroup:
    """A process for each class against the rest, or one for two classes, on the same faces."""

    kernel: Kernel
    support: Floats
    # These have an entry for each process.
    weights: Floats
    variance_factors: Floats
    variance_signs: Floats

    @classmethod
    def of(cls, processes: Sequence[GaussianProcess]) -> "ProcessGroup":
        return cls(
            processes[0].kernel,
            processes[0].support,
            np.array([one.alpha * one.labels for one in processes]),
            np.array([one.variance_factor for one in processes]),
            np.array([one.variance_signs for one in processes]),
        )

    @cached_property
    def processes(self) -> list[GaussianProcess]:
        each = zip(self.weights, self.variance_factors, self.variance_signs, strict=True)
        return [GaussianProcess.from_weights(self.kernel, 0, self.support, *own) for own in each]


@dataclass(frozen=True)
class ProcessesClassifier:
    """Adds up its groups' scores, each in standard deviations and times its share."""

    kind: ClassVar[str] = "gaussian_processes"
    classes: tuple[str, ...]
    groups: tuple[ProcessGroup, ...]
    shares: tuple[float, ...]
    # One for each process of a group.
    biases: Floats
    epsilon: float
    sharpness: float

    @classmethod
    def of(
        cls, classes: tuple[str, ...], processes: Sequence[GaussianProcess], sharpness: float = 1.0
    ) -> "ProcessesClassifier":
        group, biases = ProcessGroup.of(processes), np.zeros(len(processes))
        return cls(classes, (group,), (1.0,), biases, processes[0].epsilon, sharpness)

    def predict(self, features: Floats) -> Prediction:
        standard, variance = self.standard_scores(features)
        probabilities = np.exp(self.log_probabilities(standard))
        score = standard * np.sqrt(variance)
        return Prediction.of_columns(self.classes, probabilities, score, variance)

    def standard_scores(self, features: Floats) -> tuple[Floats, Floats]:
        """A column for each process, and its variance."""
        standard, variance = self.biases, np.zeros_like(self.biases)
        for group, share in zip(self.groups, self.shares, strict=True):
            latent = predict_together(group.processes, features)
            standard = standard + share * latent.score / np.sqrt(latent.variance)
            variance = variance + share / sum(self.shares) * latent.variance
        return standard, variance

    def log_probabilities(self, standard_scores: Floats) -> Floats:
        positives = positive_probability(for_each_class(standard_scores), self.epsilon)
        return log_probabilities(positives, self.sharpness)
