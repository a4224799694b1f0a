"""CSV files that open rightly in Excel, and that `csv` and pandas read as they are.

A spreadsheet runs `=1+1`, and turns `00123` into a number and `1-2` into a date. Such text gets a
`'` before it. A path gets `./` instead, so that it still opens. All other text is left alone.
"""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from datetime import datetime
from numbers import Integral
from pathlib import Path, PurePath
from typing import Self

import numpy as np

from gpface.errors import UnwritableFileError

Cell = str | PurePath | bool | int | float | datetime | None

# Excel takes a file for UTF-8 only if it starts with the byte order mark.
ENCODING = "utf-8-sig"
ROW_END = "\r\n"

_MONTHS = "january february march april may june july august september october november december"
_WORDS_IN_VALUES = {
    *(form for month in _MONTHS.split() for form in (month, month[:3])),
    *("sept", "am", "pm", "a", "p", "e", "t", "z"),
}


class Spreadsheet:
    """Each row is in the file once `write` returns, so an interrupted run loses none.

    With `append`, rows follow those already there, and only an empty file gets the header.
    """

    def __init__(self, path: Path, header: Sequence[str], *, append: bool = False) -> None:
        try:
            self._file = path.open("a" if append else "w", encoding=ENCODING, newline="")
        except OSError as error:
            raise UnwritableFileError(
                f"{path} cannot be written: {error.strerror}. If a spreadsheet has it open, "
                "close it."
            ) from None
        if not append or not self._file.tell():
            self.write(header)

    def write(self, row: Iterable[Cell]) -> None:
        self.write_all([row])

    def write_all(self, rows: Iterable[Iterable[Cell]]) -> None:
        self._file.write("".join(map(row_text, rows)))
        self._file.flush()

    def close(self) -> None:
        self._file.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def row_text(row: Iterable[Cell]) -> str:
    return ",".join(map(_field, row)) + ROW_END


def cell_text(cell: Cell) -> str:
    """What `csv.reader` gives back for this cell."""
    match cell:
        case None:
            return ""
        case str():
            return _guarded(cell, "'")
        case PurePath():
            return _guarded(str(cell), "" if cell.is_absolute() else "./")
        case bool() | np.bool_():
            return str(cell).lower()
        case datetime():
            return f"{cell:%Y-%m-%d %H:%M:%S}"
        case _:
            return str(cell if isinstance(cell, Integral) else round(float(cell), 6))


def _guarded(text: str, guard: str) -> str:
    # A file's name may hold bytes that are no text.
    text = text.encode(errors="backslashreplace").decode()
    return guard + text if _would_change(text) else text


def _would_change(text: str) -> bool:
    if re.fullmatch("0|[1-9][0-9]{0,10}", text):  # a number, but shown as it was written
        return False
    plain = unicodedata.normalize("NFKC", text).strip().casefold()
    if text.startswith(("\t", "\r")) or plain.startswith(tuple("=+-@#'")):
        return True
    words = set(re.findall(r"[^\W\d_]+", plain))
    is_value = any(map(str.isdigit, plain)) and words <= _WORDS_IN_VALUES and "_" not in plain
    return is_value or plain in ("true", "false")


def _field(cell: Cell) -> str:
    """`csv.writer` leaves semicolons bare, and much of Europe's Excel starts a new cell at one."""
    text = cell_text(cell)
    return '"{}"'.format(text.replace('"', '""')) if re.search('[",;\t\r\n]', text) else text
