"""Checks a file that a command will write, before the work and not after it."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from gpface.errors import UnwritableFileError

if TYPE_CHECKING:
    from gpface.settings import Settings
    from gpface_training.data.photos import Photo

FIGURE_SUFFIXES = (".png", ".svg", ".pdf")


def check_writable(path: Path, suffixes: Sequence[str] = (), inputs: Iterable[Path] = ()) -> None:
    """No output replaces one of `inputs`, under whatever name or link."""
    if path.is_dir() or not path.parent.is_dir():
        raise UnwritableFileError(
            f"{path} cannot be written: give a file name in an existing folder."
        )
    if path.exists():
        for source in inputs:
            if _is_same(path, source):
                raise UnwritableFileError(
                    f"Writing {path} would replace the input {source}. Choose another name."
                )
    if suffixes and path.suffix.lower() not in suffixes:
        raise UnwritableFileError(f"{path} must end in {' or '.join(suffixes)}.")


def inputs_of(data: Path, photos: "Iterable[Photo]", settings: "Settings") -> Iterator[Path]:
    """Every file that a command on these photos may read."""
    from gpface_store.store import BUNDLED
    from gpface_training.appearance.landmark_files import landmark_file
    from gpface_training.data.photos import FOLDER_TABLE

    yield from filter(None, (data, data / FOLDER_TABLE, settings.detector_path))
    for store in (settings.store, BUNDLED):
        yield from store.glob("*/active")
        for manifest in store.glob("*/*/manifest.json"):
            yield from manifest.parent.iterdir()
    for photo in photos:
        yield from filter(None, (photo.path, landmark_file(photo.path)))


def _is_same(path: Path, source: Path) -> bool:
    with suppress(OSError, ValueError):
        return path.samefile(source)
    return False
