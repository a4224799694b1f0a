"""The covariance function of Kim et al., equation 13."""

from dataclasses import dataclass

import numpy as np

from gpface.arrays import Floats


@dataclass(frozen=True)
class Kernel:
    """c(x, x') = v0 exp(-1/2 sum_m l_m d_m) + v1 + v2 [same point].

    `inverse_scales` holds l: one value for all features, or one for each. d_m is the squared
    difference, or 0/1 for the columns listed in `discrete`.
    """

    v0: float
    v1: float
    v2: float
    inverse_scales: Floats
    discrete: tuple[int, ...] = ()

    @property
    def prior_variance(self) -> float:
        return self.v0 + self.v1 + self.v2

    def __call__(self, first: Floats, second: Floats) -> Floats:
        """Covariances between different points, so without v2."""
        return self.from_distances(self.distances(first, second))

    def from_distances(self, distances: Floats, scale: float = 1.0) -> Floats:
        covariance = distances * (-0.5 * scale)
        # Subnormal numbers would slow every later product a hundredfold.
        np.maximum(covariance, -100, out=covariance)
        np.exp(covariance, out=covariance)
        covariance *= self.v0
        covariance += self.v1
        return covariance

    def distances(self, first: Floats, second: Floats) -> Floats:
        """sum_m l_m d_m for every pair of rows."""
        scales = np.broadcast_to(self.inverse_scales, first.shape[1])
        roots = np.sqrt(scales)
        roots[list(self.discrete)] = 0
        # Expanding the square loses precision far from the origin, so move it into the data.
        origin = second[0]
        left, right = (first - origin) * roots, (second - origin) * roots
        distances: Floats = (-2 * left) @ right.T
        distances += np.einsum("ij,ij->i", left, left)[:, None]
        distances += np.einsum("ij,ij->i", right, right)
        for column in self.discrete:
            distances += scales[column] * (first[:, column, None] != second[:, column])
        np.maximum(distances, 0, out=distances)
        return distances
