"""A chart of estimates with their intervals, a row for each group. Names wrap and are never cut."""

from collections.abc import Mapping, Sequence
from itertools import cycle
from typing import NamedTuple

from gpface_training.reporting.axis import Axis
from gpface_training.reporting.chart import COLOURS, grid_lines, key, tick_names
from gpface_training.reporting.html import text

_LINE_HEIGHT = 13


class Range(NamedTuple):
    value: float
    low: float
    high: float


def range_chart(
    description: str,
    across: Axis,
    series: Sequence[str],
    rows: Mapping[str, Sequence[Range | None]],
) -> str:
    """Each row has a range, or None, for each of `series`."""
    colours = [colour for colour, _ in zip(cycle(COLOURS), series)]
    tracks = "".join(
        f'<div class="name">{text(name)}</div><svg height="{_LINE_HEIGHT * len(series)}">'
        f"{grid_lines(across)}{''.join(_marks(across, ranges, colours))}</svg>"
        for name, ranges in rows.items()
    )
    return (
        f"<figure>{key((name, c, 'dots') for name, c in zip(series, colours, strict=True))}"
        f'<div class="ranges" role="img" aria-label="{text(description)}">{tracks}'
        f'<svg height="26">{tick_names(across, "0")}</svg></div>'
        f'<div class="across">{text(across.title)}</div></figure>'
    )


def _marks(across: Axis, ranges: Sequence[Range | None], colours: list[str]) -> list[str]:
    marks = []
    for at, (one, colour) in enumerate(zip(ranges, colours, strict=True)):
        if one:
            x, low, high = (f"{across.place(value):.2f}%" for value in one)
            y = _LINE_HEIGHT * (at + 0.5)
            marks.append(
                f'<line x1="{low}" x2="{high}" y1="{y}" y2="{y}" stroke="{colour}" '
                f'stroke-width="2"/><circle cx="{x}" cy="{y}" r="4.5" fill="{colour}"/>'
            )
    return marks
