"""The whole path beside LinearSVC solved at its knots, and a knot beside one of `lars_path`."""

import warnings
from functools import partial

import numpy as np
from sklearn.linear_model import lars_path
from sklearn.svm import LinearSVC
from threadpoolctl import threadpool_limits

from benchmarks.timing import median_seconds, print_markdown, timed
from gpface.arrays import Floats
from gpface_training import sparse_path

# LinearSVC is timed on this many evenly spaced knots, and the total is scaled up from them.
_SAMPLED_KNOTS = 12
_SAME_OBJECTIVE = 1e-3


def _objective(x: Floats, t: Floats, theta: float, weights: Floats, bias: Floats) -> float:
    return float(
        np.sum(np.maximum(1 - t * (x @ weights + bias), 0) ** 2) / 2 + theta * abs(weights).sum()
    )


def _liblinear_seconds(x: Floats, t: Floats, theta: float, best: float) -> float:
    """At the loosest tolerance that reaches our objective, or the tightest if none does."""
    for tol in (1e-1, 1e-2, 1e-3, 1e-4):
        solver = LinearSVC(
            penalty="l1", C=1 / (2 * theta), tol=tol, intercept_scaling=100, max_iter=300
        )
        taken, _ = timed(partial(solver.fit, x, t))
        if _objective(x, t, theta, solver.coef_[0], solver.intercept_) <= best * (
            1 + _SAME_OBJECTIVE
        ):
            break
    return taken


def _row(count: int, features: int) -> list[str]:
    rng = np.random.default_rng(1)
    x = rng.normal(size=(count, features))
    t = np.sign(x[:, :20].sum(1) + 2 * rng.normal(size=count))
    path, ours = sparse_path(x, t), median_seconds(partial(sparse_path, x, t))
    lars = partial(lars_path, x, t, method="lasso", max_iter=10**5)
    lars_knot, knots = median_seconds(lars) / len(lars()[0]), len(path.thetas)
    sampled = path.thetas[np.linspace(0, knots - 2, _SAMPLED_KNOTS).astype(int)]
    each = [
        _liblinear_seconds(x, t, theta, _objective(x, t, theta, *path.at(theta)))
        for theta in sampled
    ]
    theirs = knots * np.mean(each)
    return [
        f"{count:,} x {features}",
        f"{knots:,}",
        f"{ours:.3f} s",
        f"{theirs / ours:.0f}x",
        f"{ours / knots / lars_knot:.2f}x",
    ]


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    threadpool_limits(1)
    header = ["Size", "Knots", "Whole path", "LinearSVC takes", "A knot against lars_path's"]
    print_markdown(header, [_row(153, 518), _row(2000, 500)])
