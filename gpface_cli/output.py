"""Printing. Users' text is never read as markup, and cannot steer the terminal."""

import json
import sys
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING

from gpface.text import printable

# rich is imported where it is used, so that a command that draws nothing starts sooner.
if TYPE_CHECKING:
    from rich.console import Console

    from gpface_training.data.photos import Photo

FACES_NOTICE = (
    "This model holds the training faces themselves, or enough to redraw them. "
    "Share it only where you may share those photos."
)
_SECONDS_BETWEEN_LINES = 10


def _console(*, stderr: bool = False) -> "Console":
    from rich.console import Console

    return Console(markup=False, highlight=False, emoji=False, stderr=stderr)


def say(text: str) -> None:
    print(printable(text), flush=True)


def complain(text: str) -> None:
    print(printable(text), file=sys.stderr, flush=True)


def print_json(value: object, indent: int | None = None) -> None:
    """In ASCII, which is safe on any terminal and the same to any parser."""
    print(json.dumps(value, indent=indent))


def print_table(title: str, header: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
    from rich import box
    from rich.table import Table
    from rich.text import Text

    table = Table(box=box.SIMPLE_HEAD, title=Text(printable(title), "bold"), title_justify="left")
    for name in header:
        table.add_column(Text(printable(name)), overflow="fold")
    for row in rows:
        table.add_row(*(Text(printable(cell)) for cell in row))
    _console().print(table)


@contextmanager
def counting(what: str, total: int, done: int = 0) -> Iterator[Callable[[], None]]:
    """Progress on standard error: a bar on a terminal, and a line now and then in a log."""
    due = time.monotonic() + _SECONDS_BETWEEN_LINES

    def count() -> None:
        nonlocal done, due
        done += 1
        advance()
        if not sys.stderr.isatty() and (time.monotonic() > due or done == total):
            complain(f"{done} of {total} {what}")
            due = time.monotonic() + _SECONDS_BETWEEN_LINES

    with Terminal().stage(f"{total - done} {what}", total - done) as advance:
        yield count


class Terminal:
    """Shows training's progress: a `gpface_training.observer.Observer`."""

    @contextmanager
    def stage(self, description: str, steps: int | None = None) -> Iterator[Callable[[], None]]:
        """A bar on standard error, if that is a terminal. Gives the function that advances it."""
        if not sys.stderr.isatty():
            yield lambda: None
            return
        from rich.progress import Progress

        # Lines for the same terminal go above the bar; lines for a pipe must stay in the pipe.
        shared = sys.stdout.isatty()
        with Progress(console=_console(stderr=True), transient=True, redirect_stdout=shared) as bar:
            task = bar.add_task(description, total=steps)
            yield lambda: bar.advance(task)

    def skipped(self, photos: "Sequence[tuple[Photo, str]]") -> None:
        for photo, reason in photos:
            complain(f"Skipped {photo.path}: {reason}")


def show_shares(
    shares: Mapping[str, object], count: int, noun: str, show: Callable[[str], None] = say
) -> None:
    show(f"Shares among {count} {noun}{'s' * (count > 1)}, by how they appear, with 95% intervals:")
    for name, share in shares.items():
        show(f"  {name} {share}")
