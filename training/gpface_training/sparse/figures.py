"""Figures 2 to 5 of Costen and Brown, and the table of errors."""

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from gpface_training.reporting.chart import BLUE, ORANGE, chart
from gpface_training.reporting.table import Table
from gpface_training.sparse.experiment import BASELINES, POWERS, RULES, SOURCES, Experiment, Setting
from gpface_training.sparse.path import SparsePath


def weights_figure(path: SparsePath) -> Figure:
    figure, axes = chart("θ", "Weight")
    axes.plot(path.thetas, path.weights[:, path.weights.any(0)], linewidth=1)
    axes.set_xscale("symlog", linthresh=1)
    axes.set_xlim(left=0)
    return figure


def errors_figure(result: Experiment) -> Figure:
    figure, axes = chart("θ", "Wrong decisions")
    axes.semilogx(result.thetas, result.training_error.mean(0), color=BLUE, label="training")
    axes.semilogx(result.thetas, result.test_error.mean(0), color=ORANGE, label="test")
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.legend(frameon=False)
    return figure


def priors_figure(result: Experiment) -> Figure:
    figure, axes = chart("Power of the eigenvalues", f"Wrong decisions of {result.decisions}")
    for source, colour in zip(SOURCES, (BLUE, ORANGE), strict=True):
        for rule, line in zip(RULES, ("o--", "o-"), strict=True):
            errors = [result.errors[Setting(source, power, rule)][0] for power in POWERS]
            axes.plot(POWERS, errors, line, color=colour, label=f"{source.upper()}, {rule} θ")
    axes.legend(frameon=False)
    return figure


def usage_figure(result: Experiment) -> Figure:
    figure, axes = chart("Feature, by falling eigenvalue", "Classifiers that use it")
    for power, colour in ((0.0, BLUE), (0.25, ORANGE)):
        usage = result.usage[Setting("pca", power, "lowest")]
        axes.plot(np.arange(len(usage)) + 1, usage, ".", color=colour, label=f"power {power:g}")
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.legend(frameon=False)
    return figure


def errors_table(result: Experiment) -> Table:
    def row(name: str, method: Setting | str) -> list[str]:
        decisions, named = result.errors[method]
        in_use = f"{result.usage[method].sum():.1f}" if isinstance(method, Setting) else "all"
        return [name, f"{decisions:.0f}", f"{named / result.photos:.1%}", in_use]

    settings = [Setting(s, p, r) for s in SOURCES for p in POWERS for r in RULES if p or s == "pca"]
    rows = [row(baseline, baseline) for baseline in BASELINES]
    for setting in settings:
        priors = f"{setting.source.upper()}^{setting.power:g}" if setting.power else "Equal priors"
        rows.append(row(f"{priors}, {setting.rule} theta", setting))
    header = ["Classifier", f"Wrong of {result.decisions} decisions", "Photos misnamed", "Features"]
    return Table("Cross-validated errors", header, rows)
