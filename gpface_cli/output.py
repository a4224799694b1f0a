"""Printing. Users' text is never read as markup, and cannot steer the terminal."""

import json
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING

from rich import box
from rich.console import Console
from rich.progress import Progress
from rich.table import Table
from rich.text import Text

from gpface.text import printable

if TYPE_CHECKING:
    from gpface_training.data.photos import Photo

FACES_NOTICE = (
    "This model holds the training faces themselves, or enough to redraw them. "
    "Share it only where you may share those photos."
)

_out = Console(markup=False, highlight=False, emoji=False)
_err = Console(markup=False, highlight=False, emoji=False, stderr=True)


def say(text: str) -> None:
    _out.print(printable(text), soft_wrap=True)


def complain(text: str) -> None:
    _err.print(printable(text), soft_wrap=True)


def print_json(value: object, indent: int | None = None) -> None:
    """In ASCII, which is safe on any terminal and the same to any parser."""
    print(json.dumps(value, indent=indent))


def print_table(title: str, header: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
    table = Table(box=box.SIMPLE_HEAD, title=Text(printable(title), "bold"), title_justify="left")
    for name in header:
        table.add_column(Text(printable(name)), overflow="fold")
    for row in rows:
        table.add_row(*(Text(printable(cell)) for cell in row))
    _out.print(table)


class Terminal:
    """Shows training's progress: a `gpface_training.observer.Observer`."""

    @contextmanager
    def stage(self, description: str, steps: int | None = None) -> Iterator[Callable[[], None]]:
        """A bar on standard error, if that is a terminal. Gives the function that advances it."""
        with Progress(console=_err, transient=True, disable=not _err.is_terminal) as bar:
            task = bar.add_task(description, total=steps)
            yield lambda: bar.advance(task)

    def skipped(self, photos: "Sequence[tuple[Photo, str]]") -> None:
        for photo, reason in photos:
            complain(f"Skipped {photo.path}: {reason}")
