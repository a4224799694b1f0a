import csv

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gpface.results import Age, Visit
from gpface_training.audience.sheets import CountSheet
from gpface_training.audience.totals import Totals


def visit(start, seconds, label="a"):
    return Visit(
        visit=1,
        start=start,
        end=start + seconds,
        label=label,
        probability=1,
        uncertain=False,
        probabilities={label: 1},
        age=Age(years=34, low=27, high=43),
        facing_seconds=0,
    )


@given(st.lists(st.tuples(st.integers(0, 60), st.integers(1, 30))), st.integers(1, 25))
def test_rows_written_on_the_way_agree_with_a_count_of_each_second(
    tmp_path_factory, stays, interval
):
    visits, present = [visit(*stay) for stay in stays], np.zeros(100)
    for start, seconds in stays:
        present[start : start + seconds] += 1
    path = tmp_path_factory.getbasetemp() / "counts.csv"
    with CountSheet(path, ["a", "b"], None, interval) as sheet:
        for now in range(100):
            for ended in (one for one in visits if one.end == now - 3):
                sheet.add(ended)
            still_open = (one for one in visits if one.start <= now < one.end + 3)
            sheet.write_until(now - 3, [(one.start, min(one.end, now)) for one in still_open])
        sheet.finish(100)
    rows = list(csv.DictReader(path.read_text("utf-8-sig").splitlines()))
    assert [int(row["start"]) for row in rows] == list(range(0, 100, interval))
    for row in rows:
        span = range(int(row["start"]), int(row["end"]))
        assert float(row["present"]) == pytest.approx(present[span].mean(), abs=0.001)
        assert int(row["arrivals"]) == sum(one.start in span for one in visits)
        assert int(row["visits"]) == int(row["visits_a"]) == sum(one.end in span for one in visits)


def test_the_reports_totals_stay_small_over_days_and_lose_nothing():
    totals = Totals()
    for start in range(0, 3 * 86_400, 100):
        totals.add(visit(start, 30))
    parts = totals.timeline.sums.values()
    assert len(parts) <= 41
    assert sum(part.ended["a"] for part in parts) == totals.decades[3] == 2592
    assert sum(part.seconds for part in parts) == 30 * 2592
