"""A set of labelled photos, from a folder with a subfolder for each label or from a CSV file."""

import os
import unicodedata
import warnings
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from gpface.files import picture_files
from gpface.text import folded, tidy
from gpface_training.data.table import read_table
from gpface_training.errors import DataError

FOLDER_TABLE = "labels.csv"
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
    # The table's other cells, by the column's name as it was typed.
    columns: dict[str, str] = field(default_factory=dict)

    def cell(self, column: str) -> str | None:
        cells = (cell for name, cell in self.columns.items() if folded(name) == folded(column))
        return next(cells, None)


def read_photos(data: Path, label: str | None = None) -> list[Photo]:
    """`label` names a table's column of labels.

    A label comes back in its commonest letter case; the usual genders as `male` and `female`.
    """
    if not data.exists():
        raise DataError(f"{data} does not exist.")
    if data.is_dir() and (data / FOLDER_TABLE).is_file():
        data /= FOLDER_TABLE
    if data.is_dir() and label is not None:
        raise DataError(f"--label names a column of a CSV file, and {data} has no {FOLDER_TABLE}.")
    photos = _from_folder(data) if data.is_dir() else list(_from_table(data, label))
    if not photos:
        raise DataError(
            f"{data} has no labelled pictures: use a subfolder for each label, or a CSV file."
        )
    spellings = _spellings([photo.label for photo in photos])
    return [replace(photo, label=spellings[folded(photo.label)]) for photo in photos]


def read_unlabelled(data: Path) -> list[Photo]:
    """Every picture below a folder, or those that a CSV file lists."""
    if not data.is_dir():
        return read_photos(data)
    if photos := [Photo(path, "", str(path)) for path in picture_files(data)]:
        return photos
    raise DataError(f"{data} has no pictures.")


def selected(photos: Sequence[Photo], condition: str) -> list[Photo]:
    """The photos whose table row has COLUMN=VALUE."""
    column, _, value = condition.partition("=")
    cells = ((photo, photo.cell(column)) for photo in photos)
    if kept := [p for p, cell in cells if cell is not None and folded(cell) == folded(value)]:
        return kept
    raise DataError(f"No row has {condition}. The columns are: {', '.join(photos[0].columns)}.")


def classes_of(photos: Sequence[Photo]) -> tuple[str, ...]:
    """In the alphabet's order, but `male` and then `female`. Of two, the second is positive."""
    labels = sorted({photo.label for photo in photos}, key=str.casefold)
    if len(labels) < 2:
        raise DataError(f"Every picture is labelled {labels[0]!r}; two labels are needed.")
    if all(label.lstrip("+-").replace(".", "").isdigit() for label in labels):
        raise DataError(
            f"{photos[0].origin}: the labels {labels[0]} and {labels[1]} do not say what they "
            "mean. Replace the numbers with names of classes, such as child and adult."
        )
    return GENDERS if set(labels) == set(GENDERS) else tuple(labels)


def two_classes(photos: Sequence[Photo]) -> tuple[str, ...]:
    """Refuses any label but the two commonest."""
    common = dict(Counter(photo.label for photo in photos).most_common(2))
    classes = classes_of([photo for photo in photos if photo.label in common])
    relabelled(photos, classes)
    return classes


def relabelled(photos: Sequence[Photo], classes: tuple[str, ...]) -> list[Photo]:
    """The photos with their labels spelt as in `classes`, which must hold them all."""
    known = {folded(label): label for label in classes}
    for photo in photos:
        if folded(photo.label) not in known:
            raise DataError(
                f"{photo.origin}: the label {photo.label!r} is neither "
                f"{' nor '.join(map(repr, classes))}."
            )
    return [replace(photo, label=known[folded(photo.label)]) for photo in photos]


def commonest_spellings(texts: Iterable[str]) -> dict[str, str]:
    """For each folded text, the way in which it is most often typed."""
    spellings: dict[str, str] = {}
    for text, _ in Counter(texts).most_common():
        spellings.setdefault(folded(text), text)
    return spellings


def _spellings(labels: list[str]) -> dict[str, str]:
    spellings = commonest_spellings(labels)
    # Letters stand for genders only where genders are what is labelled: "m" may go with "l".
    found = set(map(_SYNONYMS.get, spellings))
    return spellings | _SYNONYMS if None not in found or found >= set(GENDERS) else spellings


def _from_folder(folder: Path) -> list[Photo]:
    photos, loose = [], []
    for path in picture_files(folder):
        if len(parts := path.relative_to(folder).parts) < 2:
            loose.append(path)
            continue
        # A folder's name is bytes, and a label must be text that JSON can carry.
        label = parts[0].encode(errors="surrogateescape").decode(errors="backslashreplace")
        photos.append(Photo(path, tidy(label), str(path)))
    if photos and loose:
        message = f"Left out {len(loose)} outside any readable subfolder, such as {loose[0]}."
        warnings.warn(message, stacklevel=3)
    return photos


def _from_table(table: Path, label: str | None) -> Iterator[Photo]:
    for row in read_table(table, label):
        # macOS spells accents in file names in one way, and most editors in the other.
        name = row.file.replace("\\", "/")
        forms = (name, unicodedata.normalize("NFC", name), unicodedata.normalize("NFD", name))
        paths = [table.parent / form for form in forms]
        path = next(filter(os.path.exists, paths), paths[0])
        yield Photo(path, row.label, f"{table}, line {row.line}", row.others)
