"""The EP posterior over all training points, from one factorisation a sweep."""

import numpy as np
from scipy.linalg import blas, cholesky, lapack, solve_triangular

from gpface.arrays import Floats
from gpface.gaussian_process import GaussianProcess
from gpface.kernel import Kernel
from gpface_training.gp.sites import Sites, Tilted
from gpface_training.machine import memory_limit

# Cavities are found by dividing by tau; below this share of the prior precision, that is noise.
_WEAKEST_SITE = 1e-8
_MATRICES_AT_PEAK = 8


def check_memory_for_exact_ep(count: int) -> None:
    needed, available = _MATRICES_AT_PEAK * 8 * count**2, memory_limit()
    if needed > available:
        raise ValueError(
            f"Exact EP on {count:,} rows needs about {needed / 1e9:.1f} GB, and this machine has "
            f"{available / 1e9:.1f} GB. Lower max_exact, so that sparse EP is used."
        )


class ExactPosterior:
    """q(f) of equation 14, through B = S + D C D = L S L', with D = sqrt|tau| and S = sgn tau.

    Then (C + Lambda)^-1 = D B^-1 D, and C is never inverted.
    """

    def __init__(
        self,
        covariance: Floats,
        y: Floats,
        epsilon: float,
        sites: Sites,
        prior_mean: Floats | float = 0.0,
    ) -> None:
        weakest = _WEAKEST_SITE / covariance.diagonal()
        tau = np.where(np.abs(sites.tau) < weakest, weakest, sites.tau)
        self.sites = Sites(tau, sites.nu)
        self._order = np.argsort(tau < 0, kind="stable")
        self._unorder = np.argsort(self._order)
        self._signs, self._roots = np.sign(tau[self._order]), np.sqrt(np.abs(tau[self._order]))
        negatives = int((tau < 0).sum())

        ordered = covariance[np.ix_(self._order, self._order)] if negatives else covariance
        b = ordered * self._roots
        b *= self._roots[:, None]
        b.flat[:: len(y) + 1] += self._signs
        # The transpose is the same matrix in the order that LAPACK overwrites in place.
        lower = _signed_cholesky(b.T, negatives)
        log_determinant = 2 * np.log(lower.diagonal()).sum()
        self._inverse = inverse = lapack.dtrtri(lower, lower=True, overwrite_c=True)[0]

        scaled_means = self._signs * sites.nu[self._order] / self._roots
        whitened = self._signs * blas.dtrmv(inverse, scaled_means, lower=True)
        self.beta = (self._roots * blas.dtrmv(inverse, whitened, lower=True, trans=1))[
            self._unorder
        ]
        self.mean = covariance @ self.beta
        tail = inverse[len(y) - negatives :]
        diagonal = np.einsum("ij,ij->j", inverse, inverse) - 2 * np.einsum("ij,ij->j", tail, tail)
        cavity_variance = ((1 / diagonal - self._signs) / self._roots**2)[self._unorder]
        if not (cavity_variance > 0).all():
            raise np.linalg.LinAlgError("a cavity has no positive variance")

        cavity_mean = self.mean - cavity_variance * self.beta
        self.tilted = Tilted(y, cavity_mean, cavity_variance, epsilon, offset=prior_mean)
        self.matched_sites = self.tilted.sites
        self.mismatch = self.tilted.mismatch(self.sites)
        self.log_evidence = float(
            self.tilted.log_site_scales(self.sites) + (sites.nu @ self.mean - log_determinant) / 2
        )

    def variance_factor(self) -> Floats:
        scaled: Floats = self._inverse * self._roots
        return scaled[:, self._unorder] if self._signs[-1] < 0 else scaled

    def precision(self) -> Floats:
        """(C + Lambda)^-1."""
        if self._signs[-1] < 0:
            factor = self.variance_factor()
            return (factor.T * self._signs) @ factor
        lower = lapack.dlauum(self.variance_factor(), lower=True, overwrite_c=True)[0]
        full: Floats = lower.T + lower
        full.flat[:: len(full) + 1] /= 2
        return full

    def predictor(self, kernel: Kernel, epsilon: float, x: Floats, y: Floats) -> GaussianProcess:
        factor = self.variance_factor()
        return GaussianProcess(kernel, epsilon, x, self.beta * y, y, factor, self._signs)


def _signed_cholesky(b: Floats, negatives: int) -> Floats:
    """L with L S L' = b, where S ends in `negatives` times -1. Fails if q(f) is improper."""
    split = len(b) - negatives
    head: Floats = cholesky(b[:split, :split], lower=True, overwrite_a=True, check_finite=False)
    if not negatives:
        return head
    below = solve_triangular(head, b[:split, split:], lower=True, check_finite=False).T
    corner = cholesky(below @ below.T - b[split:, split:], lower=True, check_finite=False)
    return np.block([[head, np.zeros((split, negatives))], [below, corner]])
