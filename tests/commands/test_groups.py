"""How `evaluate` turns the columns of a table into groups."""

from datetime import datetime
from decimal import Decimal

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gpface_training.data.photos import GENDERS, read_photos
from gpface_training.evaluation.groups import error_by_column


def sizes(folder, header, rows):
    """The number of photos in each group of each column."""
    lines = [f"file;{header}", *(f"{n}.jpg;{row}" for n, row in enumerate(rows))]
    (folder / "t.csv").write_text("\n".join(lines), "utf-8")
    photos = read_photos(folder / "t.csv")
    columns, _ = error_by_column(photos, np.zeros(len(photos), bool), GENDERS)
    return {
        column: {name: group.error.total for name, group in groups.items()}
        for column, groups in columns.items()
    }


@pytest.mark.parametrize("title", ["gender", "Gender"])
def test_a_users_gender_column_is_shown_beside_the_label(tmp_path, title):
    assert sizes(tmp_path, f"label;{title}", ["f;non-binary", "m;man", "f;man"]) == {
        "label": {"female": 2, "male": 1},
        title: {"man": 2, "non-binary": 1},
    }


def test_names_stay_as_typed_and_spellings_of_one_value_are_one_group(tmp_path):
    rows = ["f;Zürich;31", "m;Zu\u0308rich;9", "f;ZÜRICH\xa0;-1", "m;m²;100"]
    found = sizes(tmp_path, "sex;Größe ISO;AGE", rows)
    assert found["Größe ISO"] == {"m²": 1, "Zürich": 3}
    assert list(found["AGE"]) == ["-1", "0-9", "30-39", "100-109"]


@pytest.mark.parametrize(
    ("cell", "first", "last"),
    [
        (lambda n: 20240101 + n, "20240101 to 20240110", "20240131 to 20240140"),
        (lambda n: f"0,{n:03}", "0,000 to 0,009", "0,030 to 0,039"),
        (lambda n: f"{100 * n:,}", "0 to 900", "3,000 to 3,900"),
        (lambda n: f"{100 * n:,},5".replace(",", ".", n > 9), "0,5 to 900,5", "3.000,5 to 3.900,5"),
        (lambda n: f"{100 * n:,}".replace(",", "\u202f"), "0 to 900", "3 000 to 3 900"),
    ],
)
def test_many_numbers_make_quartiles_named_as_typed(tmp_path, cell, first, last):
    groups = sizes(tmp_path, "label;x", [f"f;{cell(n)}" for n in range(40)])["x"]
    assert list(groups.values()) == [10] * 4 and list(groups)[::3] == [first, last]


@given(
    st.sets(st.integers(-50, 50), min_size=31),
    st.sampled_from([0, 20240101, 10**19]),
    st.integers(0, 30),
    st.integers(0, 300),
)
def test_ranges_never_overlap_and_hold_what_they_say(tmp_path_factory, steps, base, tied, ties):
    values = [base + step for step in sorted(steps)]
    values += [values[tied]] * ties
    groups = sizes(tmp_path_factory.mktemp("t"), "label;x", [f"f;{v}" for v in values])["x"]
    assert len(groups) > 1 and sum(groups.values()) == len(values)
    for name, count in groups.items():
        ends = [Decimal(end) for end in name.split(" to ")]
        assert count == sum(ends[0] <= value <= ends[-1] for value in values)


@pytest.mark.parametrize(
    "form",
    [
        *("%d/%m/%Y", "%m/%d/%Y", "%d.%m.%y", "%Y-%m-%dT%H:%M:%S", "%d/%m/%Y %H:%M"),
        *("%d-%b-%y", "%B %d, %Y", "%m/%d/%Y %I:%M %p", "%b-%y", "%m/%Y"),
    ],
)
def test_dates_are_put_in_order(tmp_path, form):
    days = [(2023, 10, 20), (2023, 12, 31), (2024, 1, 15), (2024, 2, 1), (2025, 1, 2)]
    dates = [datetime(*day, 14, 30).strftime(form) for day in days]
    groups = sizes(tmp_path, "label;day", [f"f;{cell}" for cell in ["unknown", *dates[::-1]]])
    assert list(groups["day"]) == [*dates, "unknown"]
