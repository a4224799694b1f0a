"""The default fit does not fall to chance on data that a scaled linear model can learn."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn import datasets
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from gpface_training import EPClassifier
from gpface_training.data.extraction import extract
from gpface_training.data.folds import people_of
from gpface_training.data.photos import read_photos
from gpface_training.data.recipes import bundled_recipe
from tests.gp.problems import blobs


def logistic():
    return make_pipeline(StandardScaler(), LogisticRegression(max_iter=1000))


@pytest.mark.parametrize("ard", [False, True])
@pytest.mark.parametrize("count", [80, 240])
@pytest.mark.parametrize(
    ("units", "cells", "value"),
    [
        ([1, 1, 1, 1000], [], 0),
        ([1e-6, 1, 1e9, 1], [], 0),
        (1, [7], 9999),
        (1, [0], -1e15),
        (1, slice(0, None, 8), 9999),
        ([1, 1, 1, 1000], [7], 9999),
    ],
)
def test_odd_units_and_wild_cells_cost_little(ard, count, units, cells, value):
    (x, y), (queries, truth) = blobs(count, 4), blobs(500, 4, seed=9)
    clean = logistic().fit(x, y).score(queries, truth)
    x = x * units
    x[cells, 0] = value
    assert EPClassifier(ard=ard).fit(x, y).score(queries * units, truth) > clean - 0.04


def test_a_column_that_is_mostly_rounding_error_keeps_its_real_values():
    rng = np.random.default_rng(0)
    x, y = rng.normal(size=(300, 2)) * [1e-17, 1], rng.random(300) < 0.3
    x[y, 0] += 1
    assert EPClassifier().fit(x[:100], y[:100]).predict_proba(x)[y, 1].min() > 0.7


def test_without_rescale_the_length_scale_is_the_papers_single_one():
    x, y = blobs(80)
    assert len(EPClassifier(rescale=False).fit(x * [1, 1, 1000], y).kernel_.inverse_scales) == 1


def test_noisy_labels_do_not_throw_the_search_into_all_noise():
    fitted = EPClassifier().fit(*blobs(400, 6, seed=1, flipped=0.15))
    assert fitted.score(*blobs(500, 6, seed=9)) > 0.8


def test_twins_of_opposite_classes_do_not_hide_what_tells_the_classes_apart():
    """As when each person is photographed smiling and not, and people differ more than smiles."""
    rng = np.random.default_rng(0)
    looks, smile = rng.normal(size=(60, 300)), rng.normal(0, 0.6, 300)
    y = np.resize([0, 1], 400)
    x = (rng.normal(size=(200, 60)) @ looks).repeat(2, 0) + y[:, None] * smile
    x += rng.normal(0, 1.5, x.shape)
    fitted = EPClassifier().fit(x[:60], y[:60])
    assert fitted.log_evidence_ < 60 * np.log(0.5), "all noise should have the higher evidence"
    assert (
        fitted.score(x[60:], y[60:]) > logistic().fit(x[:60], y[:60]).score(x[60:], y[60:]) - 0.05
    )
    assert log_loss(y[60:], fitted.predict_proba(x[60:])) < 0.65


def test_smiles_are_learned_from_the_papers_large_crop(data_set, builtin):
    found = extract(read_photos(data_set("london")), builtin, bundled_recipe("crop-a"))
    x, y = found.features, np.array([photo.cell("expression") for photo in found.used])
    own = people_of(found.used) < 60
    ours, theirs = (
        one.fit(x[own], y[own]).score(x[~own], y[~own]) for one in (EPClassifier(), logistic())
    )
    assert ours > max(0.72, theirs - 0.04)


def test_pure_noise_is_still_called_noise():
    losses = []
    for seed in range(8):
        x, y = np.random.default_rng(seed).normal(size=(300, 10)), np.resize([0, 1], 300)
        losses.append(log_loss(y[50:], EPClassifier().fit(x[:50], y[:50]).predict_proba(x[50:])))
    assert np.mean(losses) < np.log(2) + 0.04


def test_copies_of_rows_are_not_taken_for_a_lack_of_noise():
    x, y = blobs(80, flipped=0.1)
    once, thrice = EPClassifier().fit(x, y), EPClassifier().fit(np.tile(x, (3, 1)), np.tile(y, 3))
    assert_allclose(thrice.kernel_.v2, once.kernel_.v2)


@pytest.mark.parametrize("name", ["iris", "wine", "breast_cancer"])
def test_unscaled_tables_are_learned_as_well_as_scaled_ones_by_logistic_regression(name):
    x, y = getattr(datasets, f"load_{name}")(return_X_y=True)
    ours, theirs = (cross_val_score(one, x, y, cv=3).mean() for one in (EPClassifier(), logistic()))
    assert ours > theirs - 0.015
