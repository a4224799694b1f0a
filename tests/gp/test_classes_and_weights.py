"""Several classes, weights, and categories."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy.special import softmax
from sklearn.metrics import recall_score

from gpface_training import EPClassifier
from tests.gp.problems import blobs

NAMES = np.array(["adult", "child", "elder", "infant"])


def clouds(count, shares, seed=0):
    """Overlapping normal classes, with each row's true probabilities."""
    rng = np.random.default_rng(seed)
    centres = np.array([[0, 0], [1.5, 0], [0, 2], [-2, -1]])[: len(shares)]
    labels = rng.choice(len(shares), count, p=shares)
    x = centres[labels] + rng.normal(size=(count, 2))
    return x, labels, softmax(np.log(shares) - ((x[:, None] - centres) ** 2).sum(2) / 2, axis=1)


def test_several_classes_get_nearly_their_true_probabilities():
    shares = [0.4, 0.3, 0.2, 0.1]
    (x, labels, _), (queries, truth, wanted) = clouds(300, shares), clouds(3000, shares, seed=1)
    fitted = EPClassifier().fit(x, NAMES[labels])
    found, right = fitted.predict_proba(queries), fitted.predict(queries) == NAMES[truth]
    assert_allclose(found.sum(1), 1)
    assert np.abs(found - wanted).mean() < 0.045
    assert found.max(1).mean() == pytest.approx(right.mean(), abs=0.04)
    assert fitted.loo_error_ == pytest.approx(1 - right.mean(), abs=0.06)


def test_the_processes_and_the_sharpness_are_the_whole_model():
    x, labels, _ = clouds(60, [0.4, 0.3, 0.3])
    fitted = EPClassifier().fit(x, labels)
    each = np.column_stack([one.predict(x).positive_probability for one in fitted.processes_])
    each **= fitted.sharpness_
    assert_allclose(fitted.predict_proba(x), each / each.sum(1, keepdims=True))
    assert not hasattr(fitted, "process_")


@settings(max_examples=10)
@given(st.integers(0, 10**6), st.integers(3, 20))
def test_even_one_row_a_class_gives_probabilities_that_agree_with_the_labels(seed, count):
    x = np.random.default_rng(seed).normal(size=(count + 10, 2))
    fitted = EPClassifier().fit(x[:count], NAMES[np.arange(count) % 4])
    probabilities = fitted.predict_proba(x)
    assert_allclose(probabilities.sum(1), 1)
    assert list(fitted.predict(x)) == list(fitted.classes_[probabilities.argmax(1)])


def test_balanced_weights_find_the_rare_class():
    (x, y, _), (queries, truth, _) = clouds(300, [0.9, 0.1]), clouds(3000, [0.9, 0.1], seed=1)
    plain, balanced = (
        recall_score(truth, EPClassifier(class_weight=one).fit(x, y).predict(queries), average=None)
        for one in (None, "balanced")
    )
    assert plain[1] < 0.4 and balanced.min() > 0.65


def test_class_weight_is_a_factor_on_sample_weight():
    x, y = blobs(50)
    weights = np.resize([0.5, 1, 2], 50)
    by_class = EPClassifier(class_weight={1: 3}).fit(x, y, weights)
    by_row = EPClassifier().fit(x, y, weights * np.where(y > 0, 3, 1))
    assert_allclose(by_class.predict_proba(x), by_row.predict_proba(x))


def test_the_unit_of_large_weights_does_not_matter():
    x, y = blobs(60, flipped=0.1)
    weights = np.resize([10, 20, 50], 60)
    tens, millions = (EPClassifier().fit(x, y, weights * unit) for unit in (1, 1e5))
    assert_allclose(millions.predict_proba(x), tens.predict_proba(x), atol=1e-6)


def test_a_row_of_almost_no_weight_is_almost_absent():
    x, y = blobs(90)
    wrong = np.arange(90) >= 60
    weighted = EPClassifier().fit(x, np.where(wrong, -y, y), np.where(wrong, 1e-6, 1))
    absent = EPClassifier().fit(x[~wrong], y[~wrong])
    assert_allclose(weighted.predict_proba(x), absent.predict_proba(x), atol=0.02)


def test_many_draws_of_few_inputs_give_their_frequencies():
    rng = np.random.default_rng(0)
    codes = rng.integers(0, 6, (20_000, 1))
    y = rng.random(20_000) < (codes[:, 0] + 1) / 8
    fitted = EPClassifier(discrete_features=[0]).fit(codes, y)
    frequencies = [y[codes[:, 0] == code].mean() for code in range(6)]
    assert_allclose(fitted.predict_proba(np.arange(6)[:, None])[:, 1], frequencies, atol=5e-3)


def sites():
    rng = np.random.default_rng(0)
    codes, sizes = rng.integers(0, 4, 60), rng.normal(size=60)
    return np.array(["Bern", "Chur", "Zürich", None])[codes], codes, sizes, codes % 2 + sizes > 0.5


@pytest.mark.parametrize("discrete", [[0], [True, False]])
def test_text_categories_give_what_their_codes_give(discrete):
    names, codes, sizes, y = sites()
    rows = [list(row) for row in zip(names, sizes, strict=True)]
    by_text = EPClassifier(discrete_features=discrete).fit(rows, y)
    by_code = EPClassifier(discrete_features=[0]).fit(np.c_[codes, sizes], y)
    wanted = by_code.predict_proba([[2, 0.1], [3, 0.1], [99, 0.1]])
    found = by_text.predict_proba([["Zürich", 0.1], [None, 0.1], ["new", 0.1]])
    assert_allclose(found, wanted, atol=1e-3)
    assert wanted[0, 1] < 0.3 and wanted[1, 1] > 0.7


@pytest.mark.parametrize("kind", ["object", "category", "string"])
def test_discrete_columns_can_be_named(kind):
    pandas = pytest.importorskip("pandas")
    names, codes, sizes, y = sites()
    frame = pandas.DataFrame({"size": sizes, "site": pandas.Series(names, dtype=kind)})
    named = EPClassifier(discrete_features=["site"]).fit(frame, y)
    coded = EPClassifier(discrete_features=[1]).fit(x := np.c_[sizes, codes], y)
    assert_allclose(named.predict_proba(frame), coded.predict_proba(x), atol=1e-3)
    with pytest.raises(ValueError, match=r"'town'.*one of size, site"):
        EPClassifier(discrete_features=["town"]).fit(frame, y)
