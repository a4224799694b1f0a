"""An evaluation as a spreadsheet, with a row for each photo."""

import re
from dataclasses import astuple
from pathlib import Path

from gpface.spreadsheet import Cell, Spreadsheet, cell_text
from gpface.text import folded
from gpface_training.evaluation.evaluate import Evaluation
from gpface_training.evaluation.photo_results import PhotoResult

_AGE, _BOX = ("apparent_age", "age_low", "age_high"), ("x", "y", "width", "height")


def write_rows(result: Evaluation, path: Path) -> None:
    ours = ["file", "label", "outcome", "answer", "probability", "uncertain"]
    ours += [f"probability_{name}" for name in result.classes]
    ours += ["second_opinion", *_AGE, "age_error", *_BOX, "reason"]
    header = list(ours)
    for name in result.photos[0].columns:
        while folded(name) in map(folded, header):
            name = f"table_{name}"
        header.append(name)
    with Spreadsheet(path, header) as sheet:
        for photo in result.photos:
            cells = map(_cells(photo).get, ours)
            sheet.write([*cells, *map(_as_typed, photo.columns.values())])


def _cells(photo: PhotoResult) -> dict[str, Cell]:
    cells: dict[str, Cell] = {"file": Path(photo.file), "label": photo.label}
    cells.update(outcome=photo.outcome, reason=photo.reason)
    if answer := photo.answer:
        cells.update(answer=answer.label, probability=answer.probability)
        cells.update(uncertain=answer.uncertain, second_opinion=answer.second_opinion)
        cells.update((f"probability_{name}", one) for name, one in answer.probabilities.items())
        cells.update(zip(_BOX, answer.box, strict=True))
        if answer.age:
            cells.update(zip(_AGE, astuple(answer.age), strict=True))
            if photo.true_age is not None:
                cells["age_error"] = answer.age.years - photo.true_age
    return cells


def _as_typed(cell: str) -> Cell:
    """A user's number stays a number, if a spreadsheet would show it just as it was typed."""
    if not re.fullmatch(r"-?[0-9]{1,9}(\.[0-9]*[1-9])?", cell):
        return cell
    number = float(cell) if "." in cell else int(cell)
    return number if cell_text(number) == cell else cell
