"""Runs a model on labelled photos and gathers the evidence."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import compress

import numpy as np

from gpface.classifiers.second_opinion import SecondOpinion
from gpface.limits import MIN_PROBABILITY
from gpface.model import Model
from gpface.pipeline import Pipeline
from gpface_training.data.photos import Photo
from gpface_training.errors import DataError
from gpface_training.evaluation import measures
from gpface_training.evaluation.age_evidence import AgeEvidence, age_evidence
from gpface_training.evaluation.groups import (
    Group,
    error_by_column,
    members_by_column,
    natural_order,
)
from gpface_training.evaluation.measures import CoveragePoint, Rate, ReliabilityBin, Threshold
from gpface_training.evaluation.photo_results import Outcome, PhotoResult, gives_age, judge_photos
from gpface_training.evaluation.reading import labelled_as
from gpface_training.observer import Progress


@dataclass(frozen=True)
class Evaluation:
    """A missed face is an error in `accuracy` and `groups`. Other skipped files count nowhere.

    For photos with ages and no labels, whatever needs a label is empty.
    """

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
    # Of the faces found. None for a model that has no second opinion.
    second_opinion: Rate | None
    log_loss: float | None
    calibration_error: float | None
    reliability: list[ReliabilityBin]
    coverage: list[CoveragePoint]
    thresholds: list[Threshold]
    # The faces found, by their label and then by the answer.
    confusion: dict[str, dict[str, int]]
    groups: dict[str, dict[str, Group]]
    ungrouped_columns: list[str]
    # None unless both the table and the model give ages.
    age: AgeEvidence | None
    missed_files: list[str]
    unreadable_files: dict[str, str]
    copied_files: dict[str, str]
    photos: list[PhotoResult]


def evaluate(
    model: Model,
    photos: Sequence[Photo],
    pipeline: Pipeline,
    min_probability: float = MIN_PROBABILITY,
    progress: Progress = lambda: None,
    *,
    label_column: str | None = None,
) -> Evaluation:
    """`label_column` names the first of the groups."""
    is_labelled, has_age = any(photo.label for photo in photos), gives_age(model)
    if is_labelled:
        photos = labelled_as(model.classes, photos)
    elif not has_age:
        raise DataError(
            f"Model {model.name!r} gives no age, and these photos have no label that it knows: "
            f"{', '.join(model.classes)}."
        )
    results = judge_photos(model, photos, pipeline, min_probability, progress)
    counts = [one.outcome not in ("unreadable", "copy") for one in results]
    if not any(counts):
        raise DataError(
            f"No picture could be used. The first is {results[0].file}: {results[0].reason}"
        )
    photos, counted = list(compress(photos, counts)), list(compress(results, counts))

    labelled = counted if is_labelled else []
    judged = [(one.label, one.answer) for one in labelled if one.answer]
    probability = np.array([answer.probability for _, answer in judged])
    right = np.array([answer.label == label for label, answer in judged], bool)
    of_truth = np.array([answer.probabilities[label] for label, answer in judged])
    wrong = np.array([one.outcome != "right" for one in labelled], bool)
    bins = measures.reliability(probability, right)
    thresholds = {
        least: Threshold.at(least, probability, right, len(labelled))
        for least in measures.thresholds(len(model.classes), min_probability)
    }
    groups, crowded = (
        error_by_column(photos, wrong, model.classes, label_column)
        if is_labelled
        else ({}, members_by_column(photos)[1])
    )
    asked = Rate.of([one.answer.second_opinion for one in counted if one.answer])
    pairs = Counter((label, answer.label) for label, answer in judged)
    names = sorted(model.classes, key=natural_order) if is_labelled else []

    def reasons(outcome: Outcome) -> dict[str, str]:
        return {one.file: one.reason or "" for one in results if one.outcome == outcome}

    return Evaluation(
        model=model.name,
        version=model.version,
        detector=pipeline.detector.name,
        classes=model.classes,
        min_probability=min_probability,
        accuracy=Rate.of(~wrong),
        accuracy_on_found=Rate.of(right),
        missed=Rate.of([one.answer is None for one in counted]),
        confident=thresholds[min_probability].answered,
        accuracy_when_confident=thresholds[min_probability].right,
        second_opinion=asked if isinstance(model.classifier, SecondOpinion) else None,
        log_loss=measures.log_loss(of_truth) if bins else None,
        calibration_error=measures.calibration_error(bins) if bins else None,
        reliability=bins,
        coverage=measures.coverage_curve(probability, right, len(labelled)) if bins else [],
        thresholds=list(thresholds.values()) if is_labelled else [],
        confusion={label: {answer: pairs[label, answer] for answer in names} for label in names},
        groups=groups,
        ungrouped_columns=crowded,
        age=age_evidence(photos, counted) if has_age else None,
        missed_files=list(reasons("no face")),
        unreadable_files=reasons("unreadable"),
        copied_files=reasons("copy"),
        photos=results,
    )
