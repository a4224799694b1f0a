"""`visits.csv` and `counts.csv`. A row is in its file as soon as it is known."""

from collections.abc import Sequence
from datetime import datetime
from pathlib import Path

from gpface.results import Visit
from gpface.spreadsheet import Spreadsheet
from gpface_training.audience.intervals import Intervals


class VisitSheet(Spreadsheet):
    def __init__(self, path: Path, classes: Sequence[str], began: datetime | None) -> None:
        answer = ["label", "probability", "uncertain", "age", "age_low", "age_high"]
        each = [f"probability_{name}" for name in classes]
        super().__init__(path, ["visit", "start", "end", *answer, "facing_seconds", *each, "clock"])
        self._classes, self._began = classes, began

    def add(self, visit: Visit) -> None:
        ages = (visit.age.years, visit.age.low, visit.age.high) if visit.age else (None,) * 3
        self.write(
            [
                *(visit.visit, visit.start, visit.end),
                *(visit.label, visit.probability, visit.uncertain),
                *ages,
                visit.facing_seconds,
                *(visit.probabilities[name] for name in self._classes),
                _time_of_day(self._began, visit.start),
            ]
        )


class CountSheet(Spreadsheet):
    def __init__(
        self, path: Path, classes: Sequence[str], began: datetime | None, interval: int
    ) -> None:
        each = [f"visits_{name}" for name in classes]
        super().__init__(
            path, ["start", "end", "visits", *each, "uncertain", "arrivals", "present", "clock"]
        )
        self._classes, self._began, self._intervals = classes, began, Intervals(interval)

    def add(self, visit: Visit) -> None:
        self._intervals.add(visit)

    def write_until(self, time: float, open_spans: Sequence[tuple[float, float]]) -> None:
        """The intervals that are over by `time`, with the visits that are still open."""
        while (self._intervals.first + 1) * self._intervals.seconds <= time:
            for start, end in open_spans:
                self._intervals.add_stay(self._intervals.first, start, end)
            self._write_first(time)

    def finish(self, time: float) -> None:
        """The last interval may be short."""
        while self._intervals.first * self._intervals.seconds < time:
            self._write_first(time)

    def _write_first(self, latest: float) -> None:
        start = self._intervals.first * self._intervals.seconds
        end, sums = min(start + self._intervals.seconds, latest), self._intervals.take_first()
        self.write(
            [
                *(start, end, sums.ended.total()),
                *(sums.ended[label] for label in (*self._classes, None)),
                *(sums.arrivals, round(sums.seconds / (end - start), 3)),
                _time_of_day(self._began, start),
            ]
        )


def _time_of_day(began: datetime | None, seconds: float) -> datetime | None:
    # By way of a timestamp, so that a change to summer time is followed.
    return datetime.fromtimestamp(began.timestamp() + seconds) if began else None
