"""Learning the hyperparameters: EM-EP (section IV.B of Kim et al.), plain and accelerated."""

from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from scipy.linalg import cho_factor, cho_solve
from scipy.optimize import minimize

from gpface.arrays import Floats
from gpface.kernel import Kernel
from gpface_training.gp.exact import ExactPosterior
from gpface_training.gp.hyperparameters import EPSILON_RANGE, Hyperparameters
from gpface_training.gp.propagation import Propagated, propagate
from gpface_training.gp.sites import Sites

# The evidence is stationary in the sites, so a search needs far less of EP than the final answer.
SEARCH_TOLERANCE = 1e-2
# A gain in log evidence, for each point, that is too small to go on for.
_NOISE = 1e-4
_MOST_IDLE_STEPS = 3


@dataclass(frozen=True)
class Learned:
    kernel: Kernel
    epsilon: float
    sites: Sites
    iterations: int
    converged: bool


class Evidence:
    """EP's log evidence as a function of the hyperparameters. Sites carry over between calls."""

    def __init__(
        self,
        space: Hyperparameters,
        y: Floats,
        max_sweeps: int,
        tolerance: float = SEARCH_TOLERANCE,
    ) -> None:
        self.space, self.sites = space, Sites.flat(len(y))
        self._y, self._max_sweeps, self._tolerance = y, max_sweeps, tolerance

    def expectation(self, covariance: Floats, epsilon: float) -> Propagated[ExactPosterior]:
        condition = partial(ExactPosterior, covariance, self._y, epsilon)
        result = propagate(condition, self.sites, self._tolerance, self._max_sweeps)
        if result.converged:
            self.sites = result.posterior.sites
        return result

    def workable_start(self, kernel: Kernel, epsilon: float) -> Floats:
        """With label noise and little latent noise EP may have no fixed point; add the latter."""
        while epsilon and kernel.v2 < kernel.v0:
            if self.expectation(self.space.covariance(kernel), epsilon).converged:
                break
            kernel = replace(kernel, v2=10 * kernel.v2)
        return self.space.pack(kernel, epsilon)

    def with_gradient(self, vector: Floats) -> tuple[float, Floats] | None:
        """None where EP finds no fixed point, since the evidence means nothing there."""
        kernel, epsilon = self.space.unpack(vector)
        covariance = self.space.covariance(kernel)
        result = self.expectation(covariance, epsilon)
        if not result.converged:
            return None
        posterior = result.posterior
        # Equation 17 without C^-1: 1/2 tr((beta beta' - (C + Lambda)^-1) dC).
        weights = np.outer(posterior.beta, posterior.beta)
        weights -= posterior.precision()
        gradient = self.space.gradient(kernel, covariance, weights)
        if self.space.learn_epsilon:
            by_logit = posterior.tilted.epsilon_gradient() * epsilon * (1 - 2 * epsilon)
            gradient = np.append(gradient, by_logit)
        return posterior.log_evidence, gradient


def accelerated(evidence: Evidence, start: Floats, max_iter: int, tol: float) -> Learned:
    """L-BFGS on the M-step's gradient, which at an EP fixed point is the evidence's own."""
    count = len(evidence.sites.tau)
    best_vector, best_value, best_sites = start, -np.inf, evidence.sites
    idle = steps = 0
    # L-BFGS-B first steps by the gradient itself; this keeps that step near one log unit.
    scale = np.sqrt(count)

    def loss(vector: Floats) -> tuple[float, Floats]:
        nonlocal best_vector, best_value, best_sites, idle, steps
        evidence.sites = best_sites
        found = evidence.with_gradient(vector)
        if found is None:
            # Worse than guessing every label, so the line search backs away.
            return count / scale, np.zeros_like(vector)
        value, gradient = found
        gain, steps = value - best_value, steps + 1
        if gain > 0:
            best_vector, best_value, best_sites = vector.copy(), value, evidence.sites
        # Near the top, EP's tolerance hides the gains, and the line search would chase noise.
        idle = idle + 1 if abs(gain) < _NOISE * count else 0
        if idle == _MOST_IDLE_STEPS:
            raise StopIteration
        return -value / scale, -gradient / scale

    options = {"maxiter": max_iter, "ftol": tol, "gtol": 10 * tol / scale, "maxls": 8}
    bounds = evidence.space.bounds
    converged = True
    with suppress(StopIteration):
        result = minimize(loss, start, jac=True, method="L-BFGS-B", bounds=bounds, options=options)
        converged = result.status != 1 and bool(np.isfinite(best_value))
    return Learned(*evidence.space.unpack(best_vector), best_sites, steps, converged)


def plain(evidence: Evidence, start: Floats, max_iter: int, tol: float) -> Learned:
    """The paper's alternation: EP, then maximise the bound F of equation 16 with q(f) fixed."""
    space, previous = evidence.space, -np.inf
    kernel, epsilon = space.unpack(start)
    for iteration in range(1, max_iter + 1):
        covariance = space.covariance(kernel)
        result = evidence.expectation(covariance, epsilon)
        posterior = result.posterior
        if abs(posterior.log_evidence - previous) < tol:
            return Learned(kernel, epsilon, evidence.sites, iteration, result.converged)
        previous = posterior.log_evidence
        moments = covariance - covariance @ posterior.precision() @ covariance
        moments += np.outer(posterior.mean, posterior.mean)
        if space.learn_epsilon:
            epsilon = float(np.clip(posterior.tilted.flipped_share(epsilon), *EPSILON_RANGE))
        maximum = minimize(
            partial(_negative_bound, space, moments),
            space.pack(kernel, epsilon),
            jac=True,
            method="L-BFGS-B",
            bounds=space.bounds,
            options={"maxiter": 20},
        )
        kernel, epsilon = space.unpack(maximum.x)
    return Learned(kernel, epsilon, evidence.sites, max_iter, converged=False)


def _negative_bound(
    space: Hyperparameters, moments: Floats, vector: Floats
) -> tuple[float, Floats]:
    """Minus the part of F that depends on the kernel, given E[f f'], and its gradient (17)."""
    kernel, _ = space.unpack(vector)
    covariance = space.covariance(kernel)
    factor = cho_factor(covariance)
    inverse = cho_solve(factor, np.eye(len(covariance)))
    bound = -np.log(factor[0].diagonal()).sum() - np.vdot(inverse, moments) / 2
    gradient = space.gradient(kernel, covariance, inverse @ moments @ inverse - inverse)
    return -bound, -np.pad(gradient, (0, len(vector) - len(gradient)))
