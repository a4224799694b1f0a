"""Reads a CSV file of pictures and labels as spreadsheets and people save it."""

import csv
import io
import re
from dataclasses import dataclass
from pathlib import Path

from gpface.text import folded, tidy
from gpface_training.errors import DataError, NoLabelColumnError

_SEPARATORS = ",;\t|"
_PICTURE_ROW = re.compile(r"\n.*\w\.[a-z]{3,4}[,;\t|]", re.IGNORECASE)
_FILE_COLUMNS = ("file", "filename", "file name", "file_name", "path", "image")
_LABEL_COLUMNS = ("label", "gender", "sex")


@dataclass(frozen=True)
class Row:
    line: int
    file: str
    label: str
    # By the column's name as it was typed.
    others: dict[str, str]


def read_table(path: Path, label: str | None = None) -> list[Row]:
    """`label` names the column of labels, where that has none of the usual names."""
    wanted = _LABEL_COLUMNS if label is None else (folded(label),)
    try:
        text = path.read_text(encoding="utf-8-sig")
        separator, header_line, titles = _find_header(path, text, wanted)
        reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
        lines, line = [], 1
        for cells in reader:
            lines.append((line, cells))
            line = reader.line_num + 1
    except UnicodeDecodeError:
        raise DataError(f'{path} is not UTF-8 text. Save it as "CSV UTF-8".') from None
    except (OSError, csv.Error) as error:
        raise DataError(f"{path} cannot be read: {error}") from None

    header = _names(titles)
    file_column, label_column = _first(_FILE_COLUMNS, header), _first(wanted, header)
    if label_column == file_column:
        raise DataError(f"{path}: the column {label!r} holds the files, not their labels.")
    if repeated := [name for name in header if name and header.count(name) > 1]:
        raise DataError(f"{path}, line {header_line}: two columns are named {repeated[0]!r}.")
    rows = []
    for line, raw_cells in lines:
        # A note may span lines, but an open quote would swallow the rows after it unseen.
        if any(_PICTURE_ROW.search(cell) for cell in raw_cells):
            raise DataError(f"{path}, line {line}: a quote opens here and takes in later rows.")
        cells = [cell.strip() for cell in raw_cells]
        if line <= header_line or not any(cells) or _names(cells) == header:
            continue
        if any(cells[len(header) :]):
            raise DataError(
                f"{path}, line {line}: there are more cells than columns. "
                f"Put quotes around a value that contains {separator!r}."
            )
        values = dict.fromkeys(header, "") | dict(zip(header, cells, strict=False))
        values.pop("", None)
        file, given = values.pop(file_column), values.pop(label_column)
        if not (file and given):
            missing = label_column if file else file_column
            raise DataError(f"{path}, line {line}: the {missing} cell is empty.")
        others = {tidy(titles[header.index(name)]): tidy(cell) for name, cell in values.items()}
        rows.append(Row(line, file, tidy(given), others))
    return rows


def _find_header(path: Path, text: str, wanted: tuple[str, ...]) -> tuple[str, int, list[str]]:
    """The first line that names both columns, under whichever separator makes it so."""
    others: list[str] = []
    for number, line in enumerate(text.split("\n")[:100], 1):
        for separator in _SEPARATORS:
            titles = next(csv.reader([line], delimiter=separator, skipinitialspace=True))
            names = _names(titles)
            if file_column := _first(_FILE_COLUMNS, names):
                if _first(wanted, names):
                    return separator, number, titles
                others = others or [
                    tidy(title) for title in titles if folded(title) not in (file_column, "")
                ]
    missing = f"column named {' or '.join(map(repr, wanted))}"
    if others:
        raise NoLabelColumnError(f"{path} has no {missing}.", others)
    raise DataError(f"{path} has no header line with a file column and a {missing}.")


def _names(cells: list[str]) -> list[str]:
    return [folded(cell) for cell in cells]


def _first(wanted: tuple[str, ...], names: list[str]) -> str:
    return next((name for name in wanted if name in names), "")
