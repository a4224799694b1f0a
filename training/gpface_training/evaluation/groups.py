"""Error rates by any column of the user's table, alone and crossed with the label."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from gpface.arrays import Array
from gpface_training.data.photos import GENDERS, Photo
from gpface_training.evaluation.measures import Rate

# A column with more values than this names individuals, not groups.
MAX_GROUPS = 30
_NUMBER = re.compile(r"-?\d+([.,]\d+)?([eE][-+]?\d\d?)?")
_BLANK = "(blank)"


@dataclass(frozen=True)
class Group:
    error: Rate
    error_by_label: dict[str, Rate]


def error_by_column(
    photos: Sequence[Photo], wrong: Array, classes: tuple[str, ...]
) -> tuple[dict[str, dict[str, Group]], list[str]]:
    """The groups of each column, and the columns that have too many values to show."""
    labels = np.array([photo.label for photo in photos])
    columns = {"gender" if classes == GENDERS else "label": labels}
    for name in photos[0].columns:
        columns.setdefault(name, _grouped(name, [photo.columns[name] for photo in photos]))

    def group(members: Array) -> Group:
        by_label = {label: Rate.of(wrong[members & (labels == label)]) for label in classes}
        return Group(Rate.of(wrong[members]), by_label)

    crowded = [name for name, values in columns.items() if len(set(values)) > MAX_GROUPS]
    return {
        name: {value: group(values == value) for value in sorted(set(values.tolist()), key=_order)}
        for name, values in columns.items()
        if name not in crowded
    }, crowded


def _grouped(column: str, cells: list[str]) -> Array:
    """Ages by decade, other numbers by quartile if there are many, text whatever its case."""
    numbers = {cell: float(cell.replace(",", ".")) for cell in cells if _NUMBER.fullmatch(cell)}
    names = {}
    if column == "age":
        names = {
            cell: f"{age // 10 * 10:.0f}-{age // 10 * 10 + 9:.0f}" for cell, age in numbers.items()
        }
    elif len(set(numbers.values())) > MAX_GROUPS and column not in ("person", "id"):
        edges = np.quantile(
            [numbers[cell] for cell in cells if cell in numbers], np.linspace(0, 1, 5)
        )
        for cell, number in numbers.items():
            at = np.searchsorted(edges[1:-1], number)
            names[cell] = f"{edges[at]:g} to {edges[at + 1]:g}"
    spellings: dict[str, str] = {"": _BLANK}
    for cell, _ in Counter(cells).most_common():
        spellings.setdefault(cell.casefold(), cell)
    return np.array([names.get(cell) or spellings[cell.casefold()] for cell in cells])


def _order(value: str) -> tuple[float, str]:
    number = _NUMBER.match(value)
    return float(number[0].replace(",", ".")) if number else np.inf, value.casefold()
