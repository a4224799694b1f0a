"""The report's charts."""

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from gpface.arrays import Floats
from gpface_training.evaluation.evaluate import Evaluation
from gpface_training.evaluation.measures import Rate
from gpface_training.reporting.chart import BLUE, GREY, ORANGE, chart, plain


def reliability_chart(result: Evaluation) -> Figure:
    figure, axes = chart("Stated probability", "Share right")
    axes.plot([0.5, 1], [0.5, 1], "--", color=GREY, label="perfectly honest")
    rates, bars = _with_intervals([one.accuracy for one in result.reliability])
    stated = [one.probability for one in result.reliability]
    axes.errorbar(stated, rates, bars, fmt="o", color=BLUE, elinewidth=1, label="this model")
    axes.set(xlim=(0.49, 1.01), ylim=(0, 1.03))
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.legend(frameon=False, loc="lower right")
    return figure


def coverage_chart(result: Evaluation) -> Figure:
    figure, axes = chart("Photos answered, surest first", "Error among them")
    axes.plot([p.coverage for p in result.coverage], [p.error for p in result.coverage], color=BLUE)
    if (right := result.accuracy_when_confident.rate) is not None:
        label = f"probability {result.min_probability:g} or more"
        axes.plot(result.confident.rate or 0, 1 - right, "o", color=ORANGE, label=label)
        axes.legend(frameon=False, loc="upper left")
    axes.set(xlim=(0, 1.02))
    axes.xaxis.set_major_formatter(PercentFormatter(1))
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    return figure


def group_chart(result: Evaluation, column: str) -> Figure:
    groups = result.groups[column]
    figure, axes = chart("Error, with its 95% interval", "", 8, 1.1 + 0.42 * len(groups))
    for label, colour, offset in zip(result.classes, (BLUE, ORANGE), (-0.2, 0.2), strict=True):
        rates, bars = _with_intervals([group.error_by_label[label] for group in groups.values()])
        places = np.arange(len(groups)) + offset
        # The space keeps a label that begins with an underscore, which the legend would leave out.
        axes.barh(
            places, rates, 0.38, xerr=bars, color=colour, ecolor=GREY, label=f" {plain(label)}"
        )
    axes.set_yticks(range(len(groups)), [plain(value) for value in groups])
    axes.invert_yaxis()
    axes.xaxis.set_major_formatter(PercentFormatter(1))
    figure.legend(frameon=False, loc="outside upper right", ncols=2)
    return figure


def _with_intervals(rates: list[Rate]) -> tuple[Floats, Floats]:
    table = np.array([[rate.rate, rate.low, rate.high] for rate in rates], float).reshape(-1, 3).T
    return table[0], np.abs(table[1:] - table[0])
