import json
import re
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from gpface.errors import GpfaceError
from gpface.stored import opened
from gpface_training.compare import experiment
from gpface_training.data.folds import folds_of
from tests.commands.sets import write_landmarks, write_people
from tests.running import gpface


@given(st.integers(0, 10**6), st.integers(2, 10))
def test_folds_keep_a_person_together_and_test_everyone_once(seed, count):
    people = np.r_[np.arange(12), np.random.default_rng(seed).integers(0, 12, 30)]
    folds = folds_of(people % 2, people, count, seed)
    assert sorted(np.concatenate([test for _, test in folds])) == list(range(42))
    assert not any(set(people[train]) & set(people[test]) for train, test in folds)


def test_compare_scores_every_method_on_every_crop_and_draws_the_figure(store, photos, monkeypatch):
    monkeypatch.setattr(experiment, "FOLDS", 2)
    with pytest.warns(UserWarning, match="no person column"):
        scores = json.loads(gpface("compare", photos, "--json").stdout)
    assert list(scores) == ["crop-a", "crop-b", "encoder"]
    for column in scores.values():
        assert tuple(column) == experiment.METHODS
        assert column["GPC-EP"]["error"] == column["SVM-EP"]["error"] == 0
    assert Image.open("gpface-compare.png").width == 1000


def test_compare_keeps_to_the_chosen_rows_and_counts_people(store, photos, monkeypatch):
    monkeypatch.setattr(experiment, "FOLDS", 2)
    rows = [
        f"{label}/{n}.jpg,{label},{label}{n % 4},{site}"
        for label in ("female", "male")
        for n, site in enumerate(["Zu\u0308rich"] * 5 + ["Bern"])
    ]
    (photos / "labels.csv").write_text("\n".join(["file,label,Person,Site", *rows]), "utf-8")
    printed = gpface("compare", photos, "--where", "site = ZÜRICH", "--figure", "f.svg").stdout
    assert "10 faces of 8 people, in 2 folds. Figure: f.svg" in printed
    assert all(method in printed for method in experiment.METHODS)
    with pytest.raises(GpfaceError, match=r"No row has site=Chur\. The columns are: Person, Site"):
        gpface("compare", photos, "--where", "site=Chur")


def test_an_appearance_model_is_stored_and_reused_but_never_takes_a_classifiers_name(store, photos):
    assert "17 landmarks" in gpface("appearance", photos, "--name", "looks").stdout
    assert Image.open("gpface-modes.png").height > 100
    gpface("train", photos, "--name", "few", "--classifier", "sparse", "--appearance", "looks")
    assert np.array_equal(
        *(opened(store.load(n)).recipe.appearance.texture.mean for n in ("looks", "few"))
    )
    with pytest.raises(GpfaceError, match="belongs to a classifier"):
        gpface("appearance", photos, "--name", "default")


def test_the_appearance_options_set_the_patch_and_the_modes(store, photos):
    gpface("appearance", photos, "--name", "fine")
    gpface("appearance", photos, "--name", "coarse", "--pixels", 500, "--variance", 0.5)
    fine, coarse = (
        opened(store.load(name)).recipe.appearance.texture for name in ("fine", "coarse")
    )
    assert (len(fine.mean), len(coarse.mean)) == pytest.approx((5000, 500), rel=0.1)
    assert len(coarse.eigenvalues) < len(fine.eigenvalues)


def test_landmark_files_are_preferred_and_their_model_cannot_be_served(store, photos):
    write_landmarks(photos)
    assert "12 faces, 5 landmarks" in gpface("appearance", photos, "--name", "marked").stdout
    assert "17 landmarks" in gpface("appearance", photos, "--landmarks", "detected").stdout
    with pytest.raises(GpfaceError, match="needs landmark files"):
        gpface("train", photos, "--name", "mine", "--appearance", "marked")


def test_sparse_tests_every_photo_on_a_stored_model_and_follows_the_chosen_label(store, photos):
    gpface("appearance", photos, "--name", "looks", "--pixels", 500)
    command = ["sparse", photos, "--appearance", "looks", "--folds", 2, "--report", "r.html"]
    printed = gpface(*command, "--label", "MALE").stdout
    assert "12 photos with 2 labels, in 4 folds in all" in printed and "from the store" in printed
    assert re.search(r"Linear SVM +0 +0.0%", printed)
    assert re.search(r"Guessing the commonest +12 +50.0%", printed)
    assert ">male against the rest" in Path("r.html").read_text(encoding="utf-8")
    with pytest.raises(GpfaceError, match="'cat' is not one of the tested labels: female, male"):
        gpface(*command, "--label", "cat")


def test_sparse_builds_its_model_from_other_people(store, tmp_path):
    people = write_people(tmp_path / "people", range(6), 4)
    printed = gpface("sparse", people, "--folds", 2, "--repeats", 1).stdout
    assert "12 photos with 3 labels" in printed and "built from 12 other photos" in printed


def test_a_landmark_file_with_another_count_is_named(store, photos):
    for path in photos.glob("*/*.jpg"):
        points = ["40 60", "90 60", "64 120"] + ["64 90"] * (path.name == "3.jpg")
        path.with_suffix(".pts").write_text(f"n_points: {len(points)}\n{{\n{' '.join(points)}\n}}")
    with pytest.raises(GpfaceError, match=r"3\.pts has 4 landmarks, where the others have 3"):
        gpface("appearance", photos)
