"""Printing. Users' text is never read as markup, and cannot steer the terminal."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from rich import box
from rich.console import Console
from rich.progress import Progress
from rich.table import Table
from rich.text import Text

from gpface.errors import UnwritableFileError

if TYPE_CHECKING:
    from gpface_training.data.photos import Photo

FACES_NOTICE = (
    "This model holds the training faces themselves, or enough to redraw them. "
    "Share it only where you may share those photos."
)

_out = Console(markup=False, highlight=False, emoji=False)
_err = Console(markup=False, highlight=False, emoji=False, stderr=True)


def say(text: str) -> None:
    _out.print(_printable(text), soft_wrap=True)


def complain(text: str) -> None:
    _err.print(_printable(text), soft_wrap=True)


def report_skipped(skipped: "Sequence[tuple[Photo, str]]") -> None:
    for photo, reason in skipped:
        complain(f"Skipped {photo.path}: {reason}")


def print_table(title: str, header: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
    table = Table(box=box.SIMPLE_HEAD, title=Text(_printable(title), "bold"), title_justify="left")
    for name in header:
        table.add_column(Text(_printable(name)), overflow="fold")
    for row in rows:
        table.add_row(*(Text(_printable(cell)) for cell in row))
    _out.print(table)


@contextmanager
def progress(description: str, total: int | None = None) -> Iterator[Callable[[], None]]:
    """A bar on standard error, if that is a terminal. Gives the function that advances it."""
    with Progress(console=_err, transient=True, disable=not _err.is_terminal) as bar:
        task = bar.add_task(description, total=total)
        yield lambda: bar.advance(task)


def check_writable(path: Path | None, *suffixes: str) -> None:
    """Say so before the work, not after it."""
    if path and (path.is_dir() or not path.parent.is_dir()):
        raise UnwritableFileError(
            f"{path} cannot be written: give a file name in an existing folder."
        )
    if path and suffixes and path.suffix.lower() not in suffixes:
        raise UnwritableFileError(f"{path} must end in {' or '.join(suffixes)}.")


def _printable(text: str) -> str:
    return "".join(letter if letter.isprintable() else ascii(letter)[1:-1] for letter in text)
