"""Prepares a user's photos for the sparse experiment, and runs it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from gpface.appearance.model import AppearanceModel
from gpface.arrays import Array, Floats
from gpface.pipeline import Pipeline
from gpface.recipes import AppearanceRecipe
from gpface.text import folded
from gpface_training.appearance.faces import MarkedFaces, mark_faces
from gpface_training.data.folds import Fold, folds_of, people_of
from gpface_training.data.photos import Photo
from gpface_training.data.recipes import bundled_recipe
from gpface_training.errors import DataError
from gpface_training.observer import Observer
from gpface_training.sparse.experiment import Experiment, run_experiment
from gpface_training.train import check_enough

# With this many labels, the labels are taken to be people.
_MANY_LABELS = 6


@dataclass(frozen=True)
class Study:
    appearance: AppearanceModel
    # Where the appearance model came from, in words.
    origin: str
    classes: list[str]
    labels: Array
    parameters: Floats
    folds: list[Fold]
    # The photos that could not be used, and why.
    skipped: list[tuple[Photo, str]]

    def tested_label(self, typed: str | None) -> str:
        """As `classes` spells it; the first, if none is typed."""
        for label in self.classes:
            if typed is None or folded(label) == folded(typed):
                return label
        raise DataError(f"{typed!r} is not one of the tested labels: {', '.join(self.classes)}.")

    def run(self, observer: Observer) -> Experiment:
        eigenvalues = self.appearance.combined.eigenvalues
        with observer.stage("Following paths", len(self.folds)) as advance:
            return run_experiment(self.parameters, self.labels, eigenvalues, self.folds, advance)


def prepare(
    photos: Sequence[Photo],
    pipeline: Pipeline,
    stored: AppearanceRecipe | None,
    observer: Observer,
    *,
    detected: bool | None,
    folds: int,
    repeats: int,
) -> Study:
    """A `stored` appearance model decides for itself where the landmarks come from."""
    with observer.stage("Encoding faces"):
        if stored:
            marked = mark_faces(
                photos, pipeline, stored.locator, stored.appearance.detected, stored.outline
            )
        else:
            marked = mark_faces(photos, pipeline, bundled_recipe().locator, detected)
        observer.skipped(marked.found.skipped)
        return _study_of(marked, stored.appearance if stored else None, folds, repeats)


def _study_of(
    marked: MarkedFaces, appearance: AppearanceModel | None, folds: int, repeats: int
) -> Study:
    """Without an appearance model, some people are set aside to build one, as in the paper."""
    origin, skipped = "taken from the store", marked.found.skipped
    if appearance is None:
        builders, tested = _set_aside(marked)
        appearance, marked = marked.subset(builders).fit(), marked.subset(tested)
        origin = f"built from {len(builders)} other photos"
    classes, labels = np.unique(marked.found.labels, return_inverse=True)
    if len(classes) < 2:
        raise DataError(f"Every usable picture is labelled {classes[0]}; two labels are needed.")
    check_enough(marked.found, classes.tolist(), least=2)
    groups = _groups(marked)
    splits = [
        fold
        for seed in range(repeats)
        for fold in folds_of(marked.found.labels, groups, folds, seed)
    ]
    parameters = appearance.project(*marked.sample(appearance.mesh))
    return Study(appearance, origin, classes.tolist(), labels, parameters, splits, skipped)


def _set_aside(marked: MarkedFaces) -> tuple[Array, Array]:
    classes, labels = np.unique(marked.found.labels, return_inverse=True)
    if len(classes) >= _MANY_LABELS:
        return np.flatnonzero(labels % 2), np.flatnonzero(labels % 2 == 0)
    tested, builders = folds_of(marked.found.labels, _groups(marked), 3)[0]
    return builders, tested


def _groups(marked: MarkedFaces) -> Array:
    """A person's photos stay together, unless the person is what is being classified."""
    people, labels = people_of(marked.found.used), marked.found.labels
    return np.arange(len(people)) if len(set(people)) == len(set(labels)) else people
