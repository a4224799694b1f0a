"""One run of `gpface watch`: frames in, and the three files out."""

from contextlib import ExitStack
from pathlib import Path
from typing import Self

from gpface.errors import UnwritableFileError
from gpface.model import Model
from gpface.results import Visit
from gpface.video.source import Frame, VideoSource
from gpface.video.track import PATIENCE
from gpface.video.watcher import Watcher
from gpface_training.audience.report import report
from gpface_training.audience.sheets import CountSheet, VisitSheet
from gpface_training.audience.totals import Totals

VISITS, COUNTS, REPORT = FILES = "visits.csv", "counts.csv", "report.html"


def check_unused(folder: Path) -> None:
    """A camera's results cannot be made again, so none are ever replaced."""
    if folder.exists() and not folder.is_dir():
        raise UnwritableFileError(f"{folder} is a file. Give --out a folder.")
    for name in FILES:
        if (folder / name).exists():
            raise UnwritableFileError(
                f"{folder} already holds {name}. Give --out another folder, or delete those files."
            )


class Study:
    """However the `with` block is left, the open visits are written, and then the report."""

    def __init__(
        self, source: VideoSource, watcher: Watcher, model: Model, folder: Path, interval: int
    ) -> None:
        self._source, self._watcher, self._model, self._folder = source, watcher, model, folder
        self._totals = Totals()
        # First, so that settings which do not suit this video leave no files behind.
        first = next(source.frames)
        watcher.see([model], first.pixels, first.number, first.time)
        folder.mkdir(parents=True, exist_ok=True)
        with ExitStack() as files:
            about = model.classes, source.began
            self._visits = files.enter_context(VisitSheet(folder / VISITS, *about))
            self._counts = files.enter_context(CountSheet(folder / COUNTS, *about, interval))
            self._files = files.pop_all()

    def see(self, frame: Frame) -> None:
        self._record(self._watcher.see([self._model], frame.pixels, frame.number, frame.time).ended)
        # By then, everyone who went missing in an interval has come back or left for good.
        self._counts.write_until(frame.time - PATIENCE - 0.01, self._watcher.open_spans())

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        with self._files:
            self._watcher.end_visits()
            self._record(self._watcher.take_ended())
            self._counts.finish(self._source.elapsed)
        page = report(self._source, self._model, self._totals, self._watcher.summary())
        (self._folder / REPORT).write_text(page, encoding="utf-8")

    def _record(self, visits: list[Visit]) -> None:
        for visit in visits:
            for keeper in (self._visits, self._counts, self._totals):
                keeper.add(visit)
