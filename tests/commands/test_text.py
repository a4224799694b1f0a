"""Users' text stays text, in any locale and on any terminal."""

import json
import os
import subprocess
from pathlib import Path

import pytest

from gpface.stored import load_model
from gpface.text import folded, printable
from tests.pictures import MAN, WOMAN, write_set
from tests.running import COMMAND, gpface

STEERING = "\x1b\x7f\x9b\u202e\u2066\u2028"
LATIN_1 = os.fsdecode("Männer".encode("latin-1"))


def test_only_what_can_steer_is_escaped():
    assert printable("a\x1b\x9b\u202e\udce4\n") == r"a\x1b\x9b\u202e\udce4\n"
    assert printable(text := "می\u200cشود 山田\u3000太郎 Größe") == text


def test_texts_that_look_alike_are_one():
    assert len(set(map(folded, ["Zürich 1", "ZU\u0308RICH\xa0 1", "\u200bzürich 1 "]))) == 1
    assert folded("Zürich") != folded("Zurich")


def test_no_command_prints_what_steers_a_terminal(store, tmp_path):
    label = f"_a{STEERING}z"
    photos = write_set(tmp_path / f"in{STEERING}", 4, **{label: WOMAN, "b": MAN})
    (photos / "b" / f"{STEERING}.jpg").write_bytes(b"text")
    runs = [
        gpface(*arguments)
        for arguments in (
            ["train", photos, "--name", "mine"],
            ["train", photos, "--name", "default"],
            ["models", "list"],
            ["classify", photos, "--model", "mine"],
            ["classify", photos, "--model", "mine", "--json"],
            ["evaluate", photos, "--model", "mine", "--json"],
            ["evaluate", photos, "--model", "mine", "--report", "evaluate.html"],
            ["evaluate", photos, photos],
            [f"--{STEERING}"],
            ["appearance", photos, "--pixels", 300],
            ["sparse", photos, "--appearance", "appearance", "--folds", 2, "--repeats", 1],
            ["models", "show", "mine"],
        )
    ]
    reports = [Path(name).read_text("utf-8") for name in ("evaluate.html", "gpface-sparse.html")]
    for text in [run.stdout + run.stderr for run in runs] + reports:
        assert r"\u202e" in text and not set(STEERING) & set(text)
    assert json.loads(runs[-1].stdout)["classes"][0] == "_a\x1b\x7f\x9b\u202e\u2066 z"


def test_a_label_folder_that_is_not_utf_8_is_trained_and_reported_on(store, tmp_path):
    photos = write_set(tmp_path / "photos", 2, **{LATIN_1: MAN, "Frauen": WOMAN})
    gpface("train", photos, "--name", "mine")
    assert load_model("mine").classes == ("Frauen", r"M\xe4nner")
    assert "4 of 4" in gpface("evaluate", photos, "--model", "mine", "--report", "r.html").stdout
    assert r"M\xe4nner" in Path("r.html").read_text("utf-8")


@pytest.mark.parametrize(
    "locale",
    [{"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}, {"PYTHONIOENCODING": "ascii"}],
)
def test_commands_work_in_an_ascii_locale(store, tmp_path, locale):
    def run(*arguments):
        done = subprocess.run([*COMMAND, *arguments], env=os.environ | locale, capture_output=True)
        assert done.returncode == 0, done.stderr
        return done.stdout

    write_set(tmp_path, 2, Ärzte=WOMAN, 先生=MAN)
    rows = [f"{label}/{n}.jpg,{label}" for label in ("Ärzte", "先生") for n in (0, 1)]
    (tmp_path / "größe.csv").write_text("\n".join(["file,label", *rows]), "utf-8")
    assert b"Faces used: 4" in run("train", "größe.csv", "--name", "größe")
    assert load_model("größe").classes == ("Ärzte", "先生")
    assert b"rzte" in run("models", "list")
