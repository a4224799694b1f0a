"""A set of labelled photos, from a folder with a subfolder for each label or from a CSV file."""

import os
import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from gpface.files import picture_files
from gpface_training.data.table import read_table
from gpface_training.errors import DataError

GENDERS = ("male", "female")
_SYNONYMS = {
    **dict.fromkeys(("m", "male", "males", "man", "men"), "male"),
    **dict.fromkeys(("f", "w", "female", "females", "woman", "women"), "female"),
}


@dataclass(frozen=True)
class Photo:
    path: Path
    label: str
    # Where the label was given, for messages.
    origin: str
    columns: dict[str, str] = field(default_factory=dict)


def read_photos(data: Path) -> list[Photo]:
    """A label comes back in its commonest letter case; the usual genders as `male` and `female`."""
    if not data.exists():
        raise DataError(f"{data} does not exist.")
    if data.is_dir() and (data / "labels.csv").is_file():
        data /= "labels.csv"
    photos = list(_from_folder(data) if data.is_dir() else _from_table(data))
    if not photos:
        raise DataError(
            f"{data} has no labelled pictures: use a subfolder for each label, or a CSV file."
        )
    spellings = _spellings([photo.label for photo in photos])
    unique: dict[Path, Photo] = {}
    for photo in photos:
        label = spellings[photo.label.casefold()]
        first = unique.setdefault(photo.path.resolve(), replace(photo, label=label))
        if first.label != label:
            raise DataError(
                f"{photo.origin}: {photo.path.name} is labelled {label!r} here, "
                f"but {first.label!r} at {first.origin}."
            )
    return list(unique.values())


def read_unlabelled(data: Path) -> list[Photo]:
    """Every picture below a folder, or those that a CSV file lists."""
    if not data.is_dir():
        return read_photos(data)
    if photos := [Photo(path, "", str(path)) for path in picture_files(data)]:
        return photos
    raise DataError(f"{data} has no pictures.")


def selected(photos: Sequence[Photo], condition: str) -> list[Photo]:
    """The photos whose table row has COLUMN=VALUE."""
    column, _, value = (part.strip().casefold() for part in condition.partition("="))
    if kept := [p for p in photos if column in p.columns and p.columns[column].casefold() == value]:
        return kept
    raise DataError(f"No row has {condition}. The columns are: {', '.join(photos[0].columns)}.")


def two_classes(photos: Sequence[Photo]) -> tuple[str, str]:
    """The negative class, then the positive one, which for genders is `female`."""
    common = [label for label, _ in Counter(photo.label for photo in photos).most_common(2)]
    if len(common) < 2:
        raise DataError(f"Every picture is labelled {common[0]!r}; two labels are needed.")
    first, second = GENDERS if set(common) == set(GENDERS) else sorted(common, key=str.casefold)
    relabelled(photos, (first, second))
    if all(label.lstrip("+-").replace(".", "").isdigit() for label in common):
        raise DataError(
            f"{photos[0].origin}: the labels {first} and {second} do not say what they mean. "
            "Replace them with names, such as female and male."
        )
    return first, second


def relabelled(photos: Sequence[Photo], classes: tuple[str, ...]) -> list[Photo]:
    """The photos with their labels spelt as in `classes`, which must hold them all."""
    known = {label.casefold(): label for label in classes}
    for photo in photos:
        if photo.label.casefold() not in known:
            raise DataError(
                f"{photo.origin}: the label {photo.label!r} is neither "
                f"{classes[0]!r} nor {classes[1]!r}."
            )
    return [replace(photo, label=known[photo.label.casefold()]) for photo in photos]


def _spellings(labels: list[str]) -> dict[str, str]:
    # Letters stand for genders only where genders are what is labelled: "m" may go with "l".
    found = {_SYNONYMS.get(label.casefold()) for label in labels}
    spellings = dict(_SYNONYMS) if None not in found or found >= set(GENDERS) else {}
    for label, _ in Counter(labels).most_common():
        spellings.setdefault(label.casefold(), label)
    return spellings


def _from_folder(folder: Path) -> Iterator[Photo]:
    for path in picture_files(folder):
        label, *rest = path.relative_to(folder).parts
        if rest:
            yield Photo(path, _normal(label), str(path))


def _from_table(table: Path) -> Iterator[Photo]:
    for row in read_table(table):
        # macOS spells accents in file names in one way, and most editors in the other.
        name = row.file.replace("\\", "/")
        paths = [table.parent / unicodedata.normalize(form, name) for form in ("NFC", "NFD")]
        path = next(filter(os.path.exists, paths), table.parent / name)
        yield Photo(path, _normal(row.label), f"{table}, line {row.line}", row.others)


def _normal(label: str) -> str:
    return unicodedata.normalize("NFKC", " ".join(label.split()))
