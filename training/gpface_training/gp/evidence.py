"""EP's log evidence as a function of the hyperparameters: the E-step, and the M-step's gradient."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from gpface.arrays import Floats
from gpface.kernel import Kernel
from gpface_training.gp.exact import ExactPosterior
from gpface_training.gp.hyperparameters import Hyperparameters
from gpface_training.gp.propagation import Propagated, propagate
from gpface_training.gp.rows import Rows
from gpface_training.gp.sites import Sites

# The evidence is stationary in the sites, so a search needs far less of EP than the final answer.
SEARCH_TOLERANCE = 1e-2
# With fewer, single precision saves nothing.
_LEAST_ROUGH_ROWS = 250


class Evidence:
    """Summed over the rows' targets, which share one kernel. Sites carry over between calls."""

    def __init__(
        self,
        space: Hyperparameters,
        rows: Rows,
        max_sweeps: int,
        tolerance: float = SEARCH_TOLERANCE,
    ) -> None:
        self.space, self.rows = space, rows
        self.sites = (Sites.flat(len(rows)),) * len(rows.targets)
        self._max_sweeps, self._tolerance = max_sweeps, tolerance

    def expectations(
        self, covariance: Floats, noise: float, epsilon: float, *, rough: bool = False
    ) -> Iterator[Propagated[ExactPosterior]]:
        """One target at a time, since each posterior holds an n x n matrix."""
        for at, likelihood in enumerate(self.rows.likelihoods(epsilon, noise)):
            condition = partial(ExactPosterior, covariance, likelihood, rough=rough)
            sites = self.sites[at]
            if not sites.tau.any():
                sites = likelihood.first_sites(covariance.diagonal())
            result = propagate(condition, sites, self._tolerance, self._max_sweeps)
            if result.converged:
                self.sites = (*self.sites[:at], result.next_sites, *self.sites[at + 1 :])
            yield result

    def at(self, kernel: Kernel, epsilon: float) -> float:
        """Minus infinity where EP finds no fixed point, since the evidence means nothing there."""
        results = self.expectations(self.space.covariance(kernel), kernel.v2, epsilon)
        return sum(one.posterior.log_evidence if one.converged else -np.inf for one in results)

    def workable_start(self, kernel: Kernel, epsilon: float) -> Floats:
        """With label noise and little latent noise EP may have no fixed point; add the latter."""
        while epsilon and kernel.v2 < kernel.v0 and self.at(kernel, epsilon) == -np.inf:
            kernel = replace(kernel, v2=10 * kernel.v2)
        return self.space.pack(kernel, epsilon)

    def with_gradient(self, vector: Floats) -> tuple[float, Floats] | None:
        """None where EP finds no fixed point."""
        kernel, epsilon = self.space.unpack(vector)
        covariance = self.space.covariance(kernel)
        value = by_v2 = by_epsilon = 0.0
        weights = np.zeros_like(covariance)
        rough = self._tolerance >= SEARCH_TOLERANCE and len(covariance) >= _LEAST_ROUGH_ROWS
        for result in self.expectations(covariance, kernel.v2, epsilon, rough=rough):
            if not result.converged:
                return None
            posterior = result.posterior
            value += posterior.log_evidence
            # Equation 17 without C^-1: 1/2 tr((beta beta' - (C + Lambda)^-1) dC).
            weights += np.outer(posterior.beta, posterior.beta)
            weights -= posterior.precision()
            by_v2 += posterior.tilted.noise_gradient()
            if self.space.learn_epsilon:
                by_epsilon += posterior.tilted.epsilon_gradient()
        gradient = self.space.gradient(kernel, covariance, weights, by_v2)
        if self.space.learn_epsilon:
            gradient = np.append(gradient, by_epsilon * epsilon * (1 - 2 * epsilon))
        return value, gradient
