"""EP on inducing inputs (the FITC prior), in time and memory linear in the number of points.

With u ~ N(0, I) the whitened latent values at the inducing inputs, f(x) = phi(x)' u + noise(x),
where the noise makes up the rest of the prior variance. The sums over the data are joblib tasks.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from joblib import Parallel
from scipy.linalg import cholesky, solve_triangular
from sklearn.cluster import kmeans_plusplus

from gpface.arrays import Floats
from gpface.gaussian_process import GaussianProcess
from gpface.kernel import Kernel
from gpface_training.gp.sites import Likelihood, Sites, Tilted
from gpface_training.machine import task

_ROWS_A_TASK = 2048
# Directions of the inducing covariance below this share of the largest are rounding noise.
_SMALLEST_EIGENVALUE = 1e-8


class InducingPrior:
    """phi(x) = whitening @ c(inputs, x)."""

    def __init__(self, x: Floats, kernel: Kernel, count: int, seed: int) -> None:
        scaled = x * np.sqrt(kernel.inverse_scales)
        chosen = kmeans_plusplus(scaled, min(count, len(x)), random_state=seed, n_local_trials=1)[1]
        self.kernel, self.inputs, self._x = kernel, x[chosen], x
        values, vectors = np.linalg.eigh(kernel(self.inputs, self.inputs))
        kept = values > _SMALLEST_EIGENVALUE * values[-1]
        self.whitening = (vectors[:, kept] / np.sqrt(values[kept])).T
        _, explained = self.moments(np.zeros(len(chosen)), self.whitening)
        self.noise = np.maximum(kernel.prior_variance - explained, kernel.v2)

    def moments(self, weights: Floats, factor: Floats) -> tuple[Floats, Floats]:
        """k' weights and |factor k|^2 for each point's covariances k with the inducing inputs."""
        means, variances = np.hstack(list(self._over_data(_moments, lambda _: (weights, factor))))
        return means, variances

    def weighted_sums(self, sites: Sites) -> tuple[Floats, Floats]:
        """sum tau_i phi_i phi_i' and sum nu_i phi_i."""
        total = sum(self._over_data(_weighted_sums, lambda rows: (sites.tau[rows], sites.nu[rows])))
        whitened = self.whitening @ total
        return whitened[:, :-1] @ self.whitening.T, whitened[:, -1]

    def _over_data(
        self, job: Callable[..., Floats], arguments: Callable[[slice], tuple[Floats, Floats]]
    ) -> Any:
        chunks = (slice(at, at + _ROWS_A_TASK) for at in range(0, len(self._x), _ROWS_A_TASK))
        # Locally BLAS already uses every core, so tasks run in turn unless a back end is chosen.
        return Parallel(return_as="generator")(
            task(job, self.kernel, self.inputs, self._x[rows], *arguments(rows)) for rows in chunks
        )


class InducingPosterior:
    def __init__(self, prior: InducingPrior, likelihood: Likelihood, sites: Sites) -> None:
        self.sites, self._prior, self._epsilon = sites, prior, likelihood.epsilon
        precision, shift = prior.weighted_sums(sites)
        identity = np.eye(len(shift))
        lower = cholesky(identity + precision, lower=True)
        self._root = solve_triangular(lower, identity, lower=True)
        mean_of_u = self._root.T @ (self._root @ shift)
        self._weights = prior.whitening.T @ mean_of_u

        mean, variance = prior.moments(self._weights, self._root @ prior.whitening)
        # A point that no inducing input reaches has no variance left to divide by.
        variance = np.maximum(variance, 1e-12 * prior.noise)
        # Step 1: the marginal, divided by its own site.
        remaining = 1 - sites.tau * variance
        if not (remaining > 0).all():
            raise np.linalg.LinAlgError("a cavity has no positive variance")
        cavity_mean = (mean - variance * sites.nu) / remaining
        self.tilted = Tilted(likelihood, sites, cavity_mean, variance / remaining)
        # Equation 15, with the Gaussian integral taken over u.
        self.log_evidence = float(
            self.tilted.log_site_scales() + shift @ mean_of_u / 2 - np.log(lower.diagonal()).sum()
        )

    def better_sites(self) -> Sites:
        return self.tilted.matched

    def predictor(self) -> GaussianProcess:
        """The data explain I - Cov(u) of the prior variance of u."""
        values, vectors = np.linalg.eigh(np.eye(len(self._root)) - self._root.T @ self._root)
        factor = (vectors * np.sqrt(np.abs(values))).T @ self._prior.whitening
        return GaussianProcess.from_weights(
            self._prior.kernel,
            self._epsilon,
            self._prior.inputs,
            self._weights,
            factor,
            np.sign(values),
        )


def _moments(kernel: Kernel, inputs: Floats, x: Floats, weights: Floats, factor: Floats) -> Floats:
    covariance = kernel(x, inputs)
    projected = covariance @ factor.T
    return np.stack([covariance @ weights, np.einsum("ij,ij->i", projected, projected)])


def _weighted_sums(kernel: Kernel, inputs: Floats, x: Floats, tau: Floats, nu: Floats) -> Floats:
    covariance = kernel(x, inputs)
    shift = nu @ covariance
    covariance *= np.sqrt(np.abs(tau))[:, None]
    negative = covariance[tau < 0]
    return np.column_stack([covariance.T @ covariance - 2 * negative.T @ negative, shift])
