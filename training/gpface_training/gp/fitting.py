"""EP to convergence under the final hyperparameters: on every input, or on inducing inputs."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

from gpface.arrays import Array
from gpface.gaussian_process import GaussianProcess
from gpface_training.gp.em_ep import Learned
from gpface_training.gp.exact import ExactPosterior
from gpface_training.gp.inducing import InducingPosterior, InducingPrior
from gpface_training.gp.propagation import FINAL_TOLERANCE, propagate
from gpface_training.gp.rows import Rows
from gpface_training.gp.sites import Sites, Tilted

# The worst of very many sites is a stricter test than it is among few.
_INDUCING_TOLERANCE = 1e-3


@dataclass(frozen=True)
class Fit:
    """Of one target."""

    process: GaussianProcess
    log_evidence: float
    tilted: Tilted
    converged: bool


def exact_fits(rows: Rows, learned: Learned, order: Array, max_sweeps: int) -> Iterator[Fit]:
    """`order` is that of the support."""
    kernel = learned.kernel
    covariance = kernel(rows.x, rows.x)
    covariance.flat[:: len(rows) + 1] = kernel.v0 + kernel.v1
    likelihoods = rows.likelihoods(learned.epsilon, kernel.v2)
    for likelihood, sites in zip(likelihoods, learned.sites, strict=True):
        condition = partial(ExactPosterior, covariance, likelihood)
        result = propagate(condition, sites, FINAL_TOLERANCE, max_sweeps)
        posterior = result.posterior
        process = posterior.predictor(kernel, rows.x, order)
        yield Fit(process, posterior.log_evidence, posterior.tilted, result.converged)


def inducing_fits(
    rows: Rows, learned: Learned, count: int, seed: int, max_sweeps: int
) -> Iterator[Fit]:
    prior = InducingPrior(rows.x, learned.kernel, count, seed)
    for likelihood in rows.likelihoods(learned.epsilon, prior.noise):
        condition = partial(InducingPosterior, prior, likelihood)
        result = propagate(condition, Sites.flat(len(rows)), _INDUCING_TOLERANCE, max_sweeps)
        posterior = result.posterior
        yield Fit(posterior.predictor(), posterior.log_evidence, posterior.tilted, result.converged)
