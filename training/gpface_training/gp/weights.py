"""Each row's weight, from `sample_weight` and `class_weight`."""

from collections.abc import Mapping
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils.class_weight import compute_sample_weight

from gpface.arrays import Array, Floats

ClassWeight = Literal["balanced"] | Mapping[Any, float] | None


def row_weights(y: Array, sample_weight: ArrayLike | None, class_weight: ClassWeight) -> Floats:
    weights = np.asarray(1 if sample_weight is None else sample_weight, float)
    if weights.shape not in ((), y.shape):
        raise ValueError(f"sample_weight has the shape {weights.shape}, and y has {y.shape}.")
    weights = _checked("sample_weight", np.broadcast_to(weights, y.shape))
    if class_weight == "balanced":
        labels = np.unique(y, return_inverse=True)[1]
        totals = np.bincount(labels, weights)
        return weights * totals[totals > 0].mean() / np.where(totals, totals, 1)[labels]
    factors = compute_sample_weight(class_weight, y) if class_weight else 1
    return _checked("class_weight", weights * factors)


def _checked(name: str, weights: Floats) -> Floats:
    if not (np.isfinite(weights) & (weights >= 0)).all():
        raise ValueError(f"{name} must be finite, and not negative.")
    if not weights.any():
        raise ValueError(f"With this {name}, every weight is zero.")
    return weights
