"""What a model, as it is served, says of each photo."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from gpface.arrays import Floats
from gpface.locator import Face
from gpface.model import Model
from gpface.picture import Picture
from gpface.pipeline import Pipeline
from gpface.recipes import Recipe
from gpface_training.data.extraction import NO_FACE, extract
from gpface_training.data.photos import Photo
from gpface_training.evaluation.ages import ApparentAge, age_column, read_age
from gpface_training.observer import Progress

Outcome = Literal["right", "wrong", "unlabelled", "no face", "unreadable", "copy"]


@dataclass(frozen=True)
class Answer:
    label: str
    probability: float
    uncertain: bool
    probabilities: dict[str, float]
    second_opinion: bool
    age: ApparentAge | None
    # x, y, width and height of the face that was judged.
    box: tuple[int, ...]


@dataclass(frozen=True)
class PhotoResult:
    file: str
    label: str
    # The table's other cells.
    columns: dict[str, str]
    outcome: Outcome
    answer: Answer | None = None
    # Why there is no answer.
    reason: str | None = None
    # What the answer's age is measured against.
    true_age: float | None = None


def judge_photos(
    model: Model,
    photos: Sequence[Photo],
    pipeline: Pipeline,
    min_probability: float,
    progress: Progress,
) -> list[PhotoResult]:
    """A result for each of `photos`, in their order."""
    # A photo that is listed twice must be two objects, to be told apart below.
    photos, results = [replace(photo) for photo in photos], {}
    found = extract(photos, pipeline, _Judge("judgement", model.recipe.locator, model), progress)
    column = age_column(photos[0].columns)
    for photo, row in zip(found.used, found.features, strict=True):
        answer = _answer(row, model.classes, min_probability)
        verdict: Outcome = "right" if answer.label == photo.label else "wrong"
        span = read_age(photo.columns[column]) if column else None
        true_age = span.stand_in(answer.age.years) if span and answer.age else None
        result = _result(photo, verdict if photo.label else "unlabelled")
        results[id(photo)] = replace(result, answer=answer, true_age=true_age)
    for photo, reason in found.failed:
        results[id(photo)] = _result(
            photo, "no face" if reason == NO_FACE else "unreadable", reason
        )
    for photo, reason in found.copies:
        results[id(photo)] = _result(photo, "copy", reason)
    return [results[id(photo)] for photo in photos]


def gives_age(model: Model) -> bool:
    """Only a reading tells, so it reads a face on an empty picture."""
    locator = model.recipe.locator
    face = Face(32 * (locator.template.points + 1 + 1j), locator)
    return model.recipe.read(Picture(np.zeros((64, 64, 3), np.uint8)), [face]).ages is not None


@dataclass(frozen=True)
class _Judge(Recipe):
    """Its row is a whole judgement: box, second opinion, probabilities, and ages if any."""

    model: Model

    def features(self, picture: Picture, faces: Sequence[Face]) -> Floats:
        prediction, ages, second_opinion = self.model.judge(picture, faces)
        boxes = np.array([face.box(picture) for face in faces])
        columns = [boxes, second_opinion, prediction.probabilities]
        return np.column_stack(columns if ages is None else [*columns, ages])


def _answer(row: Floats, classes: tuple[str, ...], min_probability: float) -> Answer:
    box, asked, shares, ages = (part.tolist() for part in np.split(row, [4, 5, 5 + len(classes)]))
    probability = max(shares)
    return Answer(
        label=classes[shares.index(probability)],
        probability=probability,
        uncertain=probability < min_probability,
        probabilities=dict(zip(classes, shares, strict=True)),
        second_opinion=bool(asked[0]),
        age=ApparentAge(*map(round, ages)) if ages else None,
        box=tuple(map(int, box)),
    )


def _result(photo: Photo, outcome: Outcome, reason: str | None = None) -> PhotoResult:
    return PhotoResult(str(photo.path), photo.label, photo.columns, outcome, reason=reason)
