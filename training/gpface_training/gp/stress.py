"""Gives more say to the few features that plainly tell the classes apart.

One length scale lets the many that do not drown them, and there are seldom enough photos to learn a
scale for each.
"""

from dataclasses import replace

import numpy as np
from scipy.special import fdtri

from gpface.arrays import Array, Floats
from gpface_training.gp.classifier import EPClassifier

# The chance that any feature stands out by luck alone.
_FALSE_ALARM = 0.05
# Those that stand out share this many times the variance of all the features.
_STRESS = 2.0


def stresses(x: Floats, labels: Array) -> Floats:
    """A factor for each column, by how far its F statistic passes Bonferroni's bound."""
    counts, variances = np.bincount(labels), x.var(0)
    between, within = len(counts) - 1, len(x) - len(counts)
    if within < 2:
        return np.ones(x.shape[1])
    means = np.eye(len(counts))[labels].T @ x / counts[:, None]
    explained = counts @ (means - x.mean(0)) ** 2 / len(x)
    # The floor keeps a column that never varies within a class from taking everything.
    ratios = explained / (variances - explained + 1e-3 * variances.mean() + 1e-300)
    bound = fdtri(between, within, 1 - _FALSE_ALARM / x.shape[1])
    excess = np.maximum(ratios * within / between - bound, 0) ** 2
    if not excess.any():
        return np.ones(x.shape[1])
    added = _STRESS * variances.sum() * excess / excess.sum()
    return np.sqrt(1 + added / np.where(excess, variances, 1))


def fit_stressed(
    classifier: EPClassifier, x: Floats, labels: Array, factors: Floats
) -> EPClassifier:
    """Fits on `x * factors`. They then move into the kernel, so that it reads `x` as it is."""
    kernel = classifier.fit(x * factors, labels).kernel_
    classifier.kernel_ = replace(kernel, inverse_scales=kernel.inverse_scales * factors**2)
    support = classifier.processes_[0].support / factors
    classifier.processes_ = tuple(
        replace(one, kernel=classifier.kernel_, support=support) for one in classifier.processes_
    )
    return classifier
