"""Processor time to train beside scikit-learn and GPy, hyperparameters included, on one thread.

The data are scikit-learn's handwritten digits, odd against even, with shifted copies for size.
"""

import argparse
import time
import warnings
from collections.abc import Callable
from functools import partial

import numpy as np
from sklearn.datasets import load_digits
from sklearn.gaussian_process import GaussianProcessClassifier, kernels
from sklearn.metrics import log_loss
from threadpoolctl import threadpool_limits

from benchmarks.timing import median_seconds, print_markdown
from gpface.arrays import Array, Floats
from gpface.kernel import Kernel
from gpface_training import EPClassifier
from gpface_training.gp.evidence import Evidence
from gpface_training.gp.hyperparameters import Hyperparameters
from gpface_training.gp.rows import Rows

# The log evidence, and a function from inputs to the probability of class 1.
Fitted = tuple[float, Callable[[Floats], Floats]]

_TEST = 297
# Above this, GPy needs over ten minutes.
_MOST_FOR_GPY = 1500


def digits() -> tuple[Floats, Array]:
    """The first `_TEST` rows are for testing, and have no copies."""
    images, labels = load_digits(return_X_y=True)
    order = np.random.default_rng(0).permutation(len(labels))
    images, labels = images[order].reshape(-1, 8, 8) / 16, labels[order] % 2
    copies = [np.roll(images[_TEST:], shift, axis=2) for shift in (-1, 1)]
    return np.concatenate([images, *copies]).reshape(-1, 64), np.r_[
        labels, labels[_TEST:], labels[_TEST:]
    ]


def ours(x: Floats, y: Array) -> Fitted:
    fitted = EPClassifier(max_exact=len(x)).fit(x, y)
    return fitted.log_evidence_, lambda queries: fitted.predict_proba(queries)[:, 1]


def scikit_learn(x: Floats, y: Array) -> Fitted:
    fitted = GaussianProcessClassifier(1.0 * kernels.RBF(_start_scale(x))).fit(x, y)
    return fitted.log_marginal_likelihood_value_, lambda queries: fitted.predict_proba(queries)[
        :, 1
    ]


def gpy(x: Floats, y: Array) -> Fitted:
    import GPy

    np.random.seed(0)
    kernel = GPy.kern.RBF(x.shape[1], lengthscale=_start_scale(x)) + GPy.kern.Bias(x.shape[1])
    model = GPy.models.GPClassification(x, y[:, None], kernel=kernel)
    for _ in range(3):
        model.optimize()
    return float(model.log_likelihood()), lambda queries: model.predict(queries)[0][:, 0]


def _start_scale(x: Floats) -> float:
    """Where ours starts, so that no one has a better guess."""
    return float(np.sqrt(2 * x.var(0).sum()))


def against_others(sizes: list[int], most_for_gpy: int) -> None:
    x, y = digits()
    for fit in (ours, scikit_learn):  # so that no one pays for a first call
        fit(x[-50:], y[-50:])
    rows = []
    for size in sizes:
        row, train, own_time = [f"{size:,}"], slice(_TEST, _TEST + size), 0.0
        for fit in (ours, scikit_learn, gpy):
            if fit is gpy and size > most_for_gpy:
                row.append("skipped")
                continue
            started = time.process_time()
            evidence, predict = fit(x[train], y[train])
            taken = time.process_time() - started
            own_time = own_time or taken
            loss = log_loss(y[:_TEST], predict(x[:_TEST]))
            row.append(f"{taken:.2f} s ({taken / own_time:.1f}x), {evidence:.1f}, {loss:.3f}")
        rows.append(row)
    print_markdown(
        ["Points", "gpface: time, log evidence, test log loss", "scikit-learn", "GPy"], rows
    )


def per_feature_step() -> None:
    x = np.random.default_rng(0).normal(size=(1000, 320))
    rows = Rows(x, (x[:, :5].sum(1) > 0).astype(int), np.ones(len(x)))

    def step(count: int) -> float:
        kernel = Kernel(1, 1e-4, 1e-3, np.full(count, 1 / 640))
        space = Hyperparameters(x, kernel, 0, ard=count > 1, learn_epsilon=False)
        # The sites carry over, so this is the cheapest step, where the kernel's share is largest.
        return median_seconds(
            partial(Evidence(space, rows, 200).with_gradient, space.pack(kernel, 0))
        )

    print(
        f"A step with 320 length scales costs {step(320) / step(1):.2f}x one with a shared scale."
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sizes", type=int, nargs="*", default=[100, 500, 1500, 4000])
    parser.add_argument("--no-gpy", action="store_true", help="skip GPy, which takes minutes")
    arguments = parser.parse_args()
    warnings.simplefilter("ignore")
    threadpool_limits(1)
    against_others(arguments.sizes, 0 if arguments.no_gpy else _MOST_FOR_GPY)
    per_feature_step()
