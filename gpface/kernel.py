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
        return Distances(self, second)(first)


class Distances:
    """A kernel's distances to fixed rows, which are scaled once for any number of queries."""

    def __init__(self, kernel: Kernel, rows: Floats) -> None:
        self._rows, self._discrete = rows, kernel.discrete
        self._scales = np.broadcast_to(kernel.inverse_scales, rows.shape[1])
        self._roots = np.sqrt(self._scales)
        self._roots[list(kernel.discrete)] = 0
        self._scaled = self._scale(rows)
        self._squares = np.einsum("ij,ij->i", self._scaled, self._scaled)

    def __call__(self, queries: Floats) -> Floats:
        scaled = self._scale(queries)
        distances: Floats = (-2 * scaled) @ self._scaled.T
        distances += np.einsum("ij,ij->i", scaled, scaled)[:, None]
        distances += self._squares
        for column in self._discrete:
            distances += self._scales[column] * (queries[:, column, None] != self._rows[:, column])
        np.maximum(distances, 0, out=distances)
        return distances

    def _scale(self, rows: Floats) -> Floats:
        # Expanding the square loses precision far from the origin, so move it into the data.
        scaled: Floats = (rows - self._rows[0]) * self._roots
        return scaled
