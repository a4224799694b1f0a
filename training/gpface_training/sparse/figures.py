"""Figures 2 to 5 of Costen and Brown, and the table of errors."""

import numpy as np

from gpface.arrays import Floats
from gpface_training.reporting.axis import Axis
from gpface_training.reporting.chart import BLUE, COLOURS, GREY, ORANGE, Look, Series, chart
from gpface_training.reporting.table import Table
from gpface_training.sparse.experiment import (
    BASELINES,
    GUESSING,
    POWERS,
    RULES,
    SOURCES,
    SVM,
    Experiment,
    Setting,
)
from gpface_training.sparse.path import SparsePath

_NAMED_FEATURES, _POINTS_A_LINE, _FAINT = 6, 120, "#cfd5dc"
_LOOKS: tuple[Look, Look] = ("dashes", "line")
# slider.html moves it.
_MARKER = '<line class="marker" y2="100%"/>'


def weights_at(path: SparsePath, thetas: Floats) -> Floats:
    """A row for each theta. Below the end of a path that stopped early, its last knot serves."""
    return path.at(np.maximum(thetas, path.thetas[-1]))[0]


def first_features(path: SparsePath, thetas: Floats) -> list[int]:
    """The few that enter first, of those that are in use at any of `thetas`."""
    entered = (path.weights != 0).argmax(0)
    in_use = np.flatnonzero(weights_at(path, thetas).any(0)).tolist()
    return sorted(in_use, key=entered.__getitem__)[:_NAMED_FEATURES]


def weights_figure(path: SparsePath, result: Experiment) -> str:
    thetas = np.geomspace(result.thetas[0], result.thetas[-1], _POINTS_A_LINE)
    weights, named = weights_at(path, thetas), first_features(path, result.thetas)
    others = [feature for feature in np.flatnonzero(weights.any(0)) if feature not in named]
    series = [Series("other features", thetas, weights[:, one], _FAINT) for one in others]
    series += [
        Series(f"feature {feature + 1}", thetas, weights[:, feature], colour)
        for feature, colour in zip(named, COLOURS, strict=False)
    ]
    up = Axis.of_numbers("Weight", weights.max(initial=0), weights.min(initial=0))
    return chart("Each feature's weight as theta falls", _theta_axis(result), up, series, _MARKER)


def errors_figure(result: Experiment, curve: int, guessing: float) -> str:
    """`curve` is the classifier that the slider follows, and `guessing` the error to beat."""
    series = []
    for name, errors, colour in (
        ("training", result.training_error, BLUE),
        ("test", result.test_error, ORANGE),
    ):
        series.append(Series(f"{name} photos", result.thetas, errors[curve], colour))
        if len(errors) > 1:
            mean = errors.mean(0)
            series.append(Series(f"{name}, all labels", result.thetas, mean, colour, "dashes"))
    series.append(Series("guessing", result.thetas[[0, -1]], [guessing] * 2, GREY, "dashes"))
    up = Axis.of_shares("Wrong decisions", max(max(one.y) for one in series))
    return chart("The errors as theta falls", _theta_axis(result), up, series, _MARKER)


def priors_figure(result: Experiment) -> str:
    series = [
        Series(
            f"{source.upper()} priors, {rule} theta",
            POWERS,
            [result.errors[Setting(source, power, rule)][0] for power in POWERS],
            colour,
            look,
        )
        for source, colour in zip(SOURCES, (BLUE, ORANGE), strict=True)
        for rule, look in zip(RULES, _LOOKS, strict=True)
    ]
    series.append(Series(SVM, [0, POWERS[-1]], [result.errors[SVM][0]] * 2, GREY, "dashes"))
    title = f"Wrong decisions, of {result.decisions}"
    up = Axis.of_counts(title, max(max(one.y) for one in series))
    return chart("The errors at each power", Axis.of_numbers("Power", POWERS[-1]), up, series)


def usage_figure(result: Experiment) -> str:
    series = [
        Series(f"power {power:g}", np.arange(len(usage)) + 1, usage, colour, "dots")
        for power, colour in ((0.0, BLUE), (0.25, ORANGE))
        for usage in [result.usage[Setting("pca", power, "lowest")]]
    ]
    across = Axis.of_counts("Feature", len(series[0].x))
    up = Axis.of_shares("Classifiers that use it")
    return chart("How often each feature is used", across, up, series)


def errors_table(result: Experiment) -> Table:
    def row(name: str, method: Setting | str) -> list[str]:
        decisions, named = result.errors[method]
        in_use = "none" if method == GUESSING else "all"
        if isinstance(method, Setting):
            in_use = f"{result.usage[method].sum():.1f}"
        return [name, f"{decisions:.0f}", f"{named / result.photos:.1%}", in_use]

    settings = [Setting(s, p, r) for s in SOURCES for p in POWERS for r in RULES if p or s == "pca"]
    rows = [row(baseline, baseline) for baseline in BASELINES]
    for setting in settings:
        source, power, rule = setting
        priors = f"{source.upper()} {power:g}" if power else "Equal priors"
        rows.append(row(f"{priors}, {rule} theta", setting))
    header = ["Classifier", f"Wrong of {result.decisions} decisions", "Photos misnamed", "Features"]
    return Table("Cross-validated errors", header, rows)


def _theta_axis(result: Experiment) -> Axis:
    return Axis.of_powers("Theta, falling as features come in", result.thetas[0], result.thetas[-1])
