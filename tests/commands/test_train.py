import json
import shutil
import subprocess

import numpy as np
import pytest
from fastapi.testclient import TestClient

from gpface.errors import GpfaceError
from gpface.stored import load_model
from gpface_service.app import create_app
from gpface_training.data import extraction
from tests.pictures import (
    BLANK,
    MAN,
    MAN_PATH,
    WOMAN,
    WOMAN_PATH,
    encoded,
    scene,
    variation,
    write_set,
)
from tests.running import COMMAND, gpface


def served(name, data):
    with TestClient(create_app()) as client:
        assert name in [model["name"] for model in client.get("/models").json()["models"]]
        return client.post("/classify", params={"model": name}, content=data).json()["faces"][0]


@pytest.mark.parametrize("features", ["encoder", "crop-a", "crop-b", "appearance"])
def test_photos_become_a_served_model(store, tmp_path, features):
    photos = write_set(tmp_path / "photos", Ärzte=WOMAN, 先生=MAN)
    (photos / "先生" / "cut.jpg").write_bytes(MAN[:900])
    (photos / "先生" / "wall.png").write_bytes(BLANK)
    shutil.copy(photos / "先生" / "0.jpg", photos / "先生" / "0 (copy).jpg")
    run = gpface("train", photos, "--name", "mine", "--features", features)
    assert "Faces used: 12 (6 Ärzte, 6 先生). Files skipped: 3." in run.stdout
    assert "Log evidence: -" in run.stdout and "Error by class: Ärzte 0.0%, 先生 0.0%" in run.stdout
    assert "cut.jpg: The picture is damaged" in run.stderr and "wall.png: No face" in run.stderr
    assert ("training faces themselves" in run.stderr) == (features != "encoder")
    assert [served("mine", variation(face, 999))["label"] for face in (WOMAN, MAN)] == [
        "Ärzte",
        "先生",
    ]


def test_a_sparse_model_is_served_with_a_null_variance(store, photos):
    assert (
        "Error on held-out photos: 0.0%"
        in gpface("train", photos, "--name", "few", "--classifier", "sparse").stdout
    )
    face = served("few", variation(WOMAN, 999))
    assert (face["label"], face["variance"]) == ("female", None)
    assert face["score"] > 0 and 0.5 < face["probability"] < 0.99


def test_features_are_cached_by_content_until_the_cache_is_cleared(store, photos, monkeypatch):
    computed, extract_one = [], extraction._extract_one
    monkeypatch.setattr(
        extraction, "_extract_one", lambda *a: computed.append(1) or extract_one(*a)
    )
    gpface("train", photos, "--name", "first")
    moved = photos.rename(photos.with_name("moved"))
    (moved / "male" / "0.jpg").write_bytes(variation(MAN, 999))
    gpface("train", moved, "--name", "second")
    assert len(computed) == 13
    gpface("cache", "clear")
    gpface("train", moved, "--name", "third")
    assert len(computed) == 25
    assert np.array_equal(
        *(load_model(name).classifier.process.support for name in ("second", "third"))
    )


def test_a_failed_run_stores_nothing(store, photos):
    for path in (photos / "female").iterdir():
        path.write_bytes(BLANK)
    with pytest.raises(GpfaceError, match=r"'female' has 0 usable faces.*No face"):
        gpface("train", photos, "--name", "mine")
    assert not store.root.exists()


def test_versions_are_listed_shown_and_promoted(store, photos):
    gpface("train", photos, "--name", "mine")
    first = store.active_version("mine")
    gpface("train", photos, "--name", "mine", "--features", "crop-b", "--no-promote")
    (second,) = set(store.versions("mine")) - {first}
    assert f"{first} *" in gpface("models", "list").stdout
    gpface("models", "promote", "mine", second)
    assert json.loads(gpface("models", "show", "mine").stdout)["recipe"]["name"] == "crop-b"


def test_classify_reports_each_file_and_fails_if_one_does(tmp_path):
    (tmp_path / "[red]\x1b.jpg").write_bytes(b"text")
    run = gpface("classify", WOMAN_PATH, tmp_path, MAN_PATH, "--json")
    woman, bad, man = map(json.loads, run.stdout.splitlines())
    assert (woman["file"], woman["faces"][0]["label"]) == (str(WOMAN_PATH), "female")
    assert (bad["error"]["code"], man["faces"][0]["label"]) == ("unsupported_picture", "male")
    assert run.exit_code == 1
    assert "[red]\\x1b.jpg" in gpface("classify", tmp_path).stderr
    assert "average-man.jpg: male 0." in gpface("classify", MAN_PATH).stdout.replace("1.000", "0.")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["classify", "a.jpg", "--model", "nope"], "no active model named 'nope'"),
        (["classify", "a.jpg", "--min-face", "1"], "GPFACE_MIN_FACE"),
    ],
)
def test_a_mistake_gets_one_line(arguments, message):
    run = subprocess.run([*COMMAND, *arguments], capture_output=True, text=True)
    assert run.returncode == 1
    (line,) = run.stderr.splitlines()
    assert message in line


def test_other_classes_take_over_a_name_only_when_asked(store, tmp_path, model):
    glasses = write_set(tmp_path / "glasses", 3, glasses=WOMAN, none=MAN)
    run = gpface("train", glasses, "--name", "default")
    (version,) = set(store.versions("default")) - {model.version}
    assert store.load().version == model.version and "not yet active" in run.stdout
    assert f"gpface models promote default {version}" in run.stderr

    gpface("train", glasses, "--name", "default", "--promote")
    asked = load_model()
    assert asked.classes == ("glasses", "none")
    gpface("train", write_set(tmp_path / "genders", 3), "--name", "default")
    assert store.load().version == asked.version
    gpface("train", glasses, "--name", "default")
    assert store.load().version != asked.version


@pytest.mark.parametrize(
    "damage",
    [
        lambda entry, _: bytes(len(entry)),
        lambda entry, _: entry[:-8] + bytes(8),
        lambda entry, _: entry[:-8],
        lambda entry, _: entry[:-3],
        lambda _, __: b"",
        lambda _, other: other,
    ],
    ids=["zeroed", "last value", "a value short", "cut", "empty", "another photo's"],
)
def test_a_damaged_cache_entry_is_computed_again(store, tmp_path, damage):
    photos = write_set(tmp_path / "photos", 2)
    gpface("train", photos, "--name", "first")
    entry, other, *_ = (tmp_path / "cache").glob("features/*/*")
    sound = entry.read_bytes()
    entry.write_bytes(damage(sound, other.read_bytes()))
    gpface("train", photos, "--name", "second")
    assert np.array_equal(
        *(load_model(name).classifier.process.support for name in ("first", "second"))
    )
    assert entry.read_bytes() == sound


@pytest.mark.parametrize(
    "options",
    [
        ["--extend", "default", "--features", "crop-a"],
        ["--extend", "default", "--classifier", "sparse"],
        ["--appearance", "looks", "--features", "encoder"],
    ],
)
def test_options_that_contradict_each_other_are_refused(store, photos, options):
    assert gpface("train", photos, "--name", "mine", *options).exit_code == 2
    assert not store.root.exists()


def test_the_label_goes_to_the_large_face_in_the_middle(store, tmp_path):
    (tmp_path / "set" / "female").mkdir(parents=True)
    crowd = scene((700, 400), (MAN, 0, 100, 170), (WOMAN, 190, 0, 320), (MAN, 520, 100, 170))
    (tmp_path / "set" / "female" / "crowd.png").write_bytes(encoded(crowd))
    assert (
        json.loads(gpface("evaluate", tmp_path / "set", "--json").stdout)["accuracy"]["rate"] == 1
    )


def test_the_store_option_wins_and_the_manifest_names_no_file(store, photos, tmp_path):
    gpface("train", photos, "--name", "mine", "--store", tmp_path / "elsewhere")
    assert not store.root.exists()
    shown = gpface("models", "show", "mine", "--store", tmp_path / "elsewhere").stdout
    assert json.loads(shown)["training"]["faces"] == {"female": 6, "male": 6}
    assert ".jpg" not in shown


def test_one_picture_under_two_labels_is_named_and_the_rest_are_used(store, photos):
    shutil.copy(photos / "male" / "0.jpg", photos / "female" / "him.jpg")
    run = gpface("train", photos, "--name", "mine")
    assert "Faces used: 11 (6 female, 5 male). Files skipped: 2." in run.stdout
    assert "him.jpg: The same picture is labelled 'female'" in run.stderr


def test_a_mistyped_label_is_named_with_its_line(store, photos):
    rows = [f"{path.relative_to(photos)},{path.parent.name}" for path in photos.glob("*/*")]
    (photos / "labels.csv").write_text("\n".join(["file,label", rows[0] + "e", *rows[1:]]))
    with pytest.raises(GpfaceError, match=r"alee' has 1 usable faces.*labels.csv, line 2"):
        gpface("train", photos, "--name", "mine")


def test_a_model_that_only_guesses_is_saved_but_does_not_replace_a_good_one(
    store, photos, tmp_path
):
    gpface("train", photos, "--name", "mine")
    good, noise = (
        store.active_version("mine"),
        write_set(tmp_path / "noise", 10, female=MAN, male=MAN),
    )
    run = gpface("train", noise, "--name", "mine")
    (guessing,) = set(store.versions("mine")) - {good}
    assert store.active_version("mine") == good and "not yet active" in run.stdout
    assert "against 50.0% for always guessing 'male'" in run.stdout
    assert "not clearly better than guessing. What to try: run `gpface models fetch" in run.stderr
    assert f"gpface models promote mine {guessing}" in run.stderr
    gpface("train", noise, "--name", "mine", "--features", "encoder", "--promote")
    assert store.active_version("mine") != good


@pytest.mark.parametrize("classifier", ["gp", "sparse"])
def test_three_classes_from_a_named_column_reach_the_api_the_stream_and_evaluate(
    store, tmp_path, classifier
):
    looks = {"Her": (WOMAN, False), "him": (MAN, False), "him <banded>": (MAN, True)}
    rows = ["file,gender,Look,person"]
    for at, (look, (face, marked)) in enumerate([*looks.items()] * 8):
        (tmp_path / f"{at}.jpg").write_bytes(variation(face, at, marked=marked))
        rows.append(f"{at}.jpg,m,{look},p{at // 3}")
    (table := tmp_path / "looks.csv").write_text("\n".join(rows))
    options = ["--label", "look", "--features", "crop-a", "--classifier", classifier]
    run = gpface("train", table, "--name", "looks", *options)
    assert "Error on held-out people: 0.0%, against 66.7% for always guessing 'Her'" in run.stdout
    assert load_model("looks").prior == pytest.approx([1 / 3] * 3)
    with TestClient(create_app()) as client:
        for look, (face, marked) in looks.items():
            photo = variation(face, 999, marked=marked)
            (answer,) = client.post("/classify?model=looks", content=photo).json()["faces"]
            assert answer["label"] == look and list(answer["probabilities"]) == list(looks)
            assert sum(answer["probabilities"].values()) == pytest.approx(1)
            assert answer["probability"] == answer["probabilities"][look] and answer["score"] > 0
            with client.websocket_connect("/classify/stream?model=looks") as socket:
                for _ in range(3):
                    socket.send_bytes(photo)
                    (followed,) = socket.receive_json()["faces"]
            assert followed["smoothed"]["label"] == look
    measured = gpface("evaluate", table, "--model", "looks", "--label", "look", "--json")
    assert json.loads(measured.stdout)["accuracy"]["rate"] == 1
