"""Support vector machines tuned on the paper's two-level grids (footnotes 5 to 7)."""

from dataclasses import dataclass

import numpy as np
from sklearn import config_context
from sklearn.svm import SVC

from gpface.arrays import Array, Floats
from gpface.kernel import Kernel
from gpface_training.data.folds import folds_of

_LOG_C = np.arange(0, 3.1, 0.5)
_LOG_L = np.arange(-3, 0.1, 0.5)
_FINE = np.linspace(-0.4, 0.4, 9)
_FOLDS = 5


@dataclass(frozen=True)
class TunedSvm:
    kernel: Kernel
    inputs: Floats
    machine: SVC

    def predict(self, x: Floats) -> Array:
        return self.machine.predict(self.kernel(x, self.inputs))


def tune_svm(x: Floats, t: Floats, people: Array, kernel: Kernel | None = None) -> TunedSvm:
    """Chooses C; without a `kernel`, also the length scale of a plain Gaussian one."""
    folds = folds_of(t, people, _FOLDS)

    def errors(gram: Floats, log_cs: Floats) -> Array:
        wrong = np.zeros(len(log_cs))
        for train, test in folds:
            inner, outer = gram[np.ix_(train, train)], gram[np.ix_(test, train)]
            wrong += [
                (_machine(inner, t[train], log_c).predict(outer) != t[test]).sum()
                for log_c in log_cs
            ]
        return wrong

    def best(log_ls: Floats, log_cs: Floats) -> tuple[float, float]:
        kernels = [kernel] if kernel else map(_gaussian, log_ls)
        table = np.array([errors(one(x, x), log_cs) for one in kernels])
        row, column = np.unravel_index(table.argmin(), table.shape)
        return log_ls[row], log_cs[column]

    # Checking the same input thousands of times would take longer than the fits.
    with config_context(assume_finite=True, skip_parameter_validation=True):
        log_l, log_c = best(_LOG_L, _LOG_C)
        log_l, log_c = best(log_l + _FINE, log_c + _FINE)
    chosen = kernel or _gaussian(log_l)
    return TunedSvm(chosen, x, _machine(chosen(x, x), t, log_c))


def _gaussian(log_l: float) -> Kernel:
    return Kernel(v0=1, v1=0, v2=0, inverse_scales=np.array([10**log_l]))


def _machine(gram: Floats, t: Floats, log_c: float) -> SVC:
    return SVC(C=10**log_c, kernel="precomputed").fit(gram, t)
