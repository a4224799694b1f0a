"""One probability for each of several classes, from a process for each against the rest."""

import numpy as np
from scipy.optimize import minimize_scalar
from scipy.special import log_softmax

from gpface.arrays import Floats
from gpface_training.gp.rows import Rows

# The deviation of the sharpness's logarithm before any data, which keeps few rows from boasting.
_PRIOR_DEVIATION = 0.3
_SMALLEST = 1e-300


def log_probabilities(positives: Floats, sharpness: float) -> Floats:
    """p_k^sharpness over its sum, where column k holds the p_k of class k against the rest."""
    return log_softmax(sharpness * np.log(np.maximum(positives, _SMALLEST)), axis=1)


def fit_sharpness(held_out_positives: Floats, rows: Rows) -> float:
    """The most probable one, given each row's p_k from a cavity, which has not seen its label."""

    def loss(log_sharpness: float) -> float:
        logs = log_probabilities(held_out_positives, np.exp(log_sharpness))
        prior = (log_sharpness / _PRIOR_DEVIATION) ** 2 / 2
        return prior - float(rows.weights @ logs[np.arange(len(rows)), rows.labels])

    return float(np.exp(minimize_scalar(loss, bounds=(-1, 2), method="bounded").x))
