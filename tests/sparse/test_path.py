import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from sklearn.exceptions import ConvergenceWarning
from sklearn.svm import LinearSVC

from gpface_training import sparse_path


def problem(seed, count, features, kind="normal", separable=False):
    rng = np.random.default_rng(seed)
    x = rng.normal(size=(count, features))
    if kind == "tied":
        x = np.sign(x.round())
    elif kind == "duplicates":
        x = x[rng.integers(0, count, count)][:, rng.integers(0, features, features)]
    elif kind == "constant":
        x[:, ::2] = 0.1
    elif kind == "unscaled":
        x = x * 10 ** rng.uniform(-2, 2, features) + 50
    t = (
        np.where(x[:, -1] > np.median(x[:, -1]), 1.0, -1.0)
        if separable
        else rng.choice([-1.0, 1], count)
    )
    if len(set(t)) == 1:
        t[0] *= -1
    return x, t, rng.choice([0, 0.5, 1, 2], features) if seed % 2 else np.ones(features)


def objective(x, t, weights, bias, theta, priors=1):
    return np.sum(np.maximum(1 - t * (x @ weights + bias), 0) ** 2) / 2 + theta * np.sum(
        abs(weights) / priors
    )


@settings(max_examples=300)
@given(
    st.integers(0, 10**6),
    st.integers(2, 30),
    st.integers(1, 40),
    st.sampled_from(["normal", "tied", "duplicates", "constant", "unscaled"]),
    st.booleans(),
)
def test_optimal_at_and_between_knots(seed, count, features, kind, separable):
    x, t, priors = problem(seed, count, features, kind, separable)
    path = sparse_path(x, t, priors)
    assert path.complete
    assert (np.diff(path.thetas) < 0).all()
    assert not path.weights[0].any()
    assert path.biases[0] == pytest.approx(t.mean())

    thetas = np.r_[path.thetas, 0.3 * path.thetas[1:] + 0.7 * path.thetas[:-1], 2 * path.thetas[0]]
    weights, biases = path.at(thetas)
    y = weights @ x.T + biases[:, None]
    residuals = np.where(t * y < 1, t - y, 0)
    pull, bound = residuals @ x * priors, thetas[:, None]
    tolerance = 1e-7 * max(1, path.thetas[0])
    assert_allclose(residuals.sum(1), 0, atol=1e-7)
    assert (abs(pull) <= bound + tolerance).all()
    assert_allclose(np.where(weights != 0, pull - bound * np.sign(weights), 0), 0, atol=tolerance)


@pytest.mark.parametrize("shape", [(40, 8), (15, 40)])
def test_matches_a_convex_solver(shape):
    cvxpy = pytest.importorskip("cvxpy")
    x, t, _ = problem(0, *shape)
    priors = np.linspace(0.5, 2, shape[1])
    path = sparse_path(x, t, priors)
    for theta in path.thetas[0] * np.array([0.9, 0.3, 0.02]):
        w, b = cvxpy.Variable(shape[1]), cvxpy.Variable()
        hinge = cvxpy.sum_squares(cvxpy.pos(1 - cvxpy.multiply(t, x @ w + b))) / 2
        best = cvxpy.Problem(cvxpy.Minimize(hinge + theta * cvxpy.norm1(w / priors))).solve(
            "CLARABEL"
        )
        assert objective(x, t, *path.at(theta), theta, priors) == pytest.approx(best, rel=1e-6)


def test_matches_liblinear():
    x, t, _ = problem(0, 60, 10)
    theta = 3.0
    solver = LinearSVC(
        penalty="l1", C=1 / (2 * theta), intercept_scaling=100, tol=1e-6, random_state=0
    )
    assert_allclose(sparse_path(x, t).at(theta)[0], solver.fit(x, t).coef_[0], atol=1e-3)


def test_a_larger_prior_enters_sooner():
    x = np.array([[1.0, 1], [-1, -1], [0.5, 0.5]])
    assert np.flatnonzero(sparse_path(x, [1, -1, 1], [1, 2]).weights[1]).tolist() == [1]


def test_an_early_stop_is_reported():
    x, t, _ = problem(0, 40, 20)
    with pytest.warns(ConvergenceWarning, match="stopped early"):
        path = sparse_path(x, t, max_knots=5)
    assert len(path.thetas) == 5 and not path.complete
    with pytest.raises(ValueError, match="ends at"):
        path.at(0)


@pytest.mark.parametrize(
    ("x", "t", "priors", "message"),
    [
        ([[0], [1]], [0, 1], None, "-1 and"),
        ([[0], [1]], [1, 1], None, "-1 and"),
        ([[0], [np.inf]], [-1, 1], None, "infinity"),
        ([[0], [1]], [-1, 1], [-1], "priors"),
        ([[0], [1]], [-1, 1], [1, 1], "priors"),
    ],
)
def test_bad_input_is_named(x, t, priors, message):
    with pytest.raises(ValueError, match=message):
        sparse_path(x, t, priors)


@pytest.mark.parametrize("seed", range(10))
def test_priors_over_many_orders_of_magnitude_still_reach_the_end(seed):
    x, t = problem(seed, 150, 100)[0], np.where(np.arange(150) < 9, 1.0, -1)
    path = sparse_path(x, t, np.arange(1.0, 101) ** -3)
    assert path.complete
    assert (t * (x @ path.weights[-1] + path.biases[-1])).min() > 1 - 1e-6


@pytest.mark.parametrize("seed", range(10))
def test_many_correlated_features_like_pixels(seed):
    rng = np.random.default_rng(seed)
    x = rng.normal(size=(70, 1500)).cumsum(1)
    x, t = (x - x.mean(0)) / x.std(0), rng.choice([-1.0, 1], 70)
    path = sparse_path(x, t)
    assert path.complete
    assert (t * (x @ path.weights[-1] + path.biases[-1])).min() > 1 - 1e-6
