"""Charts as inline SVG. Places are in per cent and text in pixels, so text never shrinks."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import cycle
from typing import Literal

import numpy as np

from gpface.arrays import Array
from gpface_training.reporting.axis import Axis
from gpface_training.reporting.html import text

# Okabe and Ito's, which people with colour blindness can tell apart.
COLOURS = ("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#000000")
BLUE, ORANGE, GREEN = COLOURS[:3]
GREY = "#8a929c"

Look = Literal["line", "dashes", "dots", "bars"]
Numbers = Sequence[float] | Array


@dataclass(frozen=True)
class Series:
    """Series of one name share an entry in the key."""

    name: str
    x: Numbers
    y: Numbers
    colour: str = BLUE
    look: Look = "line"
    # A dot's interval, or a bar's bottom and top.
    spans: Sequence[tuple[float, float]] = ()


def chart(description: str, across: Axis, up: Axis, series: Sequence[Series], *extra: str) -> str:
    """`extra` is SVG that is drawn on top."""
    grid = [
        f'<line class="grid" x2="100%" y1="{y}" y2="{y}"/>'
        f'<text x="-6" y="{y}" dy=".35em" text-anchor="end">{text(name)}</text>'
        for value, name in up.ticks.items()
        for y in [f"{100 - up.place(value):.2f}%"]
    ]
    marks = [mark for one in series for mark in _marks(one, across, up)]
    drawing = "".join([*grid, grid_lines(across), tick_names(across), *marks, *extra])
    return (
        f"<figure>{key((one.name, one.colour, one.look) for one in series)}"
        f'<div class="up">{text(up.title)}</div><div class="frame">'
        f'<svg height="220" role="img" aria-label="{text(description)}">{drawing}</svg></div>'
        f'<div class="across">{text(across.title)}</div></figure>'
    )


def bar_chart(
    description: str, across: str, names: Sequence[str], up: str, counts: Mapping[str, Numbers]
) -> str:
    """A bar for each of `names`, in which the `counts` are stacked."""
    series, tops = [], np.zeros(len(names))
    for (name, heights), colour in zip(counts.items(), cycle(COLOURS)):
        bottoms, tops = tops, tops + heights
        spans = list(zip(bottoms, tops, strict=True))
        series.append(Series(name, range(len(names)), tops, colour, "bars", spans))
    axes = Axis.of_names(across, names), Axis.of_counts(up, tops.max(initial=0))
    return chart(description, *axes, series)


def key(entries: Iterable[tuple[str, str, Look]]) -> str:
    """Outside the plot, where it cannot be taken for data. An entry is a name, colour and look."""
    items = []
    for name, colour, look in dict.fromkeys(entries):
        sample = {
            "dots": f'<circle cx="12" cy="5" r="4.5" fill="{colour}"/>',
            "bars": f'<rect x="6" width="12" height="10" fill="{colour}"/>',
        }.get(look, f'<path d="M0 5h24" {_stroke(colour, look)}/>')
        items.append(f'<li><svg width="24" height="10">{sample}</svg>{text(name)}</li>')
    return f'<ul class="key" aria-label="Key">{"".join(items)}</ul>'


def grid_lines(across: Axis) -> str:
    places = (f"{across.place(value):.2f}%" for value in across.ticks)
    return "".join(f'<line class="grid" x1="{x}" x2="{x}" y2="100%"/>' for x in places)


def tick_names(across: Axis, y: str = "100%") -> str:
    return "".join(
        f'<text x="{across.place(value):.2f}%" y="{y}" dy="1.3em" text-anchor="middle">'
        f"{text(name)}</text>"
        for value, name in across.ticks.items()
    )


def _marks(series: Series, across: Axis, up: Axis) -> Iterator[str]:
    xs, ys = [across.place(x) for x in series.x], [100 - up.place(y) for y in series.y]
    colour = series.colour
    for x, span in zip(xs, series.spans, strict=False):
        bottom, top = (100 - up.place(value) for value in span)
        if series.look == "dots":
            ends = f'x1="{x:.2f}%" x2="{x:.2f}%" y1="{bottom:.2f}%" y2="{top:.2f}%"'
            yield f'<line {ends} stroke="{colour}"/>'
        elif top < bottom:
            width = 0.85 * (across.place(1) - across.place(0))
            size = f'width="{width:.3f}%" height="{bottom - top:.2f}%"'
            yield f'<rect x="{x - width / 2:.3f}%" y="{top:.2f}%" {size} fill="{colour}"/>'
    if series.look == "dots":
        radius = 4.5 if len(xs) < 40 else 2.5
        for x, y in zip(xs, ys, strict=True):
            yield f'<circle cx="{x:.2f}%" cy="{y:.2f}%" r="{radius}" fill="{colour}"/>'
    elif series.look != "bars":
        # A line's points cannot be in per cent, so it gets a canvas that stretches.
        points = " ".join(f"{x:.2f},{y:.2f}" for x, y in zip(xs, ys, strict=True))
        yield (
            f'<svg viewBox="0 0 100 100" preserveAspectRatio="none"><polyline points="{points}" '
            f'vector-effect="non-scaling-stroke" {_stroke(colour, series.look)}/></svg>'
        )


def _stroke(colour: str, look: Look) -> str:
    dashes = ' stroke-dasharray="6 4"' * (look == "dashes")
    return f'fill="none" stroke="{colour}" stroke-width="2"{dashes}'
