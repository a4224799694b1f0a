"""Pictures on disk."""

import os
from collections.abc import Iterator
from pathlib import Path

from gpface.errors import UnreadableFileError

# Above any picture within the pixel limit; it keeps a stray video out of memory.
_MAX_FILE_BYTES = 2**30
# What people and our commands keep beside photos. Anything else is opened, since content decides.
_OTHER_SUFFIXES = {
    *(".asf", ".csv", ".db", ".html", ".ini", ".json", ".md"),
    *(".pdf", ".pts", ".svg", ".tsv", ".txt", ".xml"),
}
_OTHER_NAMES = {"__MACOSX", "gpface-compare.png", "gpface-modes.png"}


def picture_files(folder: Path) -> list[Path]:
    """Every file below `folder` that may be a picture, in order, leaving out hidden ones.

    Links are followed. A broken link or a locked folder is listed, so that reading it says why.
    """
    return sorted(_walk(folder, frozenset()))


def _walk(folder: Path, above: frozenset[Path]) -> Iterator[Path]:
    if (real := folder.resolve()) in above:
        return
    try:
        entries = list(os.scandir(folder))
    except OSError:
        yield folder
        return
    for path in map(Path, entries):
        if path.name.startswith(".") or path.name in _OTHER_NAMES:
            continue
        if os.path.isdir(path):  # noqa: PTH112 (Path.is_dir raises for a link into a locked folder)
            yield from _walk(path, above | {real})
        elif path.suffix.lower() not in _OTHER_SUFFIXES and not _is_device_or_pipe(path):
            yield path


def _is_device_or_pipe(path: Path) -> bool:
    return os.path.exists(path) and not path.is_file()  # noqa: PTH110


def read_file(path: Path) -> bytes:
    try:
        if path.stat().st_size > _MAX_FILE_BYTES:
            raise UnreadableFileError("The file is over the limit of 1 GB.")
        return path.read_bytes()
    except OSError as error:
        raise UnreadableFileError(f"The file cannot be read: {error.strerror}.") from None
    except ValueError:
        raise UnreadableFileError("No file on this system can have that name.") from None
