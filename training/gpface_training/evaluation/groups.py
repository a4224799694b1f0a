"""Error rates by any column of the user's table, alone and crossed with the label."""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from decimal import Decimal
from itertools import groupby
from typing import Any

import numpy as np

from gpface.arrays import Array
from gpface.text import folded
from gpface_training.data.photos import GENDERS, Photo, commonest_spellings
from gpface_training.evaluation.ages import is_age_column
from gpface_training.evaluation.dates import moments_of
from gpface_training.evaluation.measures import Rate

# A column with more values than this names individuals, not groups.
MAX_GROUPS = 30
_NUMBER = re.compile(r"[-+]?(\d+(\.\d+)?|\.\d+)([eE][-+]?\d\d?)?")
_BLANK = "(blank)"


@dataclass(frozen=True)
class Group:
    error: Rate
    error_by_label: dict[str, Rate]


def error_by_column(
    photos: Sequence[Photo], wrong: Array, classes: tuple[str, ...], title: str | None = None
) -> tuple[dict[str, dict[str, Group]], list[str]]:
    """The groups of each column, and the columns that have too many values to show.

    The label comes first, under `title`.
    """
    labels = np.array([photo.label for photo in photos])
    usual = "gender" if classes == GENDERS and photos[0].cell("gender") is None else "label"
    others, crowded = members_by_column(photos)
    columns = {title or usual: _rows_by_name(labels.tolist(), natural_order)} | others

    def group(rows: Array) -> Group:
        by_label = {label: Rate.of(wrong[rows][labels[rows] == label]) for label in classes}
        return Group(Rate.of(wrong[rows]), by_label)

    return {
        name: {value: group(rows) for value, rows in groups.items()}
        for name, groups in columns.items()
    }, crowded


def members_by_column(photos: Sequence[Photo]) -> tuple[dict[str, dict[str, Array]], list[str]]:
    """For each group of each column, its places in `photos`; and the columns with too many."""
    columns = {
        name: _grouped(name, [photo.columns[name] for photo in photos])
        for name in photos[0].columns
    }
    crowded = [name for name, groups in columns.items() if len(groups) > MAX_GROUPS]
    return {name: groups for name, groups in columns.items() if name not in crowded}, crowded


def natural_order(text: str) -> tuple[Decimal, str]:
    """Puts "3-9" before "10-19"."""
    number = _NUMBER.match(text)
    return Decimal(number[0] if number else "inf"), folded(text)


def _grouped(column: str, cells: list[str]) -> dict[str, Array]:
    """Each group's members, in order.

    Ages go by decade, other numbers by quartile if there are many, and text whatever its case.
    """
    numbers, ranges = _numbers(cells), {}
    if is_age_column(column):
        ranges = {cell: _decade(age) for cell, age in numbers.items() if age >= 0}
    elif len(set(numbers.values())) > MAX_GROUPS and folded(column) not in ("person", "id"):
        ranges = _quartiles([cell for cell in cells if cell in numbers], numbers)
    spellings = commonest_spellings(cells) | {"": _BLANK}
    names = [ranges.get(cell) or spellings[folded(cell)] for cell in cells]
    if len(set(names)) <= MAX_GROUPS:
        numbers |= moments_of(set(cells) - set(numbers))
    places = {
        name: (numbers[cell], folded(name)) if cell in numbers else natural_order(name)
        for cell, name in zip(cells, names, strict=True)
    }
    return _rows_by_name(names, places.__getitem__)


def _rows_by_name(names: list[str], order: Callable[[str], Any]) -> dict[str, Array]:
    rows = defaultdict(list)
    for row, name in enumerate(names):
        rows[name].append(row)
    return {name: np.array(rows[name]) for name in sorted(rows, key=order)}


def _numbers(cells: list[str]) -> dict[str, Decimal]:
    """By the decimal mark that explains more cells. A float would blur long timestamps."""

    def read(point: str, separator: str) -> dict[str, Decimal]:
        thousands = re.compile(rf"[-+]?[1-9]\d{{0,2}}([ '{separator}]\d{{3}})+([{point}]\d+)?")
        plain = {cell: cell for cell in cells if separator not in cell}
        plain |= {
            cell: re.sub(f"[ '{separator}]", "", cell)
            for cell in filter(thousands.fullmatch, cells)
        }
        pointed = {cell: text.replace(point, ".") for cell, text in plain.items()}
        return {cell: Decimal(text) for cell, text in pointed.items() if _NUMBER.fullmatch(text)}

    return max(read(".", ","), read(",", "."), key=len)


def _decade(age: Decimal) -> str:
    first = int(age) // 10 * 10
    return f"{first}-{first + 9}"


def _quartiles(cells: list[str], numbers: dict[str, Decimal]) -> dict[str, str]:
    """Equal values stay together, and a range is named by its first and last cell as typed."""
    cells = sorted(cells, key=numbers.__getitem__)
    values = [numbers[cell] for cell in cells]

    def quartile(cell: str) -> int:
        below, up_to = bisect_left(values, numbers[cell]), bisect_right(values, numbers[cell])
        return 2 * (below + up_to) // len(values)

    ranges: dict[str, str] = {}
    for members in (list(group) for _, group in groupby(cells, quartile)):
        first, last = members[0], members[-1]
        name = first if numbers[first] == numbers[last] else f"{first} to {last}"
        ranges |= dict.fromkeys(members, name)
    return ranges
