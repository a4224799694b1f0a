"""The report's charts."""

import numpy as np

from gpface_training.evaluation.evaluate import Evaluation
from gpface_training.evaluation.measures import Rate
from gpface_training.evaluation.tables import crossed_classes, worst_groups
from gpface_training.reporting.axis import Axis
from gpface_training.reporting.chart import GREY, ORANGE, Series, chart
from gpface_training.reporting.ranges import Range, range_chart


def reliability_chart(result: Evaluation) -> str:
    across = Axis.of_shares("Stated probability", lowest=1 / len(result.classes))
    ends, stated = [across.start, 1], [one.probability for one in result.reliability]
    ranges = [found for one in result.reliability if (found := _range(one.accuracy))]
    rates, spans = [one.value for one in ranges], [(one.low, one.high) for one in ranges]
    series = [
        Series("this model", stated, rates, look="dots", spans=spans),
        Series("perfectly honest", ends, ends, GREY, "dashes"),
    ]
    return chart(
        "The share right at each stated probability", across, Axis.of_shares("Right"), series
    )


def coverage_chart(result: Evaluation) -> str:
    errors = [point.error for point in result.coverage]
    series = [Series("every threshold", [point.coverage for point in result.coverage], errors)]
    if (right := result.accuracy_when_confident.rate) is not None:
        name, answered = f"threshold {result.min_probability:g}", result.confident.rate or 0
        series.append(Series(name, [answered], [1 - right], ORANGE, "dots"))
    up = Axis.of_shares("Wrong, of those answered", max(0.05, *errors, *series[-1].y))
    across = Axis.of_shares("Photos answered, surest first")
    return chart("The error as more photos are answered", across, up, series)


def group_chart(result: Evaluation, column: str) -> str:
    crossed, worst = crossed_classes(result, column), worst_groups(result, column)
    rows = {
        value + " (worst)" * (value in worst): [
            _range(rate)
            for rate in [*map(group.error_by_label.__getitem__, crossed)] or [group.error]
        ]
        for value, group in result.groups[column].items()
    }
    highest = max(one.high for ranges in rows.values() for one in ranges if one)
    across = Axis.of_shares("Wrong, with its 95% interval", highest)
    return range_chart(f"The error by {column}", across, crossed or ["all photos"], rows)


def age_chart(result: Evaluation) -> str:
    pairs = [
        (photo.true_age, photo.answer.age.years)
        for photo in result.photos
        if photo.answer and photo.answer.age and photo.true_age is not None
    ]
    true, apparent = np.unique(pairs, axis=0).T
    oldest = max(true.max(), apparent.max())
    across, up = Axis.of_counts("Age in the table", oldest), Axis.of_counts("Apparent age", oldest)
    ends = [0, across.end]
    series = [
        Series("faces", true, apparent, look="dots"),
        Series("equal", ends, ends, GREY, "dashes"),
    ]
    return chart("Apparent age against the table's age", across, up, series)


def _range(rate: Rate) -> Range | None:
    if rate.rate is None or rate.low is None or rate.high is None:
        return None
    return Range(rate.rate, rate.low, rate.high)
