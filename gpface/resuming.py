"""Reads back a table of faces that an earlier run wrote, however that run ended."""

import csv
import shutil
from collections.abc import Callable, Iterator, Sequence
from itertools import chain, pairwise
from pathlib import Path
from typing import NamedTuple

from gpface.errors import UnwritableFileError
from gpface.spreadsheet import ENCODING, ROW_END, cell_text, row_text

Row = dict[str, str]


class _Record(NamedTuple):
    line: int
    text: str
    cells: list[str]


def other_table(path: Path, why: str) -> UnwritableFileError:
    return UnwritableFileError(
        f"{path} {why}, so this run cannot add to it. It is unchanged. "
        "Choose another name, or delete it to start again."
    )


class Written:
    """Go through `rows`, then call `repair`. A whole row has `ending` in its last cell."""

    def __init__(self, path: Path, header: Sequence[str], ending: str) -> None:
        self._path, self._header, self._ending = path, header, ending
        self._dropped: set[int] = set()
        # Until a line is read, since the file may hold only its byte order mark.
        self._lacks_line_end = path.is_file()

    def rows(self, dropping: Callable[[Row], bool]) -> Iterator[Row]:
        """Leaves out those that `dropping` names, and a last picture whose rows were cut short."""
        unfinished: dict[int, Row] = {}
        for line, row in self._whole_rows():
            if dropping(row):
                self._dropped.add(line)
                continue
            first = next(iter(unfinished.values()), row)
            if (row["file"], row["face"]) != (first["file"], str(len(unfinished) + 1)):
                # The table has been sorted or filtered since.
                yield from unfinished.values()
                unfinished = {}
                if row["face"] != "1":
                    yield row
                    continue
            unfinished[line] = row
            if row["face"] == row["faces"]:
                yield from unfinished.values()
                unfinished = {}
        self._dropped |= set(unfinished)

    def repair(self) -> None:
        if not self._dropped and not self._lacks_line_end:
            return
        real = self._path.resolve()
        draft = real.with_name(f".{real.name}.new")
        with draft.open("w", encoding=ENCODING, newline="") as file:
            file.write(row_text(self._header))
            kept = (one for one in self._records() if one.line not in self._dropped)
            file.writelines(one.text.rstrip(ROW_END) + ROW_END for one in kept if one.line > 1)
        shutil.copymode(real, draft)
        draft.replace(real)

    def _whole_rows(self) -> Iterator[tuple[int, Row]]:
        for record, following in pairwise(chain(self._records(), [None])):
            assert record
            line, text, cells = record
            is_full = len(cells) == len(self._header)
            self._lacks_line_end = not text.endswith("\n")
            if line == 1:
                self._check_header(record)
            elif not following and not (
                is_full and (text.endswith("\n") or cells[-1] == self._ending)
            ):
                self._dropped.add(line)
            elif text.encode(errors="replace").decode() != text:
                raise other_table(self._path, f"is not UTF-8 in line {line}")
            elif not is_full:
                raise other_table(self._path, f"has {len(cells)} cells in line {line}")
            else:
                yield line, dict(zip(self._header, cells, strict=True))

    def _check_header(self, record: _Record) -> None:
        is_cut_short = self._lacks_line_end and row_text(self._header).startswith(record.text)
        if record.cells != [*map(cell_text, self._header)] and not is_cut_short:
            raise other_table(
                self._path, "has other columns or separators than these models and options give"
            )

    def _records(self) -> Iterator[_Record]:
        """Those that are not blank, numbered as a spreadsheet would."""
        if not self._path.is_file():
            return
        lines: list[str] = []

        def noted(line: str) -> str:
            lines.append(line)
            return line

        # An interruption may have split a character.
        with self._path.open(encoding=ENCODING, errors="surrogateescape", newline="") as file:
            try:
                for line, cells in enumerate(csv.reader(map(noted, file)), 1):
                    if line == 1 or any(map(str.strip, cells)):
                        yield _Record(line, "".join(lines), cells)
                    lines.clear()
            except csv.Error:
                raise other_table(self._path, "is not a CSV file") from None
