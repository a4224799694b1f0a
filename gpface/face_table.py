"""The table that `gpface classify --csv` writes, and takes up again after an interruption."""

import os
from collections.abc import Iterable, Sequence
from functools import lru_cache
from pathlib import Path

from gpface.batch import Job, Outcome
from gpface.errors import DecoderUnavailableError, GpfaceError, UnreadableFileError
from gpface.results import FaceResult
from gpface.resuming import Row, Written, other_table
from gpface.shares import ShareTally
from gpface.spreadsheet import Cell, Spreadsheet, cell_text

# These say nothing about the picture, so another run may do better.
_PASSING = (UnreadableFileError.code, DecoderUnavailableError.code)
_VERDICT = ("label", "probability", "uncertain")


class FaceTable:
    """A row for each face, and one for each file without any. Enter it to write.

    `remaining` are the files that it lacks. `tally` has been given every face that it holds.
    """

    def __init__(self, path: Path, job: Job, files: Sequence[Path], tally: ShareTally) -> None:
        self._path, self._tally = path, tally
        self._folder, self._header = path.parent.resolve(), _header(job)
        self._made_by = _made_by(job)
        self._chances = [f"probability_{name}" for name in job.model.classes]
        self._real_folder = lru_cache(1024)(os.path.realpath)
        wanted = {self._key(self._name(file)): file for file in files}
        wanted.pop(self._key(Path(path.name)), None)
        self.total, self.failures = len(wanted), 0

        def is_worth_another_try(row: Row) -> bool:
            file = wanted.get(self._key(Path(row["file"]))) if row["status"] in _PASSING else None
            return bool(file and os.access(file, os.R_OK) and file.is_file())

        written = Written(path, self._header, ending=self._made_by["options"])
        for row in written.rows(dropping=is_worth_another_try):
            self._recall(row)
            if wanted.pop(self._key(Path(row["file"])), None):
                self.failures += bool(row["error"].strip())
        written.repair()
        self.remaining = list(wanted.values())

    def __enter__(self) -> "FaceTable":
        self._sheet = Spreadsheet(self._path, self._header, append=self._path.is_file())
        return self

    def __exit__(self, *_: object) -> None:
        self._sheet.close()

    def add(self, file: Path, outcome: Outcome) -> None:
        rows = ({"file": self._name(file)} | row | self._made_by for row in _rows(outcome))
        self._sheet.write_all(map(row.get, self._header) for row in rows)

    def _recall(self, row: Row) -> None:
        for column, ours in self._made_by.items():
            if row[column] != cell_text(ours):
                raise other_table(self._path, f"has the {column} {row[column]!r}, not {ours!r}")
        if any(row[column].strip() for column in self._chances):
            try:
                chances = (float(row[column]) for column in self._chances)
                self._tally.add(dict(zip(self._tally.classes, chances, strict=True)))
            except ValueError:
                raise other_table(self._path, f"has wrong numbers for {row['file']}") from None

    def _name(self, file: Path) -> Path:
        """From the table's own folder, so that it means the same wherever the command is run."""
        if file.is_absolute() or self._folder == Path.cwd():
            return file
        return Path(os.path.relpath(Path(self._real_folder(file.parent), file.name), self._folder))

    def _key(self, name: Path) -> str:
        """The same for every spelling of a file's path."""
        name = self._folder / cell_text(name)
        return f"{self._real_folder(name.parent)}/{name.name}"


def _header(job: Job) -> list[str]:
    further = dict.fromkeys(model.name for model in job.also)
    return [
        *("file", "status", "face", "faces", *_VERDICT),
        *(f"probability_{name}" for name in job.model.classes),
        *("age", "age_low", "age_high", "yaw", "pitch", "roll", "x", "y", "width", "height"),
        *(f"{name}_{field}" for name in further for field in _VERDICT),
        *("error", *_made_by(job)),
    ]


def _made_by(job: Job) -> dict[str, str]:
    """Rows that differ in these do not belong in one table."""
    options = vars(job.options) | {
        "min_face": job.pipeline.settings.min_face,
        "detector": job.pipeline.detector.name,
    }
    return {
        "model": ", ".join(f"{model.name} {model.version}" for model in (job.model, *job.also)),
        "options": " ".join(f"{key}={value}" for key, value in options.items() if value),
    }


def _rows(outcome: Outcome) -> Iterable[dict[str, Cell]]:
    if isinstance(outcome, GpfaceError):
        return [{"status": outcome.code, "error": str(outcome)}]
    count = len(outcome.faces)
    return [
        {"status": "ok", "face": number, "faces": count, **_cells(face)}
        for number, face in enumerate(outcome.faces, 1)
    ] or [{"status": "no_face", "faces": 0}]


def _cells(face: FaceResult) -> dict[str, Cell]:
    cells = {field: getattr(face, field) for field in _VERDICT} | vars(face.pose) | vars(face.box)
    cells |= {f"probability_{name}": chance for name, chance in face.probabilities.items()}
    if face.age:
        cells |= {"age": face.age.years, "age_low": face.age.low, "age_high": face.age.high}
    for name, verdict in face.also.items():
        cells |= {f"{name}_{field}": getattr(verdict, field) for field in _VERDICT}
    return cells
