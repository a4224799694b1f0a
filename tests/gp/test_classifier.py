import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils.estimator_checks import parametrize_with_checks

from gpface_training import EPClassifier
from tests.gp.problems import blobs


@parametrize_with_checks([EPClassifier()])
def test_scikit_learn_conventions(estimator, check):
    check(estimator)


def test_plain_and_accelerated_em_reach_the_same_evidence():
    x, y = blobs(40, flipped=0.1)
    start = {"v2": 0.1}
    fixed = EPClassifier(optimizer=None, **start).fit(x, y).log_evidence_
    fast = EPClassifier(**start).fit(x, y).log_evidence_
    slow = EPClassifier(optimizer="plain", max_iter=2000, tol=1e-4, **start).fit(x, y).log_evidence_
    assert fast > fixed + 0.2
    assert slow == pytest.approx(fast, abs=0.1)


def test_latent_noise_grows_from_the_papers_start_when_labels_are_noisy():
    assert EPClassifier().fit(*blobs(200, flipped=0.15)).kernel_.v2 > 0.05


def test_per_feature_scales_find_the_features_that_matter():
    scales = EPClassifier(ard=True).fit(*blobs(150, features=6)).kernel_.inverse_scales
    assert scales[0] > 5 * scales[2:].max()


def test_discrete_features_are_compared_only_for_equality():
    codes = np.random.default_rng(0).integers(0, 6, (60, 1))
    y = codes[:, 0] % 2
    fitted = EPClassifier(discrete_features=[0]).fit(codes, y)
    renamed = EPClassifier(discrete_features=[0]).fit(codes**3 - 50, y)
    assert fitted.score(codes, y) == 1
    assert fitted.log_evidence_ == pytest.approx(renamed.log_evidence_)


@pytest.mark.parametrize("optimizer", ["accelerated", "plain"])
def test_label_noise_is_learned(optimizer):
    rng = np.random.default_rng(0)
    x = rng.normal(size=(150, 2))
    x[:, 0] += 2 * np.sign(x[:, 0])
    y = (x[:, 0] > 0) ^ (np.arange(150) < 15)
    fitted = EPClassifier(learn_epsilon=True, epsilon=0.2, optimizer=optimizer, tol=1e-3).fit(x, y)
    assert fitted.epsilon_ == pytest.approx(0.1, abs=0.03)


def test_too_little_label_noise_for_the_data_still_converges():
    assert EPClassifier(epsilon=0.02).fit(*blobs(200, features=2, flipped=0.12)).converged_


def test_separable_data_are_classified_with_confidence():
    x = np.r_[np.linspace(-3, -1, 20), np.linspace(1, 3, 20)][:, None]
    fitted = EPClassifier().fit(x, x[:, 0] > 0)
    assert -5 < fitted.log_evidence_ < 0
    assert (fitted.predict_proba(x).max(1) > 0.9).all()


def test_duplicate_rows_with_opposite_labels_give_one_half():
    x, y = blobs(15)
    fitted = EPClassifier().fit(np.r_[x, x], np.r_[y, -y])
    assert_allclose(fitted.predict_proba(x), 0.5, atol=1e-3)


def test_a_lopsided_split_learns_its_base_rate():
    x = np.random.default_rng(0).normal(size=(200, 3))
    fitted = EPClassifier().fit(x, np.arange(200) < 20)
    assert fitted.predict_proba(blobs(100, seed=1)[0])[:, 1].mean() == pytest.approx(0.1, abs=0.04)


def test_far_from_the_data_it_is_unsure():
    fitted = EPClassifier().fit(*blobs())
    _, variance, probability = fitted.predict_latent(np.full((1, 3), 1e6))
    assert variance[0] == pytest.approx(fitted.kernel_.prior_variance, rel=0.05)
    assert probability[0] == pytest.approx(0.5, abs=0.05)


@pytest.mark.parametrize(
    ("options", "x", "y", "message"),
    [
        ({}, [[0], [1]], [1, 1], "only one class"),
        ({}, [[0], [np.nan]], [0, 1], "NaN"),
        ({}, [[0]], [1], "minimum of 2"),
        ({"epsilon": 0.5}, [[0], [1]], [0, 1], "epsilon"),
        ({"discrete_features": [1]}, [[0], [1]], [0, 1], "discrete_features"),
        ({"discrete_features": ["site"]}, [[0], [1]], [0, 1], "X has no column names"),
        ({"class_weight": {0: -1}}, [[0], [1]], [0, 1], "class_weight must be"),
        ({"class_weight": {0: 0}}, [[0], [1]], [0, 1], "only one class"),
        ({"class_weight": {0: 2}, "optimizer": "plain"}, [[0], [1]], [0, 1], "takes no"),
        ({"inverse_scale": -1}, [[0], [1]], [0, 1], "inverse_scale"),
        ({"max_exact": 10**6}, np.zeros((10**6, 1)), np.arange(10**6) % 2, "needs about"),
    ],
)
def test_bad_input_is_named(options, x, y, message):
    with pytest.raises(ValueError, match=message):
        EPClassifier(**options).fit(x, y)


@pytest.mark.parametrize("options", [{"max_sweeps": 1}, {"max_iter": 1}])
def test_failure_to_converge_is_reported(options):
    with pytest.warns(ConvergenceWarning):
        assert not EPClassifier(**options).fit(*blobs(80, flipped=0.1)).converged_


@given(st.integers(0, 10**6), st.integers(3, 30), st.floats(-4, 4), st.floats(-1e3, 1e3))
def test_units_row_order_and_class_names_do_not_matter(seed, count, log_unit, origin):
    x, y = blobs(count, seed=seed)
    moved, order = (x + origin) * 10**log_unit, np.random.default_rng(seed).permutation(count)
    one = EPClassifier(optimizer=None).fit(x, y)
    other = EPClassifier(optimizer=None).fit(moved[order], -y[order])
    assert other.log_evidence_ == pytest.approx(one.log_evidence_, abs=1e-5)
    assert_allclose(other.predict_proba(moved)[:, ::-1], one.predict_proba(x), atol=1e-4)


@given(st.integers(0, 10**6), st.integers(2, 40), st.booleans())
def test_learning_never_lowers_the_evidence(seed, count, ard):
    x, y = blobs(count, seed=seed)
    before = EPClassifier(ard=ard, optimizer=None).fit(x, y).log_evidence_
    assert before - 1e-3 <= EPClassifier(ard=ard).fit(x, y).log_evidence_ < 0
