"""No command loses a file, overlooks one or counts one twice."""

import json
import os
import shutil

import pytest

from gpface.errors import GpfaceError
from gpface.files import picture_files
from gpface_training.data.photos import read_photos
from tests.commands.sets import write_landmarks
from tests.pictures import BLANK
from tests.running import gpface

WRITERS = [
    ("evaluate", "--report"),
    ("sparse", "--report"),
    ("compare", "--figure"),
    ("appearance", "--modes"),
]


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize(("command", "option"), WRITERS)
@pytest.mark.parametrize("link", [None, os.symlink, os.link])
@pytest.mark.parametrize("victim", ["labels.csv", "male/0.jpg", "male/0.pts"])
def test_no_output_replaces_an_input(store, photos, command, option, link, victim):
    write_landmarks(photos)
    (photos / "labels.csv").write_text("file,label\nfemale/0.jpg,f\nmale/0.jpg,m\n")
    output = photos / "female" / ".." / victim
    if link:
        link(output, output := photos.parent / "out.png")
    before = contents(photos)
    with pytest.raises(GpfaceError, match="would replace the input"):
        gpface(command, photos / "labels.csv", option, output)
    assert contents(photos) == before


def test_a_report_replaces_an_older_report_but_no_stored_model(store, photos):
    gpface("train", photos, "--name", "mine")
    before = contents(store.root)
    for path in before:
        with pytest.raises(GpfaceError, match="would replace the input"):
            gpface("evaluate", photos, "--model", "mine", "--report", path)
    assert contents(store.root) == before
    (report := photos / "male" / "report.html").write_text("old")
    gpface("evaluate", photos, "--report", report)
    assert "gpface evaluation" in report.read_text(encoding="utf-8")


def test_our_own_figure_is_not_taken_for_a_photo(store, photos, monkeypatch):
    monkeypatch.chdir(photos)
    for _ in range(2):
        run = gpface("appearance", ".", "--pixels", 300)
        assert "12 faces" in run.stdout and "Skipped" not in run.stderr


@pytest.mark.parametrize(
    "arguments",
    [
        ["models", "promote", "default", ""],
        ["models", "show", "default", ""],
        ["classify", ""],
        ["train", "photos", "--name", "mine", "--extend", ""],
        ["train", "photos", "--name", "mine", "--store="],
        ["compare", "photos", "--where", ""],
    ],
)
def test_an_empty_argument_is_refused(store, photos, tmp_path, arguments):
    before = contents(tmp_path)
    run = gpface(*arguments)
    assert run.exit_code == 2 and "is empty" in run.stderr
    assert contents(tmp_path) == before


def test_evaluate_counts_a_picture_once_and_names_its_copies(photos):
    (photos / "male" / "wall.png").write_bytes(BLANK)
    shutil.copy(photos / "male" / "wall.png", photos / "male" / "wall2.png")
    shutil.copy(photos / "male" / "0.jpg", photos / "male" / "copy.jpg")
    (photos / "male" / "link.jpg").symlink_to("0.jpg")
    result = json.loads(gpface("evaluate", photos, "--json").stdout)
    assert (result["accuracy"]["total"], result["missed"]["count"]) == (13, 1)
    assert result["copied_files"] == {
        str(photos / "male" / copy): f"It is a copy of {photos / 'male' / first}."
        for copy, first in [("copy.jpg", "0.jpg"), ("link.jpg", "0.jpg"), ("wall2.png", "wall.png")]
    }
    assert "link.jpg: It is a copy of" in gpface("evaluate", photos).stdout


def test_one_picture_under_two_labels_is_left_out_and_named(store, photos):
    shutil.copy(photos / "male" / "0.jpg", photos / "female" / "same.jpg")
    run = gpface("train", photos, "--name", "mine")
    assert "Faces used: 11 (6 female, 5 male). Files skipped: 2." in run.stdout
    assert f"labelled 'female' at {photos / 'female' / 'same.jpg'} and 'male' at" in run.stderr


@pytest.mark.parametrize("landmarks", ["files", "detected"])
def test_copies_reach_neither_an_appearance_model_nor_a_second_fold(store, photos, landmarks):
    for path in list(photos.glob("*/[012].jpg")):
        shutil.copy(path, path.with_stem(f"{path.stem} again"))
    write_landmarks(photos)
    run = gpface("appearance", photos, "--name", "looks", "--landmarks", landmarks, "--pixels", 300)
    assert "12 faces" in run.stdout and run.stderr.count("It is a copy of") == 6
    run = gpface("sparse", photos, "--appearance", "looks", "--folds", 2, "--repeats", 1)
    assert "12 photos" in run.stdout and run.stderr.count("It is a copy of") == 6


def test_linked_folders_are_read_once_round_and_a_broken_link_is_named(store, photos, tmp_path):
    (photos / "male").rename(tmp_path / "men")
    (photos / "male").symlink_to(tmp_path / "men")
    (photos / "female" / "day 2").symlink_to((tmp_path / "later").absolute())
    (tmp_path / "later").mkdir()
    (photos / "female" / "0.jpg").rename(tmp_path / "later" / "0.jpg")
    (tmp_path / "later" / "round").symlink_to(photos)
    (photos / "female" / "gone.jpg").symlink_to("nowhere")
    os.mkfifo(photos / "female" / "pipe")
    assert len(picture_files(photos)) == 13
    run = gpface("train", photos, "--name", "mine")
    assert "Faces used: 12 (6 female, 6 male). Files skipped: 1." in run.stdout
    assert "gone.jpg: The file cannot be read" in run.stderr


def test_a_photo_outside_every_label_is_named(photos):
    (photos / "male" / "0.jpg").rename(photos / "stray.jpg")
    with pytest.warns(UserWarning, match=r"Left out 1 .*stray\.jpg"):
        assert len(read_photos(photos)) == 11
