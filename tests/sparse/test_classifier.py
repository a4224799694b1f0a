import numpy as np
import pytest
from sklearn.datasets import load_wine, make_circles
from sklearn.utils.estimator_checks import parametrize_with_checks

from gpface_training import SparsePathClassifier
from gpface_training.sparse.served import fit_sparse

WINE = load_wine(return_X_y=True)


@parametrize_with_checks(
    [SparsePathClassifier(), SparsePathClassifier(theta="highest", power=0.25)]
)
def test_scikit_learn_conventions(estimator, check):
    check(estimator)


def test_the_two_rules_bracket_the_faultless_knots():
    x, y = WINE[0], WINE[1] == 0
    highest, lowest = (SparsePathClassifier(theta=rule).fit(x, y) for rule in ("highest", "lowest"))
    assert highest.score(x, y) == lowest.score(x, y) == 1
    assert highest.thetas_[0] > lowest.thetas_[0]
    knots = highest.paths_[0].thetas
    knot_before = knots[knots > highest.thetas_[0]].min()
    assert SparsePathClassifier(theta=knot_before).fit(x, y).score(x, y) < 1


def test_one_against_the_rest():
    x, y = WINE
    fitted = SparsePathClassifier(theta="cv").fit(x[::2], y[::2])
    assert fitted.coef_.shape == (3, 13)
    assert fitted.score(x[1::2], y[1::2]) > 0.93


def test_cross_validation_leaves_out_noise():
    rng = np.random.default_rng(0)
    x = rng.normal(size=(120, 60))
    y = x[:, 0] + 0.6 * rng.normal(size=120) > 0
    by_cv, lowest = (
        SparsePathClassifier(theta=rule).fit(x, y).coef_[0] for rule in ("cv", "lowest")
    )
    assert by_cv[0] > 0
    assert np.count_nonzero(by_cv) < np.count_nonzero(lowest) / 2


@pytest.mark.parametrize(("prior", "first"), [("pca", 0), ("lda", 1), ([1, 1, 1e4], 2)])
def test_priors_decide_what_enters_first(prior, first):
    y = np.arange(200) % 2
    x = (np.random.default_rng(0).normal(size=(200, 3)) + np.outer(y, [1, 2, 1])) * [30, 1, 1]
    path = SparsePathClassifier(prior=prior, power=1).fit(x, y).paths_[0]
    assert np.flatnonzero(path.weights[1]).tolist() == [first]


def test_kernel_columns_solve_what_no_line_can():
    x, y = make_circles(160, noise=0.08, factor=0.5, random_state=0)
    curved = SparsePathClassifier(kernel="rbf", theta="highest").fit(x[:80], y[:80])
    assert curved.score(x[80:], y[80:]) > 0.95 > 0.7 > SparsePathClassifier().fit(x, y).score(x, y)
    assert np.count_nonzero(curved.coef_) < 20


def test_served_probabilities_are_calibrated():
    rng = np.random.default_rng(0)
    x = rng.normal(size=(6500, 5))
    t = np.sign(2 * x[:, 0] + rng.logistic(size=6500))
    classifier, _ = fit_sparse(lambda _: x[:1500], (t[:1500] > 0) * 1, np.arange(1500), ("a", "b"))
    prediction = classifier.predict(x[1500:])
    right = prediction.labels == np.where(t[1500:] > 0, "b", "a")
    assert prediction.variance is None
    assert prediction.label_probability.mean() == pytest.approx(right.mean(), abs=0.03)
