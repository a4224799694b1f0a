"""Adds points to a trained process: its posterior becomes the prior for the new points."""

from functools import partial

import numpy as np

from gpface.arrays import Floats
from gpface.gaussian_process import GaussianProcess
from gpface_training.gp.exact import ExactPosterior
from gpface_training.gp.propagation import FINAL_TOLERANCE, MAX_SWEEPS, Propagated, propagate
from gpface_training.gp.sites import Likelihood, Sites


def extend(
    base: GaussianProcess, x: Floats, y: Floats
) -> tuple[GaussianProcess, Propagated[ExactPosterior]]:
    """The hyperparameters and the old points' sites stay as they are."""
    kernel, weights = base.kernel, base.alpha * base.labels
    across = kernel(base.support, x)
    projected = base.variance_factor @ across
    signed = base.variance_signs[:, None] * projected
    covariance = kernel(x, x) - projected.T @ signed

    likelihood = Likelihood(y, base.epsilon, kernel.v2, offset=weights @ across)
    condition = partial(ExactPosterior, covariance, likelihood)
    result = propagate(condition, Sites.flat(len(x)), FINAL_TOLERANCE, MAX_SWEEPS)
    added = result.posterior.predictor(kernel, x)
    # The old posterior's covariance with the new points, as weights on the joint support set.
    lift = np.vstack([-base.variance_factor.T @ signed, np.eye(len(x))])
    process = GaussianProcess.from_weights(
        kernel,
        base.epsilon,
        np.vstack([base.support, x]),
        np.pad(weights, (0, len(x))) + lift @ result.posterior.beta,
        np.vstack(
            [np.pad(base.variance_factor, ((0, 0), (0, len(x)))), added.variance_factor @ lift.T]
        ),
        np.concatenate([base.variance_signs, added.variance_signs]),
    )
    return process, result
