"""Accuracy, log loss, calibration and coverage, from labels and probabilities."""

from dataclasses import dataclass

import numpy as np
from scipy.stats import binomtest

from gpface.arrays import Array, Floats
from gpface.classifiers import Prediction

# Of equal width, from 0 to 1.
CALIBRATION_BINS = 20


@dataclass(frozen=True)
class Rate:
    """A share with its 95% Wilson interval. All three are None when `total` is 0."""

    count: int
    total: int
    rate: float | None
    low: float | None
    high: float | None

    @classmethod
    def of(cls, outcomes: Array) -> "Rate":
        count, total = int(outcomes.sum()), len(outcomes)
        if not total:
            return cls(0, 0, None, None, None)
        low, high = binomtest(count, total).proportion_ci(method="wilson")
        return cls(count, total, count / total, float(low), float(high))


@dataclass(frozen=True)
class ReliabilityBin:
    probability: float
    accuracy: Rate


@dataclass(frozen=True)
class CoveragePoint:
    min_probability: float
    coverage: float
    error: float


def log_loss(prediction: Prediction, labels: Array) -> float:
    of_truth = prediction.probabilities[labels[:, None] == np.array(prediction.classes)]
    return float(-np.log(of_truth.clip(1e-15)).mean())


def reliability(probability: Floats, right: Array) -> list[ReliabilityBin]:
    """`probability` is that of the label that was given, here and below. Empty bins go."""
    bins = (probability * CALIBRATION_BINS).astype(int).clip(0, CALIBRATION_BINS - 1)
    return [
        ReliabilityBin(float(probability[bins == index].mean()), Rate.of(right[bins == index]))
        for index in np.unique(bins)
    ]


def calibration_error(bins: list[ReliabilityBin]) -> float:
    gaps = sum(abs(one.accuracy.count - one.probability * one.accuracy.total) for one in bins)
    return gaps / sum(one.accuracy.total for one in bins)


def coverage_curve(probability: Floats, right: Array, photos: int) -> list[CoveragePoint]:
    """The error among the answers that are kept, as `min_probability` falls."""
    thresholds = np.unique(np.quantile(probability, np.linspace(0, 0.98, 50), method="lower"))
    return [
        CoveragePoint(float(threshold), float(kept.sum() / photos), float(1 - right[kept].mean()))
        for threshold in thresholds[::-1]
        for kept in [probability >= threshold]
    ]
