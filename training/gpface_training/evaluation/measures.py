"""Accuracy, log loss, calibration and coverage, from labels and probabilities."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from gpface.arrays import Array, Floats
from gpface.mixture import wilson_interval

# Of equal width, from 0 to 1.
CALIBRATION_BINS = 20
_THRESHOLDS = (0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 0.99)


@dataclass(frozen=True)
class Rate:
    """A share with its 95% Wilson interval. All three are None when `total` is 0."""

    count: int
    total: int
    rate: float | None
    low: float | None
    high: float | None

    @classmethod
    def of(cls, outcomes: Array | Sequence[bool]) -> "Rate":
        count, total = int(np.sum(outcomes)), len(outcomes)
        if not total:
            return cls(0, 0, None, None, None)
        low, high = wilson_interval(np.array(count / total), total).tolist()
        return cls(
            count, total, count / total, low if count else 0.0, high if count < total else 1.0
        )


@dataclass(frozen=True)
class ReliabilityBin:
    probability: float
    accuracy: Rate


@dataclass(frozen=True)
class CoveragePoint:
    min_probability: float
    coverage: float
    error: float


@dataclass(frozen=True)
class Threshold:
    min_probability: float
    answered: Rate
    right: Rate

    @classmethod
    def at(cls, least: float, probability: Floats, right: Array, photos: int) -> "Threshold":
        """`photos` also counts those without a face, which are never answered."""
        kept = probability >= least
        return cls(least, Rate.of(np.pad(kept, (0, photos - len(kept)))), Rate.of(right[kept]))


def thresholds(classes: int, chosen: float) -> list[float]:
    """The usual ones that can hold an answer back, with none at all and the user's own."""
    return sorted({0.0, chosen, *(least for least in _THRESHOLDS if least > 1 / classes)})


def log_loss(of_truth: Floats) -> float:
    """From the probability that each photo's own label was given."""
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
