"""Shares, on simulated faces whose exact probabilities are known."""

from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import minimize
from scipy.special import softmax
from scipy.stats import binomtest

import gpface
from gpface.shares import ShareTally
from tests.pictures import couple


def trained_on(*prior):
    return SimpleNamespace(classes=tuple("abcdefgh"[: len(prior)]), prior=prior)


def audience(counts, model, rng, distance=2.0, sharpness=1.0):
    """Each class is a unit Gaussian, `distance` along an axis of its own."""
    means = np.repeat(distance * np.eye(len(counts)), counts, axis=0)
    evidence = sharpness * distance * rng.normal(means)
    rows = softmax(evidence + np.log(model.prior), axis=1)
    return [dict(zip(model.classes, row, strict=True)) for row in rows.tolist()]


@pytest.mark.parametrize(
    ("prior", "counts"),
    [((0.5, 0.5), (400, 1600)), ((0.9, 0.1), (400, 1600)), ((0.6, 0.2, 0.2), (200, 600, 1200))],
)
def test_the_estimate_is_the_likeliest_whatever_the_training_prior(prior, counts):
    model = trained_on(*prior)
    faces = audience(counts, model, np.random.default_rng(0))
    found = [share.estimate for share in gpface.estimate_shares(faces, model).values()]
    likelihoods = np.array([[*face.values()] for face in faces]) / prior
    best = minimize(lambda x: -np.log(likelihoods @ softmax(x)).sum(), np.zeros(len(prior)))
    assert found == pytest.approx(softmax(best.x), abs=0.002)
    assert found == pytest.approx(np.array(counts) / 2000, abs=0.02)


@pytest.mark.parametrize(
    ("size", "truth", "sharpness"),
    [
        (10, (0.2, 0.8), 1),
        (200, (0, 1), 1),
        (200, (0.1, 0.9), 0.8),
        (200, (0.1, 0.9), 1.3),
        (200, (0.1, 0.2, 0.3, 0.4), 1),
    ],
)
def test_the_interval_covers_the_truth_though_calibration_is_off(size, truth, sharpness):
    model, rng = trained_on(*[1 / len(truth)] * len(truth)), np.random.default_rng(0)
    draws = (audience(rng.multinomial(size, truth), model, rng, 2, sharpness) for _ in range(40))
    shares = [gpface.estimate_shares(faces, model)["a"] for faces in draws]
    assert np.mean([share.low <= truth[0] <= share.high for share in shares]) >= 0.9
    assert np.mean([share.high - share.low for share in shares]) < (0.2 if size > 10 else 0.65)


def test_sure_faces_give_wilsons_interval_and_blank_ones_tell_nothing():
    model = trained_on(0.3, 0.7)
    share = gpface.estimate_shares([{"a": 1, "b": 0}] * 4 + [{"a": 0, "b": 1}] * 16, model)["a"]
    wilson = binomtest(4, 20).proportion_ci(method="wilson")
    assert (share.estimate, share.low, share.high) == pytest.approx((0.2, *wilson), abs=0.005)
    blank = gpface.estimate_shares([{"a": 0.3, "b": 0.7}] * 500, model)["a"]
    assert (blank.low, blank.high) == (0, 1)


@given(st.integers(2, 6), st.data())
def test_any_faces_give_shares_that_sum_to_one_inside_their_intervals(classes, data):
    tally = ShareTally(model := trained_on(*softmax(np.arange(classes))))
    logs = st.lists(st.floats(-800, 800) | st.floats(-2, 2), min_size=classes, max_size=classes)
    for row in data.draw(st.lists(logs, min_size=1, max_size=8)):
        for _ in range(data.draw(st.sampled_from([1, 60]))):
            tally.add(dict(zip(model.classes, softmax(row), strict=True)))
    shares = tally.shares().values()
    assert sum(share.estimate for share in shares) == pytest.approx(1)
    assert all(0 <= share.low <= share.estimate <= share.high <= 1 for share in shares)


def test_it_takes_the_faces_of_a_result():
    share = gpface.estimate_shares(gpface.classify(couple()).faces)["female"]
    assert share.low < 0.2 and share.estimate == pytest.approx(0.5, abs=0.05) and share.high > 0.8
    assert ShareTally().shares() == {}


@pytest.mark.parametrize(
    ("faces", "model", "cause"),
    [
        ([], "default", "no faces"),
        ([{"a": 0.5, "b": 0.5}], "default", "the model that judged"),
        ([{"female": 80, "male": 20}], "default", "sum to one"),
        ([{"female": np.nan, "male": 1}], "default", "sum to one"),
        ([0.8], "default", "not a face"),
        ([], 3, "A model is a name"),
    ],
)
def test_bad_input_is_named(faces, model, cause):
    with pytest.raises(gpface.GpfaceError, match=cause):
        gpface.estimate_shares(faces, model)
