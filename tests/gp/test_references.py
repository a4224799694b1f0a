"""The fast EP against independent statements of the same model."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy.stats import multivariate_normal, norm

from gpface.kernel import Kernel
from gpface_training import EPClassifier
from gpface_training.gp.evidence import Evidence
from gpface_training.gp.exact import ExactPosterior
from gpface_training.gp.hyperparameters import Hyperparameters
from gpface_training.gp.neighbours import held_out_log_probability, neighbourhoods
from gpface_training.gp.rows import Rows
from gpface_training.gp.signed_cholesky import SignedCholesky
from gpface_training.gp.sites import Likelihood, Sites
from tests.gp.problems import blobs, plain_covariance, plain_kernel

UNEVEN = [0.3, 0.05, 1.0]


def site_by_site(c, y, epsilon, sweeps=60):
    """Section IV.A of the paper, with its misprints corrected."""
    count = len(y)
    v, m = np.full(count, np.inf), np.zeros(count)
    h, lam, alpha, log_s = np.zeros(count), c.diagonal().copy(), np.zeros(count), np.zeros(count)
    for _ in range(sweeps):
        for i in range(count):
            cavity = h[i] + lam[i] / v[i] * (h[i] - m[i])
            z = y[i] * cavity / np.sqrt(lam[i])
            normaliser = epsilon + (1 - 2 * epsilon) * norm.cdf(z)
            alpha[i] = (1 - 2 * epsilon) * norm.pdf(z) / normaliser / np.sqrt(lam[i])
            mean = cavity + lam[i] * y[i] * alpha[i]
            v[i] = lam[i] * (1 / (y[i] * alpha[i] * mean) - 1)
            m[i] = mean + v[i] * y[i] * alpha[i]
            log_s[i] = np.log(normaliser * np.sqrt(1 + lam[i] / v[i]))
            log_s[i] += lam[i] * y[i] * alpha[i] / (2 * mean)
            a = np.linalg.inv(np.linalg.inv(c) + np.diag(1 / v))
            h, lam = a @ (m / v), 1 / (1 / a.diagonal() - 1 / v)
    b = (m / v) @ a @ (m / v) - np.sum(m**2 / v)
    log_evidence = -np.linalg.slogdet(np.eye(count) + c / v)[1] / 2 + b / 2 + log_s.sum()
    return alpha, v, log_evidence


@pytest.mark.parametrize("epsilon", [0.0, 0.05])
def test_matches_the_papers_loop(epsilon):
    x, y = blobs(30, flipped=0.15, seed=3)
    fitted = EPClassifier(optimizer=None, epsilon=epsilon, v1=0.1, v2=0.05).fit(x, y)
    c = plain_covariance(x, fitted.kernel_)
    alpha, v, log_evidence = site_by_site(c, y, epsilon)
    assert (v < 0).any() == (epsilon > 0), "label noise should exercise negative precisions"
    assert_allclose(fitted.process_.alpha, alpha, atol=2e-3)
    assert fitted.log_evidence_ == pytest.approx(log_evidence, abs=1e-5)

    queries = blobs(10, seed=9)[0]
    k = plain_kernel(queries, x, fitted.kernel_)
    score = k @ (alpha * y)
    variance = c[0, 0] - np.einsum("ij,ji->i", k, np.linalg.solve(c + np.diag(v), k.T))
    probability = epsilon + (1 - 2 * epsilon) * norm.cdf(score / np.sqrt(variance))
    assert_allclose(fitted.predict_latent(queries), [score, variance, probability], atol=5e-4)


@pytest.mark.parametrize("count", [60, 260])
def test_matches_gpy(count):
    gpy = pytest.importorskip("GPy")
    x, y = blobs(count)
    v1, v2, scale = 0.2, 0.1, 0.4
    ours = EPClassifier(optimizer=None, v1=v1, v2=v2, inverse_scale=scale).fit(x, y)
    np.random.seed(0)
    theirs = gpy.core.GP(
        x,
        (y[:, None] > 0) * 1.0,
        gpy.kern.RBF(3, 1 / v2, scale**-0.5) + gpy.kern.Bias(3, v1 / v2),
        gpy.likelihoods.Bernoulli(),
        inference_method=gpy.inference.latent_function_inference.EP(epsilon=1e-10),
    )
    queries = blobs(10, seed=9)[0]
    assert ours.log_evidence_ == pytest.approx(theirs.log_likelihood(), abs=1e-4)
    assert_allclose(ours.predict_proba(queries)[:, 1], theirs.predict(queries)[0][:, 0], atol=2e-4)


@pytest.mark.parametrize("y", [[1, -1], [1, -1, 1], [-1, -1, 1]])
def test_evidence_is_close_to_the_exact_orthant_probability(y):
    x = np.array([[0.0], [1.5], [2.5]])[: len(y)]
    fitted = EPClassifier(optimizer=None, v2=0.3, inverse_scale=1).fit(x, y)
    signed = plain_covariance(x, fitted.kernel_) * np.outer(y, y)
    exact = multivariate_normal(cov=signed, seed=0).cdf(np.zeros(len(y)))
    assert fitted.log_evidence_ == pytest.approx(np.log(exact), abs=3e-3)


def test_independent_points_are_exact():
    fitted = EPClassifier(optimizer=None, v1=0, inverse_scale=1).fit([[0], [100]], [1, -1])
    assert fitted.log_evidence_ == pytest.approx(np.log(1 / 4))
    # The mean and variance of half a normal distribution, seen through the kernel.
    score, variance, _ = fitted.predict_latent([[0]])
    assert score[0] == pytest.approx(np.sqrt(2 / np.pi / 1.001), abs=1e-3)
    assert variance[0] == pytest.approx(1.001 - 2 / np.pi / 1.001, abs=1e-3)


@pytest.mark.parametrize(
    ("scales", "ard"),
    [([0.01], False), ([0.5], False), ([20.0], False), (UNEVEN, False), (UNEVEN, True)],
)
@pytest.mark.parametrize("discrete", [(), (2,)])
@pytest.mark.parametrize(("epsilon", "weighted_classes"), [(0, False), (0.05, False), (0, True)])
def test_gradient_matches_finite_differences(scales, ard, discrete, epsilon, weighted_classes):
    x, y = blobs(25, flipped=0.1)
    x[:, 2] = x[:, 2].round()
    kernel = Kernel(1.5, 0.2, 0.1, np.array(scales), discrete)
    space = Hyperparameters(x, kernel, epsilon, ard=ard, learn_epsilon=epsilon > 0)
    assert_allclose(space.covariance(kernel), plain_kernel(x, x, kernel), atol=1e-12)
    labels, weights = (y > 0) * 1, np.ones(25)
    if weighted_classes:
        labels[x[:, 1] > 0.5], weights[::3] = 2, 2.5
    evidence = Evidence(space, Rows(x, labels, weights), max_sweeps=500, tolerance=1e-6)
    at = space.pack(kernel, epsilon)
    differences = [
        (evidence.with_gradient(at + step)[0] - evidence.with_gradient(at - step)[0]) / 2e-4
        for step in 1e-4 * np.eye(len(at))
    ]
    assert_allclose(evidence.with_gradient(at)[1], differences, atol=2e-4)


def test_a_weight_is_that_many_points_in_the_papers_loop():
    x, y = blobs(15, flipped=0.15)
    repeats = np.resize([1, 4, 0, 2], 15)
    fitted = EPClassifier(optimizer=None, v2=0.1, inverse_scale=0.3).fit(x, y, repeats)
    x, y, queries = x.repeat(repeats, 0), y.repeat(repeats), blobs(10, seed=9)[0]
    alpha, _, log_evidence = site_by_site(plain_covariance(x, fitted.kernel_), y, 0)
    assert fitted.log_evidence_ == pytest.approx(log_evidence, abs=1e-5)
    score = plain_kernel(queries, x, fitted.kernel_) @ (alpha * y)
    assert_allclose(fitted.predict_latent(queries).score, score, atol=5e-4)


def test_reusing_a_factor_leaves_the_fixed_point_where_it_was(monkeypatch):
    x, y = blobs(40, flipped=0.1)
    monkeypatch.setattr("gpface_training.gp.exact._WORTH_REUSING", 0)
    fitted = EPClassifier(optimizer=None, v2=0.05).fit(x, y)
    alpha, _, _ = site_by_site(plain_covariance(x, fitted.kernel_), y, 0, sweeps=20)
    assert_allclose(fitted.process_.alpha, alpha, atol=2e-3)


@given(st.integers(0, 10**6), st.integers(1, 12), st.floats(0, 1))
def test_the_signed_factor_inverts_what_numpy_does(seed, count, negative_share):
    rng = np.random.default_rng(seed)
    signs = np.where(rng.random(count) < negative_share, -1.0, 1.0)
    signs[rng.integers(count)] = 1
    noise = rng.uniform(-1, 1, (count, count))
    b = noise + noise.T + np.diag(3 * count * signs)
    factor, inverse = SignedCholesky(b - np.diag(signs), signs), np.linalg.inv(b)
    w = factor.inverse_factor()
    for found in (factor.inverse(), w.T * factor.signs @ w):
        assert_allclose(found, inverse, atol=1e-12)
    assert_allclose(factor.inverse_diagonal(), inverse.diagonal())
    assert_allclose(factor.solve(noise[0]), inverse @ noise[0], atol=1e-12)
    assert factor.log_abs_determinant == pytest.approx(np.linalg.slogdet(b)[1])
    with pytest.raises(np.linalg.LinAlgError):
        SignedCholesky(-b - np.diag(signs), signs)


def test_holding_out_a_neighbourhood_is_regression_on_the_other_sites():
    x, y = blobs(20)
    kernel, rng = Kernel(1, 0.1, 0.2, np.array([0.5])), np.random.default_rng(0)
    c, means, variances = plain_kernel(x, x, kernel), y * rng.random(20), rng.uniform(0.1, 9, 20)
    groups, wanted = neighbourhoods(x, kernel), 0
    for row, group in enumerate(groups):
        assert list(group) == list(np.argsort(-c[row])[:3])
        rest = np.setdiff1d(np.arange(20), group)
        gain = np.linalg.solve((c + np.diag(variances))[np.ix_(rest, rest)], c[row, rest])
        variance = kernel.prior_variance - gain @ c[row, rest]
        wanted += norm.logcdf(y[row] * (gain @ means[rest]) / np.sqrt(variance))
    sites = Sites(1 / variances, means / variances)
    posterior = ExactPosterior(c, Likelihood(y, 0, kernel.v2), sites)
    assert held_out_log_probability(posterior, groups) == pytest.approx(wanted)
