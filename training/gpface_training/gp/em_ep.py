"""Learning the hyperparameters: EM-EP (section IV.B of Kim et al.), plain and accelerated."""

from contextlib import suppress
from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy.linalg import cho_factor, cho_solve
from scipy.optimize import minimize

from gpface.arrays import Floats
from gpface.kernel import Kernel
from gpface_training.gp.evidence import Evidence
from gpface_training.gp.hyperparameters import EPSILON_RANGE, Hyperparameters
from gpface_training.gp.sites import Sites

# A gain in log evidence, for each label, that is too small to go on for.
_NOISE = 1e-4
_MOST_IDLE_STEPS = 3
# With slopes this gentle, over the root of the number of labels, one idle step is enough.
_LEVEL = 0.03
_LONGEST_FIRST_STEP = 1.0


@dataclass(frozen=True)
class Learned:
    kernel: Kernel
    epsilon: float
    # For each target.
    sites: tuple[Sites, ...]
    log_evidence: float
    iterations: int
    converged: bool


def accelerated(evidence: Evidence, start: Floats, max_iter: int, tol: float) -> Learned:
    """L-BFGS on the M-step's gradient, which at an EP fixed point is the evidence's own."""
    count = len(evidence.rows) * len(evidence.sites)
    # Worse than guessing every label, so that the line search backs away.
    failure = -evidence.rows.weights.sum() * len(evidence.sites), np.zeros_like(start)
    best_vector, best_value, best_sites = start, -np.inf, evidence.sites
    idle = steps = 0
    scale = np.sqrt(count)

    def loss(vector: Floats) -> tuple[float, Floats]:
        nonlocal best_vector, best_value, best_sites, idle, steps, scale
        evidence.sites = best_sites
        if found := evidence.with_gradient(vector):
            gain, steps = found[0] - best_value, steps + 1
            if steps == 1:
                # L-BFGS-B first steps by the gradient itself. A longer step could land where all
                # is noise, or nothing is related, and no slope leads back from there.
                scale = max(scale, np.abs(found[1]).max() / _LONGEST_FIRST_STEP)
            if gain > 0:
                best_vector, best_value, best_sites = vector.copy(), found[0], evidence.sites
            # Near the top, EP's tolerance hides the gains, and the line search would chase noise.
            idle = idle + 1 if abs(gain) < _NOISE * count else 0
            if idle == _MOST_IDLE_STEPS or (idle and _is_level(found[1], count)):
                raise StopIteration
        value, gradient = found or failure
        return -value / scale, -gradient / scale

    options = {"maxiter": max_iter, "ftol": tol, "gtol": 10 * tol / scale, "maxls": 8}
    bounds = evidence.space.bounds
    converged = True
    with suppress(StopIteration):
        result = minimize(loss, start, jac=True, method="L-BFGS-B", bounds=bounds, options=options)
        converged = result.status != 1 and bool(np.isfinite(best_value))
    return Learned(*evidence.space.unpack(best_vector), best_sites, best_value, steps, converged)


def _is_level(gradient: Floats, count: int) -> bool:
    """A gentle pull toward more v1 or v2 can lead far, whereas zero ends a pull toward less."""
    return bool(np.abs(gradient).sum() < _LEVEL * np.sqrt(count) and gradient[:2].max() < _LEVEL)


def plain(evidence: Evidence, start: Floats, max_iter: int, tol: float) -> Learned:
    """The paper's alternation: EP, then maximise the bound F of equation 16 with q(f) fixed."""
    space, value = evidence.space, -np.inf
    kernel, epsilon = space.unpack(start)
    for iteration in range(1, max_iter + 1):
        covariance = space.covariance(kernel)
        results = list(evidence.expectations(covariance, kernel.v2, epsilon))
        posteriors = [result.posterior for result in results]
        previous, value = value, sum(posterior.log_evidence for posterior in posteriors)
        if abs(value - previous) < tol:
            converged = all(result.converged for result in results)
            return Learned(kernel, epsilon, evidence.sites, value, iteration, converged)
        # E[f f'] = A + h h' of equation 14, for the paper's f, which holds the latent noise.
        c = covariance + kernel.v2 * np.eye(len(covariance))
        inner = np.mean([np.outer(one.beta, one.beta) - one.precision() for one in posteriors], 0)
        if space.learn_epsilon:
            flipped = np.mean([posterior.tilted.flipped_share() for posterior in posteriors])
            epsilon = float(np.clip(flipped, *EPSILON_RANGE))
        maximum = minimize(
            partial(_negative_bound, space, c + c @ inner @ c),
            space.pack(kernel, epsilon),
            jac=True,
            method="L-BFGS-B",
            bounds=space.bounds,
            options={"maxiter": 20},
        )
        kernel, epsilon = space.unpack(maximum.x)
    return Learned(kernel, epsilon, evidence.sites, value, max_iter, converged=False)


def _negative_bound(
    space: Hyperparameters, moments: Floats, vector: Floats
) -> tuple[float, Floats]:
    """Minus the part of F that depends on the kernel, given E[f f'], and its gradient (17)."""
    kernel, _ = space.unpack(vector)
    covariance, identity = space.covariance(kernel), np.eye(len(moments))
    factor = cho_factor(covariance + kernel.v2 * identity)
    inverse = cho_solve(factor, identity)
    bound = -np.log(factor[0].diagonal()).sum() - np.vdot(inverse, moments) / 2
    weights = inverse @ moments @ inverse - inverse
    gradient = space.gradient(kernel, covariance, weights, np.trace(weights) / 2)
    return -bound, -np.pad(gradient, (0, len(vector) - len(gradient)))
