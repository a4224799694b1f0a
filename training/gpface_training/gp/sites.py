"""EP's work on each data point (steps 2 and 3 of Kim et al.), for all points at once."""

from dataclasses import dataclass

import numpy as np
from scipy.special import log_ndtr

from gpface.arrays import Floats


@dataclass(frozen=True)
class Sites:
    """Gaussian stand-ins for the likelihood terms: tau = 1 / v_i and nu = m_i / v_i."""

    tau: Floats
    nu: Floats

    @classmethod
    def flat(cls, count: int) -> "Sites":
        return cls(np.zeros(count), np.zeros(count))

    def toward(self, target: "Sites", step: float) -> "Sites":
        return Sites(
            self.tau + step * (target.tau - self.tau), self.nu + step * (target.nu - self.nu)
        )


class Tilted:
    """Each cavity N(mean, variance) times its true likelihood, equation 12.

    `offset` and `noise` are the mean and variance of the latent value that the cavity leaves out.
    """

    def __init__(
        self,
        y: Floats,
        mean: Floats,
        variance: Floats,
        epsilon: float,
        *,
        offset: Floats | float = 0.0,
        noise: Floats | float = 0.0,
    ) -> None:
        self.mean, self.variance = mean, variance
        deviation = np.sqrt(variance + noise)
        self.z = y * (mean + offset) / deviation
        self.log_normaliser = np.log1p(-2 * epsilon) + log_ndtr(self.z)
        if epsilon:
            self.log_normaliser = np.logaddexp(np.log(epsilon), self.log_normaliser)
        ratio = np.exp(-0.5 * self.z**2 - self.log_normaliser)
        ratio *= (1 - 2 * epsilon) / np.sqrt(2 * np.pi)
        # First and minus second derivative of the log normaliser by the mean; slope is y alpha.
        slope = y * ratio / deviation
        curvature = ratio * (self.z + ratio) / deviation**2
        shrinkage = np.maximum(1 - curvature * variance, 1e-10)
        self.sites = Sites(curvature / shrinkage, (slope + curvature * mean) / shrinkage)
        self._matched_mean = mean + variance * slope
        self._matched_variance = variance * shrinkage

    def mismatch(self, sites: Sites) -> float:
        """How far `sites` leave the worst marginal from its tilted moments; 0 at a fixed point."""
        variance = self.variance / (1 + sites.tau * self.variance)
        mean = variance * (self.mean / self.variance + sites.nu)
        in_mean = np.abs(mean - self._matched_mean) / np.sqrt(variance)
        return float(np.maximum(in_mean, np.abs(self._matched_variance / variance - 1)).max())

    def log_site_scales(self, sites: Sites) -> float:
        """The sum of log s_i in equation 15, for sites exp(nu f - tau f^2 / 2)."""
        tau, nu, mean, variance = sites.tau, sites.nu, self.mean, self.variance
        widening = 1 + tau * variance
        exponent = (tau * mean**2 - 2 * mean * nu - nu**2 * variance) / widening
        return float(np.sum(self.log_normaliser + (np.log(widening) + exponent) / 2))

    def leave_one_out_error(self) -> float:
        """A cavity has not seen its own label."""
        return float(np.mean(self.z <= 0))

    def epsilon_gradient(self) -> float:
        return float(np.sum((1 - 2 * np.exp(log_ndtr(self.z))) * np.exp(-self.log_normaliser)))

    def flipped_share(self, epsilon: float) -> float:
        """The expected share of wrong labels: the M-step for epsilon."""
        return float(epsilon * np.exp(log_ndtr(-self.z) - self.log_normaliser).mean())
