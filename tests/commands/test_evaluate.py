import json
import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics
from sklearn.calibration import calibration_curve

from gpface.classifiers import Prediction
from gpface_training.evaluation import measures
from tests.pictures import BLANK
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
    assert re.findall(r'src="([^;]*)', report) == ["data:image/svg+xml"] * 5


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
    prediction = Prediction.of_two(("no", "yes"), probability, None, probability)
    assert measures.log_loss(prediction, np.where(right, "yes", "no")) == pytest.approx(
        metrics.log_loss(right, probability)
    )
    bins = measures.reliability(probability, right)
    accuracy, stated = calibration_curve(right, probability, n_bins=20)
    wanted = np.average(abs(accuracy - stated), weights=[one.accuracy.total for one in bins])
    assert measures.calibration_error(bins) == pytest.approx(wanted)
    everything = measures.coverage_curve(probability, right, count)[-1]
    assert (everything.coverage, everything.error) == pytest.approx((1, 1 - right.mean()))
