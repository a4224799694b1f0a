"""From a user's labelled photos to what the store keeps."""

from collections import Counter
from collections.abc import Sequence
from typing import Any, Literal

import numpy as np

from gpface import __version__
from gpface.arrays import Array, Floats
from gpface.classifiers import Classifier
from gpface.classifiers.process import ProcessClassifier
from gpface.gallery import Gallery
from gpface.limits import UNKNOWN_PERSON
from gpface.model import Model
from gpface.pipeline import Pipeline
from gpface.recipes import Recipe
from gpface_training.data.extraction import Extraction
from gpface_training.data.folds import people_of
from gpface_training.data.photos import Photo, relabelled, two_classes
from gpface_training.data.representation import Representation, represent
from gpface_training.errors import DataError
from gpface_training.gp.classifier import MAX_EXACT, EPClassifier
from gpface_training.gp.extend import extend
from gpface_training.keeping import Trained
from gpface_training.observer import Observer
from gpface_training.sparse.served import fit_gallery, fit_two_class

_LEAST_FOR_PROCESS, _LEAST_FOR_FOLDS, _LEAST_PEOPLE = 2, 3, 4


def train_model(
    photos: Sequence[Photo],
    pipeline: Pipeline,
    recipe: Recipe | None,
    classifier: Literal["gp", "sparse"],
    observer: Observer,
) -> Trained:
    classes = two_classes(photos)
    faces = represent(photos, pipeline, recipe, observer)
    with observer.stage("Training"):
        return (train_process if classifier == "gp" else train_sparse)(faces, classes)


def extend_model(
    photos: Sequence[Photo], pipeline: Pipeline, base: Model, observer: Observer
) -> Trained:
    faces = represent(relabelled(photos, base.classes), pipeline, base.recipe, observer)
    with observer.stage("Training"):
        return extend_process(faces, base)


def enrol_people(
    photos: Sequence[Photo], pipeline: Pipeline, recipe: Recipe | None, observer: Observer
) -> Trained:
    faces = represent(photos, pipeline, recipe, observer)
    with observer.stage("Training"):
        return enrol(faces)


def train_process(data: Representation, classes: tuple[str, ...]) -> Trained:
    check_enough(data.found, classes, _LEAST_FOR_PROCESS)
    classifier = EPClassifier().fit(data.features, signs_of(data.found, classes))
    return _trained(data, ProcessClassifier(classes, classifier.process_), record_of(classifier))


def extend_process(data: Representation, base: Model) -> Trained:
    if not isinstance(base.classifier, ProcessClassifier):
        raise DataError(f"Model {base.name!r} is not a Gaussian process, so it cannot be extended.")
    if not 0 < (count := len(data.found.used)) <= MAX_EXACT:
        raise DataError(f"From 1 to {MAX_EXACT} faces can be added to a model, not {count}.")
    process, result = extend(
        base.classifier.process, data.features, signs_of(data.found, base.classes)
    )
    record = {
        "method": f"EP, added to {base.name} {base.version}",
        "log_evidence": result.posterior.log_evidence,
        "leave_one_out_error": result.posterior.tilted.leave_one_out_error(),
        "converged": result.converged,
    }
    return _trained(data, ProcessClassifier(base.classes, process), record)


def train_sparse(data: Representation, classes: tuple[str, ...]) -> Trained:
    people = people_of(data.found.used)
    check_enough(data.found, classes, 2 * _LEAST_FOR_FOLDS, people)
    fitted = fit_two_class(data.learned_from, signs_of(data.found, classes), people, classes)
    return _trained(data, *fitted)


def enrol(data: Representation) -> Trained:
    names = {photo.label for photo in data.found.used} | {p.label for p, _ in data.found.skipped}
    classes = tuple(sorted(names))
    if len(classes) < _LEAST_PEOPLE:
        raise DataError(
            f"Enrol at least {_LEAST_PEOPLE} people: they stand in as each other's strangers."
        )
    if UNKNOWN_PERSON in map(str.casefold, classes):
        raise DataError(
            f"No one can be enrolled as {UNKNOWN_PERSON!r}: that is the answer for a stranger."
        )
    check_enough(data.found, classes, _LEAST_FOR_FOLDS)
    people = np.array([classes.index(photo.label) for photo in data.found.used])
    return _trained(data, *fit_gallery(data.learned_from, people, classes))


def check_enough(
    found: Extraction, classes: Sequence[str], least: int, people: Array | None = None
) -> None:
    groups = np.arange(len(found.used)) if people is None else people
    for label in classes:
        if (count := len(set(groups[found.labels == label]))) < least:
            lost = [f"{photo.path}: {why}" for photo, why in found.skipped if photo.label == label]
            what = "usable faces" if people is None else "usable faces of different people"
            raise DataError(
                f"{label!r} has {count} {what}, and at least {least} are needed."
                + (f" {len(lost)} were skipped, such as {lost[0]}" if lost else "")
            )


def signs_of(found: Extraction, classes: tuple[str, ...]) -> Floats:
    return np.where(found.labels == classes[1], 1.0, -1.0)


def record_of(classifier: EPClassifier) -> dict[str, Any]:
    return {
        "method": "EM-EP, then EP on inducing inputs (FITC)" if classifier.sparse_ else "EM-EP",
        "log_evidence": classifier.log_evidence_,
        "leave_one_out_error": classifier.loo_error_,
        "converged": classifier.converged_,
    }


def _trained(
    data: Representation, classifier: Classifier | Gallery, record: dict[str, Any]
) -> Trained:
    about = {
        "faces": dict(Counter(photo.label for photo in data.found.used)),
        "skipped": len(data.found.skipped),
        "gpface": __version__,
    }
    return Trained(data.recipe, classifier, record | about)
