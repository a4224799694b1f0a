"""Calibrates the probabilities of several classes that each have a process against the rest."""

import numpy as np
from scipy.optimize import minimize_scalar

from gpface.arrays import Floats
from gpface.classifiers.against_the_rest import log_probabilities
from gpface_training.gp.rows import Rows

# The deviation of the sharpness's logarithm before any data, which keeps few rows from boasting.
_PRIOR_DEVIATION = 0.3


def fit_sharpness(held_out_positives: Floats, rows: Rows) -> float:
    """The most probable one, given each row's p_k from a fit that has not seen its label."""

    def loss(log_sharpness: float) -> float:
        logs = log_probabilities(held_out_positives, np.exp(log_sharpness))
        prior = (log_sharpness / _PRIOR_DEVIATION) ** 2 / 2
        return prior - float(rows.weights @ logs[np.arange(len(rows)), rows.labels])

    return float(np.exp(minimize_scalar(loss, bounds=(-1, 2), method="bounded").x))
