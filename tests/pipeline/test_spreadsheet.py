import csv
from datetime import datetime
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gpface.errors import UnwritableFileError
from gpface.spreadsheet import Spreadsheet, cell_text, row_text


def original_text(cell):
    return cell.removeprefix("'")


@pytest.mark.parametrize(
    "text",
    [
        *("=1+1", " =1+1", "\uff1d1", "+a", "-a", "@a", "\tx", "#N/A", "'quoted", "TRUE", "00123"),
        *("1-2", "3/4", "1e5", "12:30 pm", "Mar 5", "SEPT2", "50%", "$5", "1.10", "123456789012"),
    ],
)
def test_what_a_spreadsheet_would_change_is_guarded(text):
    assert cell_text(text) == f"'{text}"
    assert cell_text(Path(text)) == f"./{text}"


@pytest.mark.parametrize("text", ["female", "1.jpg", "a/001.jpg", "may", "7", "2024_01", "é=1", ""])
def test_other_text_is_left_alone(text):
    assert cell_text(text) == text


@given(st.lists(st.text(st.characters(codec="utf-8", exclude_characters="\0")), min_size=2))
def test_the_standard_reader_gets_any_text_back(texts):
    (cells,) = csv.reader([row_text(texts)])
    assert [original_text(cell) for cell in cells] == texts
    assert not any(cell.lstrip().startswith(tuple("=+-@")) for cell in cells)


def test_a_semicolon_starts_no_cell_where_it_is_the_separator():
    assert next(csv.reader([row_text(["x;=1+1"])], delimiter=";")) == ["x;=1+1"]


def test_rows_are_there_at_once_and_keep_their_types(tmp_path):
    path, when = tmp_path / "a.csv", datetime(2027, 1, 2, 3, 4, 5)
    for count in (1, 2):
        with Spreadsheet(path, [*"abcdef"], append=True) as sheet:
            sheet.write(["é", np.True_, np.int64(-3), np.float32(0.1), when, None])
            table = pd.read_csv(path, parse_dates=["e"])
            assert table[[*"abcde"]].to_numpy().tolist() == [["é", True, -3, 0.1, when]] * count
            assert table.f.isna().all()
    assert path.read_bytes().startswith(b"\xef\xbb\xbfa,b")


def test_a_file_that_cannot_be_written_is_named(tmp_path):
    with pytest.raises(UnwritableFileError, match=r"a\.csv cannot be written"):
        Spreadsheet(tmp_path / "missing" / "a.csv", ["a"])
