"""Runs a model on labelled photos and gathers the evidence."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from gpface.classifiers import Prediction
from gpface.limits import MIN_PROBABILITY
from gpface.model import Model
from gpface.pipeline import Pipeline
from gpface_training.data.extraction import NO_FACE, extract
from gpface_training.data.photos import Photo, relabelled
from gpface_training.errors import DataError
from gpface_training.evaluation import measures
from gpface_training.evaluation.groups import Group, error_by_column
from gpface_training.evaluation.measures import CoveragePoint, Rate, ReliabilityBin
from gpface_training.observer import Progress


@dataclass(frozen=True)
class Evaluation:
    """A missed face is an error in `accuracy` and `groups`. Other skipped files count nowhere."""

    model: str
    version: str
    detector: str
    classes: tuple[str, ...]
    min_probability: float
    accuracy: Rate
    accuracy_on_found: Rate
    missed: Rate
    confident: Rate
    accuracy_when_confident: Rate
    log_loss: float | None
    calibration_error: float | None
    reliability: list[ReliabilityBin]
    coverage: list[CoveragePoint]
    groups: dict[str, dict[str, Group]]
    ungrouped_columns: list[str]
    missed_files: list[str]
    unreadable_files: dict[str, str]
    copied_files: dict[str, str]


def evaluate(
    model: Model,
    photos: Sequence[Photo],
    pipeline: Pipeline,
    min_probability: float = MIN_PROBABILITY,
    progress: Progress = lambda: None,
) -> Evaluation:
    photos = relabelled(photos, model.classes)
    found = extract(photos, pipeline, model.recipe, progress)
    missed = [photo for photo, reason in found.failed if reason == NO_FACE]
    counted = found.used + missed
    if not counted:
        photo, reason = found.skipped[0]
        raise DataError(f"No picture could be used. The first is {photo.path}: {reason}")

    nothing = Prediction(model.classes, np.empty((0, len(model.classes))), np.empty(0), None)
    prediction = model.classifier.predict(found.features) if found.used else nothing
    probability, right = prediction.label_probability, prediction.labels == found.labels.astype(str)
    confident = probability >= min_probability
    wrong = np.pad(~right, (0, len(missed)), constant_values=True)
    bins = measures.reliability(probability, right)
    groups, crowded = error_by_column(counted, wrong, model.classes)
    return Evaluation(
        model=model.name,
        version=model.version,
        detector=pipeline.detector.name,
        classes=model.classes,
        min_probability=min_probability,
        accuracy=Rate.of(~wrong),
        accuracy_on_found=Rate.of(right),
        missed=Rate.of(np.arange(len(counted)) >= len(right)),
        confident=Rate.of(np.pad(confident, (0, len(missed)))),
        accuracy_when_confident=Rate.of(right[confident]),
        log_loss=measures.log_loss(prediction, found.labels) if bins else None,
        calibration_error=measures.calibration_error(bins) if bins else None,
        reliability=bins,
        coverage=measures.coverage_curve(probability, right, len(counted)) if bins else [],
        groups=groups,
        ungrouped_columns=crowded,
        missed_files=[str(photo.path) for photo in missed],
        unreadable_files={str(p.path): reason for p, reason in found.failed if reason != NO_FACE},
        copied_files={str(photo.path): reason for photo, reason in found.copies},
    )
