"""An evaluation as a spreadsheet, with a row for each photo."""

from collections.abc import Iterator
from dataclasses import astuple
from pathlib import Path

from gpface.spreadsheet import Cell, Spreadsheet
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
            cells = dict(_cells(photo))
            sheet.write([*map(cells.get, ours), *photo.columns.values()])


def _cells(photo: PhotoResult) -> Iterator[tuple[str, Cell]]:
    yield from {"file": Path(photo.file), "label": photo.label}.items()
    yield from {"outcome": photo.outcome, "reason": photo.reason}.items()
    if answer := photo.answer:
        yield from {"answer": answer.label, "probability": answer.probability}.items()
        yield from {"uncertain": answer.uncertain, "second_opinion": answer.second_opinion}.items()
        yield from ((f"probability_{name}", one) for name, one in answer.probabilities.items())
        yield from zip(_BOX, answer.box, strict=True)
        if answer.age:
            yield from zip(_AGE, astuple(answer.age), strict=True)
            if photo.true_age is not None:
                yield "age_error", answer.age.years - photo.true_age
