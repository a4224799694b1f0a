"""Apparent age against a table's ages, over all photos and by group."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from gpface_training.data.photos import Photo
from gpface_training.evaluation.ages import AgeError, age_column, read_age
from gpface_training.evaluation.groups import members_by_column
from gpface_training.evaluation.photo_results import PhotoResult


@dataclass(frozen=True)
class AgeEvidence:
    """Over the faces found whose age the table gives."""

    column: str
    # None if there is no such face.
    overall: AgeError | None
    groups: dict[str, dict[str, AgeError]]
    # How many of the ages are bands, such as 20-29.
    bands: int
    # The cells that are neither empty nor an age, by where they stand.
    unreadable: dict[str, str]


def age_evidence(photos: Sequence[Photo], results: Sequence[PhotoResult]) -> AgeEvidence | None:
    """`results` are those of `photos`. None if the table has no column of ages."""
    if (column := age_column(photos[0].columns)) is None:
        return None

    def error(places: Iterable[int]) -> AgeError | None:
        pairs = [
            (one.answer.age, one.true_age)
            for one in map(results.__getitem__, places)
            if one.answer and one.answer.age and one.true_age is not None
        ]
        return AgeError.of(pairs) if pairs else None

    spans = [read_age(one.columns[column]) for one in results if one.true_age is not None]
    cells = {photo.origin: photo.columns[column] for photo in photos}
    return AgeEvidence(
        column=column,
        overall=error(range(len(results))),
        groups={
            name: {value: found for value, rows in groups.items() if (found := error(rows))}
            for name, groups in members_by_column(photos)[0].items()
        },
        bands=sum(span.youngest < span.oldest for span in spans if span),
        unreadable={origin: cell for origin, cell in cells.items() if cell and not read_age(cell)},
    )
