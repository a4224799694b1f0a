"""EP's work on each data point (steps 1 to 3 in section IV.A of Kim et al.), for all at once.

The paper puts the latent noise v2 on the kernel's diagonal. Here it is part of the likelihood,
which gives the same fixed point, and lets one row stand for several points with noise of their own.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import log_ndtr

from gpface.arrays import Array, Floats


@dataclass(frozen=True)
class Sites:
    """Gaussian stand-ins for the likelihood terms: tau = 1 / v_i and nu = m_i / v_i."""

    tau: Floats
    nu: Floats

    @classmethod
    def flat(cls, count: int) -> "Sites":
        return cls(np.zeros(count), np.zeros(count))


@dataclass(frozen=True)
class Likelihood:
    """Equation 12 on f + N(0, noise). A row of weight w counts as w such points."""

    y: Floats
    epsilon: float
    noise: Floats | float
    weights: Floats | float = 1.0

    def first_sites(self, prior_variance: Floats) -> Sites:
        """As if the rows were unrelated, which takes no factorisation."""
        flat = Sites.flat(len(self.y))
        return Tilted(self, flat, flat.nu, prior_variance).matched

    def standard_scores(self, mean: Floats, variance: Floats) -> Floats:
        """The z of step 2, which is positive where N(mean, variance) favours the label."""
        return self.y * mean / np.sqrt(variance + self.noise)

    def log_probability(self, z: Floats) -> Floats:
        """Step 2: Z_i = epsilon + (1 - 2 epsilon) Phi(z)."""
        if not self.epsilon:
            return log_ndtr(z)
        return np.logaddexp(np.log(self.epsilon), np.log1p(-2 * self.epsilon) + log_ndtr(z))


class Tilted:
    """Each cavity times its true likelihood, and the sites that would match its moments.

    N(mean, variance) is each latent value's posterior without its own row's site.
    """

    def __init__(
        self, likelihood: Likelihood, sites: Sites, mean: Floats, variance: Floats
    ) -> None:
        self._likelihood, self._sites = likelihood, sites
        # Step 1 removes one point, so the other points of a heavy row stay in the cavity.
        self._points = np.maximum(likelihood.weights, 1)
        others = 1 - 1 / self._points
        narrowing = 1 + others * sites.tau * variance
        widening = 1 + sites.tau * variance
        if not (np.minimum(variance + likelihood.noise, widening) > 0).all():
            raise np.linalg.LinAlgError("a cavity has no positive variance")
        self._mean = (mean + others * sites.nu * variance) / narrowing
        self._variance = variance / narrowing
        self._marginal_mean = (mean + sites.nu * variance) / widening
        self._marginal_variance = np.abs(variance) / widening + likelihood.noise

        # Step 2. `slope` is y_i alpha_i, the derivative of log Z_i by the cavity's mean, and
        # `curvature` is minus the second derivative.
        self.z = likelihood.standard_scores(self._mean, self._variance)
        self._log_normaliser = likelihood.log_probability(self.z)
        ratio = np.exp(-0.5 * self.z**2 - self._log_normaliser)
        ratio *= (1 - 2 * likelihood.epsilon) / np.sqrt(2 * np.pi)
        spread = self._variance + likelihood.noise
        self._slope = likelihood.y * ratio / np.sqrt(spread)
        self._curvature = ratio * (self.z + ratio) / spread

        # Step 3: 1 / v_i and m_i / v_i, once for each point of the row.
        gain = likelihood.weights / np.maximum(1 - self._curvature * self._variance, 1e-10)
        self.matched = Sites(
            gain * self._curvature, gain * (self._slope + self._curvature * self._mean)
        )

    def effect(self, tau: Floats, nu: Floats) -> Floats:
        """What such changes of the sites do to each marginal's variance and mean, in its units."""
        variance = self._marginal_variance / self._points
        shift = (nu - tau * self._marginal_mean) * np.sqrt(variance / self._points)
        return np.concatenate([tau * variance, shift], axis=-1)

    def mismatch(self) -> float:
        """How far the worst marginal is from its tilted moments; 0 at a fixed point."""
        gaps = self.effect(self.matched.tau - self._sites.tau, self.matched.nu - self._sites.nu)
        return float(np.abs(gaps).max())

    def log_site_scales(self) -> float:
        """The sum of log s_i (step 3) in equation 15, for sites exp(nu f - tau f^2 / 2)."""
        tau, nu = self._sites.tau / self._points, self._sites.nu / self._points
        widening = 1 + tau * self._variance
        exponent = (tau * self._mean**2 - 2 * self._mean * nu - nu**2 * self._variance) / widening
        unnormalised = np.sum(self._points * (np.log(widening) + exponent)) / 2
        return self._total(self._log_normaliser) + float(unnormalised)

    def leave_one_out_positives(self) -> Floats:
        """Each row's probability of +1, from its cavity, which has not seen its label."""
        return np.exp(self._likelihood.log_probability(self.z * self._likelihood.y))

    def leave_one_out_error(self) -> float:
        return self._average(self.z <= 0)

    def noise_gradient(self) -> float:
        """Equation 17 for v2, whose dC is the identity."""
        return self._total(self._slope**2 - self._curvature) / 2

    def epsilon_gradient(self) -> float:
        return self._total((1 - 2 * np.exp(log_ndtr(self.z))) * np.exp(-self._log_normaliser))

    def flipped_share(self) -> float:
        """The expected share of wrong labels: the M-step for epsilon."""
        flipped = np.exp(log_ndtr(-self.z) - self._log_normaliser)
        return self._likelihood.epsilon * self._average(flipped)

    def _total(self, values: Array) -> float:
        return float(np.sum(self._likelihood.weights * values))

    def _average(self, values: Array) -> float:
        return self._total(values) / self._total(np.ones(len(values)))
