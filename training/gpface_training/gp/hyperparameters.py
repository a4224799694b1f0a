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

    v0 stays fixed, because a step likelihood cannot see the overall scale of the kernel.
    """

    def __init__(self, x: Floats, kernel: Kernel, epsilon: float, learn_epsilon: bool) -> None:
        self._x, self._kernel, self._epsilon = x, kernel, epsilon
        self.learn_epsilon = learn_epsilon
        self._knee = _KNEE * kernel.v0
        shared = len(kernel.inverse_scales) == 1
        unit = replace(kernel, inverse_scales=np.ones(1))
        self._unit_distances = unit.distances(x, x) if shared else None

        usual = default_inverse_scales(x, kernel.discrete, per_feature=not shared)
        bounds = [np.arcsinh(np.sqrt(np.divide(_VARIANCE_RATIOS, _KNEE)))] * 2
        bounds += list(np.log(np.outer(usual, _SCALE_RATIOS)))
        if learn_epsilon:
            bounds.append(logit(2 * np.array(EPSILON_RANGE)))
        self.bounds = np.array(bounds)

    def pack(self, kernel: Kernel, epsilon: float) -> Floats:
        vector = np.arcsinh(np.sqrt(np.array([kernel.v1, kernel.v2]) / self._knee))
        vector = np.append(vector, np.log(kernel.inverse_scales))
        if self.learn_epsilon:
            vector = np.append(vector, logit(2 * epsilon))
        return np.clip(vector, self.bounds[:, 0], self.bounds[:, 1])

    def unpack(self, vector: Floats) -> tuple[Kernel, float]:
        v1, v2 = (self._knee * np.sinh(vector[:2]) ** 2).tolist()
        scales = np.exp(vector[2 : 2 + len(self._kernel.inverse_scales)])
        epsilon = float(expit(vector[-1]) / 2) if self.learn_epsilon else self._epsilon
        return replace(self._kernel, v1=v1, v2=v2, inverse_scales=scales), epsilon

    def covariance(self, kernel: Kernel) -> Floats:
        if self._unit_distances is None:
            covariance = kernel(self._x, self._x)
        else:
            covariance = kernel.from_distances(self._unit_distances, kernel.inverse_scales[0])
        np.fill_diagonal(covariance, kernel.prior_variance)
        return covariance

    def gradient(self, kernel: Kernel, covariance: Floats, weights: Floats) -> Floats:
        """1/2 tr(weights dC) by the packed v1, v2 and l. Overwrites `weights`."""
        v = np.array([kernel.v1, kernel.v2])
        by_variances = np.sqrt(v * (v + self._knee)) * [weights.sum(), np.trace(weights)]
        weights *= covariance - kernel.v1
        np.fill_diagonal(weights, 0)
        if self._unit_distances is not None:
            sums = np.atleast_1d(np.vdot(weights, self._unit_distances))
        else:
            # sum_ij weights_ij (x_im - x_jm)^2, expanded so that no n x n x d array is made.
            x = self._x - self._x.mean(0)
            sums = 2 * (weights.sum(0) @ x**2 - np.einsum("ij,ij->j", x, weights @ x))
            for column in kernel.discrete:
                sums[column] = weights[x[:, column, None] != x[:, column]].sum()
        return np.concatenate([by_variances, -kernel.inverse_scales * sums / 4])


def default_inverse_scales(x: Floats, discrete: tuple[int, ...], *, per_feature: bool) -> Floats:
    """The paper's l = 1 / (2 d), carried over to features whose variance is not 1."""
    variances = x.var(0)
    variances[list(discrete)] = 1
    if not per_feature:
        variances = variances.mean(keepdims=True)
    return 1 / (2 * x.shape[1] * np.where(variances > 1e-100, variances, 1))
