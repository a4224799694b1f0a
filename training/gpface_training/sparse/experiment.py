"""The experiment of Costen and Brown, section 4: each label against the rest, cross-validated."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple, get_args

import numpy as np
from joblib import Parallel
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import LinearSVC

from gpface.arrays import Array, Floats
from gpface_training.data.folds import Fold
from gpface_training.machine import task
from gpface_training.observer import Progress
from gpface_training.sparse.classifier import (
    PriorSource,
    Rule,
    SparsePathClassifier,
    one_against_rest,
    scores_along,
    theta_by_rule,
)

POWERS = (0.0, 0.25, 0.5, 1.0, 1.5, 2.0)
SOURCES: tuple[PriorSource, ...] = get_args(PriorSource)
RULES: tuple[Rule, ...] = get_args(Rule)
BASELINES = GUESSING, NEAREST, SVM = ("Guessing the commonest", "Nearest neighbour", "Linear SVM")
THETA_STEPS = 40


class Setting(NamedTuple):
    source: PriorSource
    power: float
    rule: Rule


@dataclass(frozen=True)
class Experiment:
    """Errors are summed over the folds.

    `errors[setting or baseline]` is (wrong one-against-rest decisions, wrongly named photos).
    The curves have a row for each classifier and a column for each of `thetas`, at equal priors.
    """

    thetas: Floats
    decisions: int
    photos: int
    errors: dict[Setting | str, Array]
    # For each feature, the share of classifiers that use it.
    usage: dict[Setting, Floats]
    training_error: Floats
    test_error: Floats


def run_experiment(
    x: Floats, labels: Array, eigenvalues: Floats, folds: list[Fold], progress: Progress
) -> Experiment:
    """`labels` counts from 0."""
    first_theta = max(path.thetas[0] for path in SparsePathClassifier().fit(x, labels).paths_)
    thetas = np.geomspace(first_theta, first_theta / 300, THETA_STEPS)
    totals: dict[tuple[str, Setting | str], Array] = defaultdict(lambda: np.zeros(()))
    tasks = (task(_tally, x, labels, eigenvalues, thetas, *fold) for fold in folds)
    for tallies in Parallel(-1, return_as="generator")(tasks):
        for key, value in tallies.items():
            totals[key] = totals[key] + value
        progress()

    trained, tested = (sum(len(fold[part]) for fold in folds) for part in (0, 1))
    return Experiment(
        thetas=thetas,
        decisions=tested * len(totals["curve", "test"]),
        photos=tested,
        errors={key: value for (kind, key), value in totals.items() if kind == "errors"},
        usage={
            key: value / len(folds)
            for (kind, key), value in totals.items()
            if kind == "usage" and isinstance(key, Setting)
        },
        training_error=totals["curve", "training"] / trained,
        test_error=totals["curve", "test"] / tested,
    )


def _tally(
    x: Floats, labels: Array, eigenvalues: Floats, thetas: Floats, train: Array, test: Array
) -> dict[tuple[str, Setting | str], Array]:
    targets = one_against_rest(labels, labels.max() + 1)
    tallies: dict[tuple[str, Setting | str], Array] = {}

    def count_errors(method: Setting | str, scores: Floats) -> None:
        scores = scores.reshape(len(test), -1)
        named = scores.argmax(1) if scores.shape[1] > 1 else scores[:, 0] > 0
        wrong = (scores > 0) != (targets[test] > 0), named != labels[test]
        tallies["errors", method] = np.array([mistakes.sum() for mistakes in wrong])

    for source, power, fitted in _fits(x[train], labels[train], eigenvalues):
        scaled = fitted.scaler_.transform(x)
        pairs = list(zip(fitted.paths_, targets.T, strict=True))
        for rule in RULES:
            chosen = [
                path.at(theta_by_rule(path, scaled[train], t[train], rule)) for path, t in pairs
            ]
            weights, biases = map(np.array, zip(*chosen, strict=True))
            count_errors(Setting(source, power, rule), scaled[test] @ weights.T + biases)
            tallies["usage", Setting(source, power, rule)] = (weights != 0).mean(0)
        if power == 0:
            wrong = np.array(
                [(scores_along(path, thetas, scaled) > 0) != (t > 0) for path, t in pairs]
            )
            tallies["curve", "training"] = wrong[..., train].sum(-1)
            tallies["curve", "test"] = wrong[..., test].sum(-1)

    count_errors(GUESSING, np.tile(targets[train].mean(0), (len(test), 1)))
    nearest = KNeighborsClassifier(1).fit(x[train], labels[train]).predict(x[test])
    count_errors(NEAREST, one_against_rest(nearest, labels.max() + 1))
    unit = x / x[train].std()
    count_errors(
        SVM,
        LinearSVC(dual=False).fit(unit[train], labels[train]).decision_function(unit[test]),
    )
    return tallies


def _fits(
    x: Floats, labels: Array, eigenvalues: Floats
) -> Iterator[tuple[PriorSource, float, SparsePathClassifier]]:
    equal = SparsePathClassifier(theta=0).fit(x, labels)
    for source in SOURCES:
        yield source, 0.0, equal
        for power in POWERS[1:]:
            prior = eigenvalues if source == "pca" else source
            yield (
                source,
                power,
                SparsePathClassifier(theta=0, prior=prior, power=power).fit(x, labels),
            )
