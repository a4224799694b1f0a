"""The hyperparameters as one vector, and the kernel's derivatives by it."""

from dataclasses import replace

import numpy as np
from scipy.special import expit, logit

from gpface.arrays import Floats
from gpface.kernel import Kernel

_VARIANCE_RATIOS = (1e-6, 1e3)
_SCALE_RATIOS = (1e-4, 1e4)
# On a log scale the evidence is flat around the paper's small v1 and v2, and a search stalls there.
# So they move as asinh(sqrt(v / knee)): like a logarithm above the knee, and a root below it.
_KNEE = 0.01
EPSILON_RANGE = (1e-4, 0.45)


class Hyperparameters:
    """Packs v1, v2, log l and, if it is learned, logit(2 epsilon).

    v0 stays fixed, because a step likelihood cannot see the overall scale of the kernel. l moves
    as a multiple of `usual.inverse_scales`: one for each feature with `ard`, and else one for all.
    """

    def __init__(
        self, x: Floats, usual: Kernel, epsilon: float, *, ard: bool, learn_epsilon: bool
    ) -> None:
        self._x, self._usual, self._epsilon = x, usual, epsilon
        self.learn_epsilon = learn_epsilon
        self._knee = _KNEE * usual.v0
        self._usual_distances = None if ard else usual.distances(x, x)
        self._multiples = x.shape[1] if ard else 1
        bounds = [np.arcsinh(np.sqrt(np.divide(_VARIANCE_RATIOS, _KNEE)))] * 2
        bounds += [np.log(_SCALE_RATIOS)] * self._multiples
        if learn_epsilon:
            bounds.append(logit(2 * np.array(EPSILON_RANGE)))
        self.bounds = np.array(bounds)

    def pack(self, kernel: Kernel, epsilon: float) -> Floats:
        vector = np.arcsinh(np.sqrt(np.array([kernel.v1, kernel.v2]) / self._knee))
        vector = np.append(vector, np.log(self._multiples_of(kernel)))
        if self.learn_epsilon:
            vector = np.append(vector, logit(2 * epsilon))
        return np.clip(vector, self.bounds[:, 0], self.bounds[:, 1])

    def unpack(self, vector: Floats) -> tuple[Kernel, float]:
        v1, v2 = (self._knee * np.sinh(vector[:2]) ** 2).tolist()
        scales = self._usual.inverse_scales * np.exp(vector[2 : 2 + self._multiples])
        epsilon = float(expit(vector[-1]) / 2) if self.learn_epsilon else self._epsilon
        return replace(self._usual, v1=v1, v2=v2, inverse_scales=scales), epsilon

    def covariance(self, kernel: Kernel) -> Floats:
        """Equation 13 without v2."""
        if self._usual_distances is None:
            covariance = kernel(self._x, self._x)
        else:
            covariance = kernel.from_distances(self._usual_distances, self._multiples_of(kernel)[0])
        np.fill_diagonal(covariance, kernel.v0 + kernel.v1)
        return covariance

    def gradient(self, kernel: Kernel, covariance: Floats, weights: Floats, by_v2: float) -> Floats:
        """1/2 tr(weights dC) by the packed v1, v2 and l, given it by v2. Overwrites `weights`."""
        v = np.array([kernel.v1, kernel.v2])
        by_variances = np.sqrt(v * (v + self._knee)) * [weights.sum(), 2 * by_v2]
        weights *= covariance - kernel.v1
        np.fill_diagonal(weights, 0)
        if self._usual_distances is not None:
            sums = self._multiples_of(kernel) * np.vdot(weights, self._usual_distances)
        else:
            # sum_ij weights_ij (x_im - x_jm)^2, expanded so that no n x n x d array is made.
            x = self._x - self._x.mean(0)
            sums = 2 * (weights.sum(0) @ x**2 - np.einsum("ij,ij->j", x, weights @ x))
            for column in kernel.discrete:
                sums[column] = weights[x[:, column, None] != x[:, column]].sum()
            sums *= kernel.inverse_scales
        return np.concatenate([by_variances, -sums / 4])

    def _multiples_of(self, kernel: Kernel) -> Floats:
        return (kernel.inverse_scales / self._usual.inverse_scales)[: self._multiples]
