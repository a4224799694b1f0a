"""Cross-validates the methods of Table I, and the sparse path, on one set of features."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from time import perf_counter
from typing import Any

import numpy as np
from joblib import Parallel
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.neighbors import KNeighborsClassifier

from gpface.arrays import Array, Floats
from gpface.kernel import Kernel
from gpface_training.compare.svm import tune_svm
from gpface_training.data.folds import Fold
from gpface_training.gp.classifier import EPClassifier
from gpface_training.machine import task
from gpface_training.observer import Progress
from gpface_training.reporting.table import Table
from gpface_training.sparse.served import sparse_estimator

METHODS = ("1-NN", "LDA", "SVM-CV", "SVM-EP", "GPC-EP", "Sparse path")
FOLDS = 10


@dataclass(frozen=True)
class Score:
    error: float
    standard_error: float
    training_seconds: float


def cross_validate(
    x: Floats, t: Floats, people: Array, folds: list[Fold], progress: Progress
) -> dict[str, Score]:
    # Footnote 3: each fold starts from the hyperparameters of the one before, so these run in turn.
    process = EPClassifier(warm_start=True, rescale=False)
    tasks, by_process = [], []
    for train, test in folds:
        by_process.append(_trial(partial(process.fit, x[train], t[train]), x[test], t[test]))
        tasks.append(task(_other_methods, x, t, people, process.kernel_, train, test))
    trials = []
    for others, own in zip(Parallel(-1, return_as="generator")(tasks), by_process, strict=True):
        # SVM-EP cannot begin until EM-EP has found its kernel.
        others["SVM-EP"][1] += own[1]
        trials.append(others | {"GPC-EP": own})
        progress()

    scores = {}
    for method in METHODS:
        errors, seconds = np.array([trial[method] for trial in trials]).T
        scores[method] = Score(
            errors.mean(), errors.std(ddof=1) / np.sqrt(len(folds)), seconds.mean()
        )
    return scores


def comparison_table(scores: dict[str, dict[str, Score]]) -> Table:
    def cell(score: Score) -> str:
        error = f"{100 * score.error:.1f} ± {100 * score.standard_error:.1f}"
        return f"{error} ({score.training_seconds:.2f} s)"

    rows = [[method, *(cell(column[method]) for column in scores.values())] for method in METHODS]
    return Table(
        "Error in % ± standard error (training time for one fold)", ["Method", *scores], rows
    )


def _other_methods(
    x: Floats, t: Floats, people: Array, kernel: Kernel, train: Array, test: Array
) -> dict[str, Floats]:
    data = x[train], t[train]
    fits = {
        "1-NN": partial(KNeighborsClassifier(1).fit, *data),
        "LDA": partial(LinearDiscriminantAnalysis().fit, *data),
        "SVM-CV": partial(tune_svm, *data, people[train]),
        "SVM-EP": partial(tune_svm, *data, people[train], kernel),
        "Sparse path": partial(sparse_estimator().fit, *data),
    }
    return {method: _trial(fit, x[test], t[test]) for method, fit in fits.items()}


def _trial(fit: Callable[[], Any], x: Floats, t: Floats) -> Floats:
    """The test error, and the seconds that training took."""
    started = perf_counter()
    fitted = fit()
    seconds = perf_counter() - started
    return np.array([np.mean(fitted.predict(x) != t), seconds])
