import csv
import json
import math
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gpface import stored
from gpface.errors import GpfaceError
from gpface_training.evaluation.ages import Span, is_age_column, read_age
from tests.commands.made_up import by_brightness
from tests.pictures import BLANK
from tests.running import gpface

# Against 30, from 25 to 40: off by +5, -11, +5.5, -40 and 0.
AGES = ["25", "41", "20-29", "70+", "18+"]


@pytest.fixture
def run(store, photos, model, monkeypatch):
    (photos / "wall.png").write_bytes(BLANK)
    files = [f"female/{n}.jpg" for n in range(5)] + ["wall.png", "male/0.jpg", "male/1.jpg"]

    def run(header, cells, *options, **made_up):
        answering = by_brightness(model, **{"ages": True} | made_up)
        monkeypatch.setattr(stored, "load_model", lambda *_, **__: answering)
        rows = [f"{file},{cell}" for file, cell in zip(files, cells, strict=False)]
        (photos / "labels.csv").write_text("\n".join([f"file,{header}", *rows]))
        return gpface("evaluate", photos, *options).stdout

    return run


def test_ages_are_measured_beside_labels_and_by_group(run):
    cells = [f"f,{age}" for age in [*AGES, "50", "", "Oct-19"]]
    age = json.loads(run("gender,Age", cells, "--json"))["age"]
    overall = age["overall"]
    assert (overall["mean_absolute_error"], overall["bias"]) == pytest.approx((12.3, -8.1))
    assert (overall["inside_interval"]["count"], overall["inside_interval"]["total"]) == (2, 5)
    assert age["groups"]["Age"]["20-29"]["bias"] == 5.25 and age["bands"] == 3
    printed = run("gender,Age", cells)
    assert "'Oct-19' at" in printed and "line 9" in printed and "12.3 years" in printed
    outside = printed.partition("outside their interval: 3")[2]
    assert outside.index("3.jpg") < outside.index("1.jpg") < outside.index("2.jpg")


@pytest.mark.parametrize("options", [[], ["--label", "AGE"]])
def test_a_table_of_ages_alone_will_do(run, options):
    outputs = ["--json", "--report", "r.html", "--csv", "r.csv", *options]
    result = json.loads(run("age", [*AGES, "50"], *outputs))
    assert result["age"]["overall"]["mean_absolute_error"] == pytest.approx(12.3)
    assert (result["accuracy"]["total"], result["missed"]["count"], result["groups"]) == (0, 1, {})
    report = Path("r.html").read_text("utf-8")
    assert "12.3 years" in report and "wall.png" in report and "Log loss" not in report
    rows = list(csv.DictReader(Path("r.csv").read_text("utf-8-sig").splitlines()))
    assert [rows[1][key] for key in ("outcome", "age_low", "age_error")] == [
        "unlabelled",
        "25",
        "-11.0",
    ]


def test_age_bands_are_labels_to_a_model_whose_classes_they_are(run):
    result = json.loads(run("age", ["0-17", "18+"], "--json", classes=("0-17", "18+")))
    assert result["accuracy"]["total"] == 2 and list(result["groups"]) == ["age"]


def test_a_model_without_age_says_so(run):
    assert "gives no age, so none is measured" in run("gender,age", ["f,20"], ages=False)
    with pytest.raises(GpfaceError, match="gives no age, and these photos have no label"):
        run("age", AGES, ages=False)


def test_a_fault_in_the_labels_is_not_hidden_by_the_ages(run):
    with pytest.raises(GpfaceError, match="line 3: the gender cell is empty"):
        run("gender,age", ["f,20", ",30"])


@pytest.mark.parametrize(
    ("span", "cells"),
    [
        (Span(34, 34), ["34", "34.0", "34 years", "34y", "34 yrs.", "~34", "\uff13\uff14"]),
        (Span(0.5, 0.5), ["0.5", "0,5"]),
        (Span(20, 29), ["20-29", "20 \u2013 29", "20 to 29 years", "(20, 29)", "20s"]),
        (Span(70, math.inf), ["70+", "70 +", ">=70", "more than 70", "70 years and over"]),
        (Span(0, 18), ["<18", "Under 18"]),
        (
            None,
            ["", "-1", "999", "1987", "nan", "Oct-19", "03-Sep", "9/3/2024", "29-20", "6 months"],
        ),
    ],
)
def test_ages_are_read_as_people_type_them(span, cells):
    assert list(map(read_age, cells)) == [span] * len(cells)


@given(st.text("0123456789 .,-+<>()sy", max_size=8))
def test_any_cell_is_a_possible_age_or_none(cell):
    span = read_age(cell)
    assert span is None or 0 <= span.youngest <= span.stand_in(30) <= min(span.oldest, 125)


def test_only_a_column_of_ages_is_taken_for_one():
    assert all(map(is_age_column, ["AGE", "Age (years)", "age_group", "Age band"]))
    assert not any(map(is_age_column, ["page", "agent", "age of photo"]))
