"""The EP posterior over all training points, from one factorisation a sweep."""

import numpy as np

from gpface.arrays import Array, Floats
from gpface.gaussian_process import GaussianProcess
from gpface.kernel import Kernel
from gpface_training.gp.signed_cholesky import SignedCholesky
from gpface_training.gp.sites import Likelihood, Sites, Tilted
from gpface_training.machine import memory_limit

# Cavities are found by dividing by tau; below this share of the prior precision, that is noise.
_WEAKEST_SITE = 1e-8
# And one more for each class.
_MATRICES_AT_PEAK = 7
# The trace bounds B's condition number.
_LARGEST_SINGLE_TRACE = 1e5
_MEAN_STEPS, _MEAN_DAMPING = 3, 0.8
# With fewer rows a new factor is as cheap, and beyond this mismatch the old one is no guide.
_WORTH_REUSING, _TOO_FAR = 250, 1.5


def check_memory_for_exact_ep(count: int, classes: int) -> None:
    needed, available = (_MATRICES_AT_PEAK + classes) * 8 * count**2, memory_limit()
    if needed > available:
        raise ValueError(
            f"Exact EP on {count:,} rows needs about {needed / 1e9:.1f} GB, and this machine has "
            f"{available / 1e9:.1f} GB. Lower max_exact, so that inducing inputs are used."
        )


class ExactPosterior:
    """q(f) of equation 14, through B = S + D C D, with D = sqrt|tau| and S = sgn tau.

    Then (C + Lambda)^-1 = D B^-1 D, and C is never inverted. C is without v2, as `sites` explains.
    """

    def __init__(
        self, covariance: Floats, likelihood: Likelihood, sites: Sites, *, rough: bool = False
    ) -> None:
        """`rough` allows single precision, which is twice as fast, where B is well conditioned."""
        weakest = _WEAKEST_SITE / (covariance.diagonal() + likelihood.noise)
        tau = np.where(np.abs(sites.tau) < weakest, weakest, sites.tau)
        self.sites, self.likelihood = Sites(tau, sites.nu), likelihood
        self._roots, signs = np.sqrt(np.abs(tau)), np.sign(tau)
        single = rough and tau.min() > 0 and tau @ covariance.diagonal() < _LARGEST_SINGLE_TRACE
        roots = self._roots.astype(np.float32 if single else float)
        b = np.multiply(covariance, roots, dtype=roots.dtype)
        b *= roots[:, None]
        self._factor = SignedCholesky(b, signs)

        # Step 4's lambda_i = (1 / A_ii - 1 / v_i)^-1 is 1 / [(C + Lambda)^-1]_ii - v_i.
        diagonal = self._factor.inverse_diagonal().astype(float)
        explained = self._factor.explained_diagonal() if single else 1 - signs * diagonal
        self._cavity_variance = explained / (diagonal * np.abs(tau))
        self._covariance = covariance
        self.beta, self.mean, self.tilted = self._means(sites.nu)

    def _means(self, nu: Floats) -> tuple[Floats, Floats, Tilted]:
        tau, variance = self.sites.tau, self._cavity_variance
        # Step 4 and equation 14: h = C beta, where beta = y alpha = (C + Lambda)^-1 m.
        beta = self._roots * self._factor.solve(nu / np.copysign(self._roots, tau))
        mean = self._covariance @ beta
        # Step 1: the cavity's mean h_i + lambda_i (h_i - m_i) / v_i is h_i - lambda_i beta_i.
        return beta, mean, Tilted(self.likelihood, Sites(tau, nu), mean - variance * beta, variance)

    def better_sites(self) -> Sites:
        """New means need no new factor, so they first move most of the way to their fixed point."""
        tau, nu, mean, tilted = self.sites.tau, self.sites.nu, self.mean, self.tilted
        if self.likelihood.epsilon or len(tau) < _WORTH_REUSING or tilted.mismatch() > _TOO_FAR:
            return tilted.matched
        best, least, variance = tilted.matched, np.inf, np.abs(self._cavity_variance)
        for done in range(_MEAN_STEPS + 1):
            pull = tilted.matched.nu - nu - (tilted.matched.tau - tau) * mean
            if not (size := float(pull**2 @ (variance / (1 + tau * variance)))) < least:
                break
            best, least = tilted.matched, size
            if done < _MEAN_STEPS:
                # Newton's step is shortened where the factor holds too low a precision.
                stale = (1 + tau * variance) / (1 + tilted.matched.tau * variance)
                nu = nu + _MEAN_DAMPING * np.minimum(1, 1.5 * stale) * pull
                _, mean, tilted = self._means(nu)
        return best

    @property
    def log_evidence(self) -> float:
        """Equation 15, where |Lambda| / |C + Lambda| = 1 / |B|."""
        gaussian = float(self.sites.nu @ self.mean) - self._factor.log_abs_determinant
        return self.tilted.log_site_scales() + gaussian / 2

    def precision(self) -> Floats:
        """(C + Lambda)^-1."""
        precision = self._factor.inverse()
        roots = self._roots.astype(precision.dtype)
        precision *= roots
        precision *= roots[:, None]
        return precision

    def predictor(
        self, kernel: Kernel, x: Floats, order: Array | slice = slice(None)
    ) -> GaussianProcess:
        """With its support in this order."""
        y, factor = self.likelihood.y, self._factor.inverse_factor()[:, order] * self._roots[order]
        support = x[order], (self.beta * y)[order], y[order]
        return GaussianProcess(
            kernel, self.likelihood.epsilon, *support, factor, self._factor.signs
        )
