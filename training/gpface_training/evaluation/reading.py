"""Reads the photos that a model is to be measured on: labelled, or with ages alone."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from gpface.text import folded
from gpface_training.data.photos import Photo, read_photos, relabelled
from gpface_training.errors import DataError, NoLabelColumnError
from gpface_training.evaluation.ages import is_age_column


def photos_for(
    classes: tuple[str, ...], data: Path, column: str | None
) -> tuple[list[Photo], str | None]:
    """Also gives the column that was read as the label, if that is none of the usual ones."""
    try:
        photos = read_photos(data, column)
    except NoLabelColumnError as no_labels:
        if column or "age" not in map(folded, no_labels.columns):
            raise
        photos = read_photos(data, column := "age")
    if column and is_age_column(column) and not _any_of(classes, [one.label for one in photos]):
        ages = (replace(one, label="", columns={column: one.label} | one.columns) for one in photos)
        return list(ages), None
    return photos, column


def labelled_as(classes: tuple[str, ...], photos: Sequence[Photo]) -> list[Photo]:
    """`relabelled`, whose refusal names a column that does hold the model's classes."""
    try:
        return relabelled(photos, classes)
    except DataError as error:
        for name in photos[0].columns:
            if _any_of(classes, [photo.columns[name] for photo in photos]):
                raise DataError(f"{error} For the column {name}, add --label {name!r}.") from None
        raise


def _any_of(classes: tuple[str, ...], cells: list[str]) -> bool:
    return not set(map(folded, classes)).isdisjoint(map(folded, set(cells)))
