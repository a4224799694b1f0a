"""The features in use and the points inside the margin, with their inverse Hessian (equation 7)."""

import numpy as np
from scipy.linalg import blas

from gpface.arrays import Array, Floats

# A pivot this small, relative to its own scale, would make the Hessian singular.
_SINGULAR = 1e-11


class ActiveSet:
    """Row 0 of `columns` is the bias's constant column, which is always in use."""

    def __init__(self, columns: Floats) -> None:
        self._columns = columns
        points = columns.shape[1]
        self.inside = np.ones(points)
        self.size = 1
        capacity = min(columns.shape) + 1
        self._features, self._signs = np.zeros(capacity, int), np.zeros(capacity)
        self._packed = np.empty((capacity, points))
        self._packed[0] = columns[0]
        self._inverse = np.full((1, 1), 1 / (columns[0] @ columns[0]), order="F")

    @property
    def features(self) -> Array:
        return self._features[: self.size]

    @property
    def signs(self) -> Floats:
        return self._signs[: self.size]

    def solve(self, right_side: Floats) -> Floats:
        return self._inverse @ right_side

    def outputs(self, weights: Floats) -> Floats:
        return weights @ self._packed[: self.size]

    def add_feature(self, feature: int, sign: float) -> bool:
        """False, with nothing changed, if the column depends on those in use."""
        size, column = self.size, self._columns[feature] * self.inside
        fit = self._inverse @ (self._packed[:size] @ column)
        # The squared residual is the Schur complement, without the cancellation of its usual form.
        residual = column - self.outputs(fit) * self.inside
        pivot = residual @ residual
        if pivot <= _SINGULAR * (column @ column) or size >= self.inside.sum():
            return False
        grown = np.zeros((size + 1, size + 1), order="F")
        grown[:size, :size] = self._inverse
        self._inverse = grown
        self._update(1 / pivot, np.append(fit, -1))
        self._features[size], self._signs[size] = feature, sign
        self._packed[size] = self._columns[feature]
        self.size += 1
        return True

    def remove_feature(self, feature: int) -> None:
        at, last = int((self.features == feature).argmax()), self.size - 1
        self._update(-1 / self._inverse[at, at], self._inverse[:, at].copy())
        for array in (self._inverse, self._inverse.T, self._features, self._signs, self._packed):
            array[at] = array[last]
        self._inverse = np.asfortranarray(self._inverse[:last, :last])
        self.size = last

    def toggle_point(self, point: int) -> bool:
        """Sherman and Morrison. False, with nothing changed, if the point cannot be spared."""
        row = self._packed[: self.size, point]
        change, solved = 1 - 2 * self.inside[point], self._inverse @ row
        pivot = 1 + change * (row @ solved)
        if change < 0 and (pivot <= 100 * _SINGULAR or self.size >= self.inside.sum()):
            return False
        self._update(-change / pivot, solved)
        self.inside[point] += change
        return True

    def refresh(self) -> None:
        """Start again from the data, when rounding has built up."""
        triangle = np.linalg.qr(self._packed[: self.size, self.inside > 0].T, mode="r")
        root = np.linalg.inv(triangle)
        self._inverse = np.asfortranarray(root @ root.T)

    def _update(self, scale: float, vector: Floats) -> None:
        self._inverse = blas.dger(scale, vector, vector, a=self._inverse, overwrite_a=True)
