import json

import numpy as np
import pytest
from gpface_training.compare import experiment
from gpface_training.data.folds import folds_of
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from gpface.errors import GpfaceError
from tests.browser import chromium_page
from tests.pictures import write_set
from tests.running import gpface


@given(st.integers(0, 10**6), st.integers(2, 10))
def test_folds_keep_a_person_together_and_test_everyone_once(seed, count):
    people = np.r_[np.arange(12), np.random.default_rng(seed).integers(0, 12, 30)]
    folds = folds_of(people % 2, people, count, seed)
    assert sorted(np.concatenate([test for _, test in folds])) == list(range(42))
    assert not any(set(people[train]) & set(people[test]) for train, test in folds)


def test_compare_scores_every_method_on_every_crop_and_draws_the_figure(store, photos, monkeypatch):
    monkeypatch.setattr(experiment, "FOLDS", 2)
    scores = json.loads(gpface("compare", photos, "--json").stdout)
    assert list(scores) == ["crop-a", "crop-b", "encoder"]
    for column in scores.values():
        assert tuple(column) == experiment.METHODS
        assert column["GPC-EP"]["error"] == column["SVM-EP"]["error"] == 0
    assert Image.open("gpface-compare.png").width == 1000


def test_an_appearance_model_is_stored_and_reused_but_never_takes_a_classifiers_name(store, photos):
    assert "17 landmarks" in gpface("appearance", photos, "--name", "looks").stdout
    assert Image.open("gpface-modes.png").height > 100
    gpface("train", photos, "--name", "few", "--classifier", "sparse", "--appearance", "looks")
    assert np.array_equal(*(store.load(n).recipe.appearance.texture.mean for n in ("looks", "few")))
    with pytest.raises(GpfaceError, match="belongs to a two-class model"):
        gpface("appearance", photos, "--name", "default")


def test_a_landmark_file_with_another_count_is_named(store, photos):
    for path in photos.glob("*/*.jpg"):
        points = ["40 60", "90 60", "64 120"] + ["64 90"] * (path.name == "3.jpg")
        path.with_suffix(".pts").write_text(f"n_points: {len(points)}\n{{\n{' '.join(points)}\n}}")
    with pytest.raises(GpfaceError, match=r"3\.pts has 4 landmarks, where the others have 3"):
        gpface("appearance", photos)


def test_the_sparse_reports_slider_moves_along_the_path(store, tmp_path):
    photos = write_set(tmp_path / "photos", 9)
    (photos / "female").rename(photos / "<i>STOPS")
    assert "Linear SVM" in gpface("sparse", photos, "--folds", 3, "--repeats", 1).stdout
    report = tmp_path / "gpface-sparse.html"
    text = report.read_text(encoding="utf-8")
    assert all(f"Figure {number}" in text for number in range(1, 6)) and "<i>" not in text
    with chromium_page() as page:
        page.goto(report.as_uri())
        page.fill("#slider", "0")
        assert page.inner_text("#count") == "Features in use: 0."
        mean_face = page.get_attribute("#toward", "src")
        page.fill("#slider", "39")
        assert page.inner_text("#count") != "Features in use: 0."
        assert "0.0% in training" in page.inner_text("#errors")
        assert page.get_attribute("#toward", "src") != mean_face
