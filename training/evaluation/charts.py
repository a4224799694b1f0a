"""The report's charts."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from gpface.arrays import Floats
from training.evaluation.evaluate import Evaluation
from training.evaluation.measures import Rate

_BLUE, _ORANGE, _GREY = "#1f6fb2", "#d9822b", "#777777"


def reliability_chart(result: Evaluation) -> Figure:
    figure, axes = _chart("Stated probability", "Share right", 4.6, 3.8)
    axes.plot([0.5, 1], [0.5, 1], "--", color=_GREY, label="perfectly honest")
    rates, bars = _with_intervals([one.accuracy for one in result.reliability])
    stated = [one.probability for one in result.reliability]
    axes.errorbar(stated, rates, bars, fmt="o", color=_BLUE, elinewidth=1, label="this model")
    axes.set(xlim=(0.49, 1.01), ylim=(0, 1.03))
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.legend(frameon=False, loc="lower right")
    return figure


def coverage_chart(result: Evaluation) -> Figure:
    figure, axes = _chart("Photos answered, surest first", "Error among them", 4.6, 3.8)
    axes.plot(
        [p.coverage for p in result.coverage], [p.error for p in result.coverage], color=_BLUE
    )
    if (right := result.accuracy_when_confident.rate) is not None:
        label = f"probability {result.min_probability:g} or more"
        axes.plot(result.confident.rate or 0, 1 - right, "o", color=_ORANGE, label=label)
        axes.legend(frameon=False, loc="upper left")
    axes.set(xlim=(0, 1.02))
    axes.xaxis.set_major_formatter(PercentFormatter(1))
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    return figure


def group_chart(result: Evaluation, column: str) -> Figure:
    groups = result.groups[column]
    figure, axes = _chart("Error, with its 95% interval", "", 8, 1.1 + 0.42 * len(groups))
    for label, colour, offset in zip(result.classes, (_BLUE, _ORANGE), (-0.2, 0.2), strict=True):
        rates, bars = _with_intervals([group.error_by_label[label] for group in groups.values()])
        places = np.arange(len(groups)) + offset
        axes.barh(places, rates, 0.38, xerr=bars, color=colour, ecolor=_GREY, label=_plain(label))
    axes.set_yticks(range(len(groups)), [_plain(value) for value in groups])
    axes.invert_yaxis()
    axes.xaxis.set_major_formatter(PercentFormatter(1))
    figure.legend(frameon=False, loc="outside upper right", ncols=2)
    return figure


def _chart(across: str, up: str, width: float, height: float) -> tuple[Figure, Axes]:
    figure = Figure((width, height), layout="constrained")
    axes = figure.add_subplot(xlabel=across, ylabel=up)
    axes.spines[["top", "right"]].set_visible(False)
    return figure, axes


def _with_intervals(rates: list[Rate]) -> tuple[Floats, Floats]:
    table = np.array([[rate.rate, rate.low, rate.high] for rate in rates], float).reshape(-1, 3).T
    return table[0], np.abs(table[1:] - table[0])


def _plain(text: str) -> str:
    """Matplotlib reads text between dollar signs as a formula."""
    return "".join(filter(str.isprintable, text[:30])).replace("$", r"\$")
