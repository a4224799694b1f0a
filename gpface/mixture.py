"""The weights of a mixture of classes, from each face's likelihood under each class.

The estimate is that of maximum likelihood. Its interval adds three errors in quadrature: of
sampling, of confusing the classes, and of calibration.
"""

from statistics import NormalDist

import numpy as np

from gpface.arrays import Floats

_Z = NormalDist().inv_cdf(0.975)
# How far calibration may be off, as standard deviations, chosen on validation photos and blurred
# copies: a shift of the log odds, their scale, and the part of a class that is surely mistaken.
_SHIFT, _SCALE, _SURE_BUT_WRONG = 0.3, 0.2, 0.015


def shares_with_intervals(likelihoods: Floats, counts: Floats) -> Floats:
    """A row for each class: estimate, low, high. `counts` faces have each row of `likelihoods`."""
    size, classes = counts.sum(), likelihoods.shape[1]
    # One more face, split evenly and known for sure, keeps every weight above zero.
    padded = np.vstack([likelihoods, np.eye(classes)])
    weights, covariance = _most_likely(padded, np.append(counts, np.full(classes, 1 / classes)))
    ratios = likelihoods / (likelihoods @ weights)[:, None]
    estimate = counts @ (ratios * weights) / size

    confusion = np.maximum(covariance.diagonal() - weights / (size + 1), 0)
    calibration = _SURE_BUT_WRONG**2 * (weights**2 + ((1 - weights) / (classes - 1)) ** 2)
    for change in (*(_SHIFT / np.sqrt(2) * np.eye(classes)), _SCALE * np.log(likelihoods)):
        # How far the peak moves if `change` is added to the log likelihoods.
        centred = change - (ratios * change @ weights)[:, None]
        calibration += (covariance @ (counts @ (ratios * centred))) ** 2
    margins = wilson_interval(estimate, size) - estimate
    below, above = np.sqrt(margins**2 + _Z**2 * (confusion + calibration))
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


def wilson_interval(share: Floats, size: float) -> Floats:
    """The low and high ends, at 95%, for a share of `size` known faces."""
    pull = _Z**2 / size
    centre = (share + pull / 2) / (1 + pull)
    half = np.sqrt(pull * share * (1 - share) + pull**2 / 4) / (1 + pull)
    return np.array([centre - half, centre + half])
