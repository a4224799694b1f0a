"""Scores hyperparameters by predicting each label without that row and its nearest neighbours.

The evidence takes rows to be independent draws. Where each has a near twin of the other class, as
when everyone is photographed smiling and not, it truly prefers to call the labels noise. A new
person has no twin among the rows, and neither has a row whose neighbours are left out with it.
"""

import numpy as np

from gpface.arrays import Array, Floats
from gpface.kernel import Kernel
from gpface_training.gp.exact import ExactPosterior

_NEIGHBOURS = 2


def neighbourhoods(x: Floats, kernel: Kernel) -> Array:
    """For each row, its own number and then those of its nearest neighbours."""
    distances = kernel.distances(x, x)
    np.fill_diagonal(distances, -1)
    return np.argsort(distances, axis=1, kind="stable")[:, : min(_NEIGHBOURS, len(x) // 4) + 1]


def held_out_log_probability(posterior: ExactPosterior, groups: Array) -> float:
    """From the cavity of step 1, with a whole group's sites removed instead of one."""
    sites, likelihood = posterior.sites, posterior.likelihood
    blocks = posterior.precision()[groups[:, :, None], groups[:, None, :]]
    # Given the other rows, the group's m have this covariance, and miss by it times beta.
    covariances = np.linalg.inv(blocks)[:, 0]
    mean = sites.nu / sites.tau - np.vecdot(covariances, posterior.beta[groups])
    variance = np.maximum(covariances[:, 0] - 1 / sites.tau, 0)
    z = likelihood.standard_scores(mean, variance)
    return float(np.sum(likelihood.weights * likelihood.log_probability(z)))
