"""From a user's labelled photos to what the store keeps."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from gpface.arrays import Array
from gpface.pipeline import Pipeline
from gpface.recipes import Recipe
from gpface_training.choosing import choose_features
from gpface_training.data.extraction import Extraction
from gpface_training.data.folds import people_of
from gpface_training.data.photos import Photo, classes_of
from gpface_training.data.representation import Representation, represent
from gpface_training.errors import DataError
from gpface_training.gp.classifier import EPClassifier
from gpface_training.gp.served import as_classifier, fit_processes
from gpface_training.held_out import HeldOut, held_out_processes
from gpface_training.keeping import Trained
from gpface_training.observer import Observer
from gpface_training.sparse.served import fit_sparse

_LEAST_FOR_PROCESS, _LEAST_FOR_SPARSE = 2, 6


def train_on_best(
    photos: Sequence[Photo], pipeline: Pipeline, recipes: Sequence[Recipe], observer: Observer
) -> Trained:
    """A Gaussian process on the best of these recipes, which come cheapest first."""
    classes, faces = classes_of(photos), represent(photos, pipeline, recipes[0], observer)
    check_enough(faces.found, classes, _LEAST_FOR_PROCESS)
    choice = choose_features(faces, recipes[1:], classes, pipeline, observer)
    if choice.recipe is not faces.recipe:
        first, faces = faces.found, represent(faces.found.used, pipeline, choice.recipe, observer)
        found = replace(faces.found, failed=first.failed + faces.found.failed, copies=first.copies)
        faces = replace(faces, found=found)
    trial = choice.trials[choice.recipe.name]
    with observer.stage("Training"):
        is_whole = len(trial.tested.used) == len(faces.found.used)
        trained = _train_process(faces, classes, trial if is_whole else None)
    errors = {"errors_by_features": {name: one.error for name, one in choice.trials.items()}}
    return replace(trained, training=trained.training | errors, better_crop=choice.better_crop)


def train_process(
    photos: Sequence[Photo], pipeline: Pipeline, recipe: Recipe | None, observer: Observer
) -> Trained:
    classes, faces = classes_of(photos), represent(photos, pipeline, recipe, observer)
    with observer.stage("Training"):
        return _train_process(faces, classes)


def train_sparse(
    photos: Sequence[Photo], pipeline: Pipeline, recipe: Recipe | None, observer: Observer
) -> Trained:
    classes, faces = classes_of(photos), represent(photos, pipeline, recipe, observer)
    found, people = faces.found, people_of(faces.found.used)
    check_enough(found, classes, _LEAST_FOR_SPARSE, people)
    with observer.stage("Training"):
        classifier, probabilities = fit_sparse(
            faces.learned_from, found.numbers(classes), people, classes
        )
    in_use = int(np.atleast_2d(classifier.weights).any(0).sum())
    record = {"method": "sparse path", "features_in_use": in_use}
    held_out = HeldOut(classes, found, probabilities, found.names_people)
    return Trained.of(found, faces.recipe, classifier, record, held_out)


def check_enough(
    found: Extraction, classes: Sequence[str], least: int, people: Array | None = None
) -> None:
    groups = range(len(found.used)) if people is None else people
    counts = Counter(
        label for label, _ in set(zip((p.label for p in found.used), groups, strict=True))
    )
    for label in classes:
        if (count := counts[label]) < least:
            lost = [f"{photo.path}: {why}" for photo, why in found.skipped if photo.label == label]
            given = next((photo.origin for photo in found.used if photo.label == label), None)
            what = "usable faces" if people is None else "usable faces of different people"
            raise DataError(
                f"{label!r} has {count} {what}, and at least {least} are needed."
                + (f" It is given at {given}." if given else "")
                + (f" {len(lost)} were skipped, such as {lost[0]}" if lost else "")
            )


def record_of(classifier: EPClassifier) -> dict[str, Any]:
    return {
        "method": "EM-EP, then EP on inducing inputs (FITC)" if classifier.sparse_ else "EM-EP",
        "log_evidence": classifier.log_evidence_,
        "leave_one_out_error": classifier.loo_error_,
        "converged": classifier.converged_,
    }


def _train_process(
    faces: Representation, classes: tuple[str, ...], held_out: HeldOut | None = None
) -> Trained:
    found = faces.found
    check_enough(found, classes, _LEAST_FOR_PROCESS)
    fitted = fit_processes(faces.features, found.numbers(classes), found.from_network)
    held_out = held_out or held_out_processes(found, classes, faces.learned_from)
    classifier = as_classifier(fitted, classes, held_out.calibrating_power)
    return Trained.of(found, faces.recipe, classifier, record_of(fitted), held_out)
