"""The weights of a mixture of classes, from each face's likelihood under each class."""

import numpy as np

from gpface.arrays import Floats

_Z = 1.96
# How far calibration may be off, as standard deviations: a shift of the log odds, and their scale.
_SHIFT = 0.5
_SCALE = 0.2


def shares_with_intervals(likelihoods: Floats, counts: Floats) -> Floats:
    """A row for each class: estimate, low, high. `counts` faces have each row of `likelihoods`."""
    size, classes = counts.sum(), likelihoods.shape[1]
    # One more face, split evenly and known for sure, keeps every weight above zero.
    padded = np.vstack([likelihoods, np.eye(classes)])
    weights, covariance = _most_likely(padded, np.append(counts, np.full(classes, 1 / classes)))
    ratios = likelihoods / (likelihoods @ weights)[:, None]
    estimate = counts @ (ratios * weights) / size

    confusion = np.maximum(covariance.diagonal() - weights / (size + 1), 0)
    changes = [*(_SHIFT / np.sqrt(2) * np.eye(classes)), _SCALE * np.log(likelihoods)]
    calibration = sum(
        (covariance @ (counts @ (ratios * (change - (ratios * change @ weights)[:, None])))) ** 2
        for change in changes
    )
    below, above = np.sqrt(_wilson_margins(estimate, size) ** 2 + _Z**2 * (confusion + calibration))
    return np.column_stack([estimate, estimate - below, estimate + above]).clip(0, 1)


def _most_likely(likelihoods: Floats, counts: Floats) -> tuple[Floats, Floats]:
    """Newton's method on sum(counts log(likelihoods w)) - n sum(w), whose peak has sum(w) = 1.

    Gives w, and the inverse of the information there.
    """
    weights = np.full(likelihoods.shape[1], 1 / likelihoods.shape[1])
    for _ in range(100):
        ratios = likelihoods / (likelihoods @ weights)[:, None]
        covariance = np.linalg.inv((ratios.T * counts) @ ratios)
        step = covariance @ (counts @ ratios - counts.sum())
        if np.abs(step / weights).max() < 1e-6:
            break
        weights = weights + step / max(1, (-step / weights).max() / 0.9)
    return weights, covariance


def _wilson_margins(share: Floats, size: float) -> Floats:
    """How far Wilson's interval reaches below and above a share of `size` known faces."""
    pull = _Z**2 / size
    centre = (share + pull / 2) / (1 + pull)
    half = np.sqrt(pull * share * (1 - share) + pull**2 / 4) / (1 + pull)
    return np.array([share - (centre - half), centre + half - share])
