"""`gpface classify --csv`."""

import csv
import json
import os
import signal
import subprocess
from pathlib import Path

import pandas as pd
import pytest

import gpface as library
from tests.pictures import BLANK, MAN, WOMAN, couple, variation
from tests.running import COMMAND, gpface, wait_until

TABLE = Path("faces.csv")


@pytest.fixture
def album(store):
    (folder := Path("album")).mkdir()
    files = {"a.jpg": WOMAN, "b.png": BLANK, "c.jpg": b"text", 'd é,\n"x".jpg': couple()}
    for name, content in files.items():
        (folder / name).write_bytes(content)
    return folder


def rows(path=TABLE):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def test_a_row_for_each_face_and_for_each_file_without_one(album):
    run = gpface("classify", album, "--csv", TABLE, "--also", "default")
    assert run.exit_code == 1
    assert "4 of 4 files" in run.stderr and "c.jpg: This is not a JPEG" in run.stderr
    table = pd.read_csv(TABLE)
    assert list(table.status) == ["ok", "no_face", "unsupported_picture", "ok", "ok"]
    assert list(table.label.dropna()) == list(table.default_label.dropna())
    faces = [*library.classify(WOMAN).faces, *library.classify(couple()).faces]
    for face, row in zip(faces, table[table.status == "ok"].itertuples(), strict=True):
        assert (row.label, row.uncertain, row.x) == (face.label, face.uncertain, face.box.x)
        assert row.probability_male == pytest.approx(face.probabilities["male"], abs=1e-6)
        assert (row.yaw, row.pitch, row.roll) == tuple(vars(face.pose).values())
        assert row.age == face.age.years if face.age else pd.isna(row.age)
        assert Path(row.file).exists()
    assert f"female {library.estimate_shares(faces)['female']}" in run.stdout


@pytest.mark.parametrize("form", [[], ["--json"]])
def test_the_shares_stay_out_of_what_programs_read(album, form):
    run = gpface("classify", album, *form)
    assert "Shares among 3 faces" in run.stderr
    assert len(lines := run.stdout.splitlines()) == 4
    assert all("album/" in (json.loads(line)["file"] if form else line) for line in lines)


def test_names_stay_text_and_still_open(store):
    names = ["00123", "1-2", "=1+1.jpg", "@a.jpg", "TRUE", os.fsdecode(b"\xe9.jpg")]
    for name in names:
        Path(name).write_bytes(BLANK)
    for _ in range(2):
        gpface("classify", *names, "--csv", TABLE)
        assert [row["file"] for row in rows()] == [*(f"./{n}" for n in names[:5]), "\\udce9.jpg"]


def test_it_goes_on_from_wherever_the_file_was_cut(album):
    first = gpface("classify", album, "--csv", TABLE)
    whole = TABLE.read_bytes()
    ends = [at + 2 for at in range(len(whole)) if whole.startswith(b"\r\n", at)]
    inside = [0, 3, 20, whole.index("é".encode()) + 1, whole.index(b',\n"') + 2]
    for cut in [*inside, *ends, ends[-2] + 30, *(ends[-1] - back for back in (1, 2, 5))]:
        TABLE.write_bytes(whole[:cut])
        again = gpface("classify", album, "--csv", TABLE)
        assert (TABLE.read_bytes(), again.stdout, again.exit_code) == (whole, first.stdout, 1), cut


def test_only_new_files_are_read_from_any_folder_and_after_sorting(album, monkeypatch):
    gpface("classify", album, "--csv", TABLE)
    pd.read_csv(TABLE, dtype=str)[::-1].replace("ok", "OK ").to_csv(TABLE, index=False)
    (album / "a.jpg").write_bytes(b"not read again")
    (album / "e.jpg").write_bytes(MAN)
    monkeypatch.chdir(album)
    run = gpface("classify", ".", Path.cwd() / "a.jpg", "--csv", ".." / TABLE)
    assert "has 4 of the 5 files" in run.stderr and "among 4 faces" in run.stdout
    assert [row["file"] for row in rows(".." / TABLE)[4:]] == ["album/a.jpg", "album/e.jpg"]


def test_a_file_that_was_missing_is_tried_again(album):
    files = ["late.jpg", album / "a.jpg"]
    assert gpface("classify", *files, "--csv", TABLE).exit_code == 1
    Path("late.jpg").write_bytes(MAN)
    assert gpface("classify", *files, "--csv", TABLE).exit_code == 0
    assert [row["label"] for row in rows()] == ["female", "male"]


@pytest.mark.parametrize(
    ("change", "options", "cause"),
    [
        (lambda _: b"file,gender\na.jpg,female\n", [], "other columns"),
        (lambda _: WOMAN, [], "other columns"),
        (lambda table: table.replace(b",", b";"), [], "separators"),
        (lambda table: table.decode("utf-8-sig").encode("cp1252"), [], "not UTF-8 in line 5"),
        (lambda table: table.replace(b"no_face,", b"no_face"), [], "cells in line 3"),
        (lambda table: table.replace(b",default ", b",other "), [], "has the model 'other"),
        (bytes, ["--max-faces", 1], "max_faces=1"),
    ],
)
def test_another_table_is_left_as_it_is(album, change, options, cause):
    gpface("classify", album, "--csv", TABLE)
    TABLE.write_bytes(before := change(TABLE.read_bytes()))
    with pytest.raises(library.GpfaceError, match=cause):
        gpface("classify", album, "--csv", TABLE, *options)
    assert TABLE.read_bytes() == before


def test_processes_give_the_table_that_threads_give(album, monkeypatch):
    gpface("classify", album, "--csv", "threads.csv")
    monkeypatch.setattr("gpface.batch.usable_cores", lambda: 2)
    monkeypatch.setattr("gpface.batch._FILES_WORTH_PROCESSES", 2)
    monkeypatch.setattr("gpface.batch._FILES_A_TASK", 3)
    gpface("classify", album, "--csv", TABLE)
    assert rows() == rows(Path("threads.csv"))


def test_a_cluster_gives_the_local_table(album):
    distributed = pytest.importorskip("distributed")
    gpface("classify", album, "gone.jpg", "--csv", "here.csv")
    local = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "protocol": "tcp://"}
    with distributed.LocalCluster(n_workers=2, processes=False, **local) as cluster:
        address = cluster.scheduler_address
        gpface("classify", album, "gone.jpg", "--csv", TABLE, "--scheduler", address)
        assert sum(worker.state.executed_count for worker in cluster.workers.values()) >= 2
    assert rows() == rows(Path("here.csv"))


def test_ctrl_c_loses_nothing(store):
    names, photo = [f"{number:03}.jpg" for number in range(300)], variation(MAN, 0)
    for name in names:
        Path(name).write_bytes(photo)
    with subprocess.Popen([*COMMAND, "classify", ".", "--csv", TABLE], stderr=-1) as run:
        wait_until(lambda: TABLE.exists() and len(rows()) > 3)
        run.send_signal(signal.SIGINT)
        assert b"Traceback" not in run.stderr.read()
    assert run.returncode == 130 and len(rows()) < len(names)
    gpface("classify", ".", "--csv", TABLE)
    assert [row["file"] for row in rows()] == names
