import csv
import json
import subprocess
import sys
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binomtest
from sklearn import metrics
from sklearn.calibration import calibration_curve

from gpface.classifiers.second_opinion import SecondOpinion
from gpface.errors import GpfaceError
from gpface_training.data.photos import read_photos
from gpface_training.evaluation import measures, mistakes, tables
from gpface_training.evaluation.evaluate import evaluate
from tests.commands.made_up import by_brightness
from tests.pictures import BLANK, MAN, WOMAN, write_set
from tests.running import gpface

HOSTILE = "<script>$x^$[/b]"


@pytest.fixture
def table(photos):
    """One man is labelled female, one photo has no face, and one file is missing."""
    (photos / "wall.png").write_bytes(BLANK)
    rows = [f"female/{n}.jpg,f,{21 + 2 * n},Lab" for n in range(6)] + ["male/0.jpg,f,25,lab"]
    rows += [f"male/{n}.jpg,m,45,{HOSTILE}" for n in (1, 2)] + ["wall.png,m,,", "gone.jpg,m,45,Lab"]
    (photos / "table.csv").write_text("\n".join(["file,gender,age,site", *rows]))
    return photos / "table.csv"


def test_the_figures_count_a_missed_face_as_an_error(table):
    result = json.loads(gpface("evaluate", table, "--json").stdout)

    def counts(rate):
        return rate["count"], rate["total"]

    assert counts(result["accuracy"]) == (8, 10)
    assert counts(result["accuracy_on_found"]) == (8, 9)
    assert counts(result["missed"]) == (1, 10)
    assert [name[-8:] for name in result["unreadable_files"]] == ["gone.jpg"]
    groups = result["groups"]
    assert counts(groups["gender"]["female"]["error"]) == (1, 7)
    assert list(groups["age"]) == ["20-29", "30-39", "40-49", "(blank)"]
    assert counts(groups["site"]["Lab"]["error_by_label"]["female"]) == (1, 7)


def test_the_table_and_the_report_keep_users_text_as_text(table, tmp_path):
    printed = gpface("evaluate", table, "--report", tmp_path / "report.html").stdout
    assert "80.0% (49.0-94.3)" in printed and HOSTILE in printed
    report = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert "<script>" not in report and "&lt;script&gt;" in report
    assert "src=" not in report


def test_the_mistakes_are_named_and_their_faces_shown_only_on_request(table, tmp_path):
    command = ["evaluate", table, "--min-probability", 1, "--report", tmp_path / "r.html"]
    run = gpface(*command, "--show-faces")
    wrong, _, rest = run.stdout.partition("Wrong answers: 1")[2].partition("doubtful: 8")
    assert "male/0.jpg" in wrong and "wall.png" in rest.partition("No face found: 1")[2]
    ages = json.loads(gpface("evaluate", table, "--json").stdout)["age"]["overall"]
    outside = ages["inside_interval"]["total"] - ages["inside_interval"]["count"]
    assert (tmp_path / "r.html").read_text("utf-8").count("data:image/jpeg") == 10 + outside
    assert "Share it only" in run.stderr
    assert "It needs --report" in gpface("evaluate", table, "--show-faces").stderr
    assert "the same file" in gpface(*command, "--csv", tmp_path / "r.html").stderr


def test_a_long_list_is_cut_on_the_terminal_and_whole_in_the_report(photos, tmp_path):
    printed = gpface("evaluate", photos, "--min-probability", 1, "--report", tmp_path / "r.html")
    report = (tmp_path / "r.html").read_text("utf-8")
    assert printed.stdout.count(".jpg") == 5 and "name them all" in printed.stdout
    assert report.count(".jpg") == 12 and "<summary>2 more</summary>" in report


@pytest.mark.parametrize("features", ["crop-b", "appearance"])
def test_a_model_on_other_features_is_measured_too(store, photos, features):
    gpface("train", photos, "--name", "mine", "--features", features)
    result = json.loads(gpface("evaluate", photos, "--model", "mine", "--json").stdout)
    assert (result["accuracy"]["count"], result["age"]) == (12, None)


def test_the_csv_has_a_row_for_each_photo_as_it_is_served(table, tmp_path, model, builtin):
    table.write_text(table.read_text().replace("site", "Answer") + "\nmale/1.jpg,m,4.5,=1+1")
    gpface("evaluate", table, "--csv", tmp_path / "rows.csv")
    rows = list(csv.DictReader((tmp_path / "rows.csv").read_text("utf-8-sig").splitlines()))
    outcomes = ["right"] * 6 + ["wrong", "right", "right", "no face", "unreadable", "copy"]
    assert [row["outcome"] for row in rows] == outcomes
    (face,) = builtin.classify(model, (row := rows[6])["file"]).faces
    assert (row["label"], row["answer"], int(row["x"])) == ("female", "male", face.box.x)
    assert float(row["probability_female"]) == pytest.approx(face.probabilities["female"], abs=1e-5)
    assert (rows[9]["answer"], rows[11]["age"], rows[11]["table_Answer"]) == ("", "4.5", "'=1+1")
    with pytest.raises(GpfaceError, match="would replace the input"):
        gpface("evaluate", table, "--csv", table)


def test_label_names_the_column_and_a_refusal_names_the_right_one(photos):
    rows = ["file,label,Looks", "female/0.jpg,cat,female", "male/0.jpg,dog,male"]
    (photos / "labels.csv").write_text("\n".join(rows))
    with pytest.raises(GpfaceError, match=r"line 2: .*'cat'.* add --label 'Looks'"):
        gpface("evaluate", photos)
    result = json.loads(gpface("evaluate", photos, "--label", "looks", "--json").stdout)
    assert result["accuracy"]["rate"] == 1
    assert {name: list(one) for name, one in result["groups"].items()} == {
        "looks": ["female", "male"],
        "label": ["cat", "dog"],
    }


@pytest.mark.parametrize("count", [3, 9])
def test_any_number_of_classes_is_measured_as_scikit_learn_would(tmp_path, model, builtin, count):
    classes = tuple(f"{5 * at}-{5 * at + 4}" for at in range(count))
    folder = write_set(tmp_path, 4, **dict(zip(classes, (WOMAN, MAN, WOMAN), strict=False)))
    (folder / classes[1] / "wall.png").write_bytes(BLANK)
    shaded, photos = by_brightness(model, classes[::-1]), read_photos(folder)
    result = evaluate(shaded, photos, builtin, 0.45)
    found = [photo for photo in photos if photo.path.suffix == ".jpg"]
    faces = [builtin.classify(shaded, photo.path).faces[0] for photo in found]
    labels, answers = [photo.label for photo in found], [face.label for face in faces]
    wanted = metrics.confusion_matrix(labels, answers, labels=classes)
    assert [list(row.values()) for row in result.confusion.values()] == wanted.tolist()
    assert len(set(answers)) > 1 and result.accuracy.count == wanted.trace()
    shares = [[face.probabilities[name] for name in sorted(classes)] for face in faces]
    assert result.log_loss == pytest.approx(
        metrics.log_loss(labels, shares, labels=sorted(classes))
    )
    for one in result.thresholds:
        kept = [
            face.label == label
            for face, label in zip(faces, labels, strict=True)
            if face.probability >= one.min_probability
        ]
        assert (one.answered.count, one.answered.total) == (len(kept), 13)
        assert one.right.count == sum(kept)
    rows = tables.confusion_table(result).rows
    assert sum(int(cell) for row in rows for cell in row if cell.isdigit()) == 13
    chances = [one.answer.probabilities[one.label] for one, _ in mistakes.wrong(result).entries]
    assert len(chances) == 12 - wanted.trace() > 1 and chances == sorted(chances)


def test_a_second_opinion_is_measured_and_counted(photos, model, builtin):
    def first(features):
        said = model.classifier.predict(features)
        return said.score, said.variance, said.probabilities[:, 1]

    labelled = read_photos(photos)
    alone = evaluate(model, labelled, builtin)
    below = sorted(one.answer.probability for one in alone.photos)[5] - 1e-12
    contrary = SimpleNamespace(predict=lambda row: (*first(row)[:2], 1 - first(row)[2]))
    backbone = SimpleNamespace(features=lambda _, faces: np.zeros((len(faces), 0)))
    width = model.recipe.features(*found_in(builtin, model)).shape[1]
    both = SecondOpinion(
        model.classes, SimpleNamespace(predict=first), below, backbone, np.eye(width), contrary
    )
    result = evaluate(replace(model, classifier=both), labelled, builtin)
    assert (alone.accuracy.count, alone.second_opinion) == (12, None)
    assert (result.accuracy.count, result.second_opinion.count) == (7, 5)
    assert ["Second opinion asked", "5 of 12"] in [
        r[::2] for r in tables.summary_table(result).rows
    ]


def found_in(pipeline, model):
    picture = pipeline.open(WOMAN).decode()
    return picture, pipeline.finder(model.recipe).find(picture)


def test_evaluate_and_its_report_need_no_extra(table, tmp_path):
    script = (
        "import sys; sys.modules.update(dict.fromkeys(['matplotlib', 'scipy', 'sklearn']));"
        "from gpface_cli.main import main; main()"
    )
    command = ["evaluate", table, "--report", tmp_path / "r.html", "--csv", tmp_path / "r.csv"]
    assert b"8 of 10" in subprocess.check_output([sys.executable, "-c", script, *command])


@given(st.integers(0, 500), st.integers(0, 500))
def test_intervals_match_scipy(yes, no):
    rate = measures.Rate.of([True] * yes + [False] * (no + (not yes)))
    wanted = binomtest(yes, rate.total).proportion_ci(method="wilson")
    assert (rate.low, rate.high) == pytest.approx(tuple(wanted), abs=1e-12)


def test_photos_without_any_face_still_give_a_report(tmp_path):
    (tmp_path / "f").mkdir()
    (tmp_path / "f" / "wall.png").write_bytes(BLANK)
    result = json.loads(
        gpface("evaluate", tmp_path, "--json", "--report", tmp_path / "r.html").stdout
    )
    assert (result["accuracy"]["rate"], result["log_loss"]) == (0, None)


@given(st.integers(0, 10**6), st.integers(5, 300))
def test_measures_match_scikit_learn(seed, count):
    rng = np.random.default_rng(seed)
    probability, right = rng.uniform(0.5, 1, count), np.r_[True, False, rng.random(count - 2) < 0.8]
    assert measures.log_loss(np.where(right, probability, 1 - probability)) == pytest.approx(
        metrics.log_loss(right, probability)
    )
    bins = measures.reliability(probability, right)
    accuracy, stated = calibration_curve(right, probability, n_bins=20)
    wanted = np.average(abs(accuracy - stated), weights=[one.accuracy.total for one in bins])
    assert measures.calibration_error(bins) == pytest.approx(wanted)
    everything = measures.coverage_curve(probability, right, count)[-1]
    assert (everything.coverage, everything.error) == pytest.approx((1, 1 - right.mean()))
