"""Pictures on disk."""

from pathlib import Path

from gpface.errors import UnreadableFileError

# Above any picture within the pixel limit; it keeps a stray video out of memory.
_MAX_FILE_BYTES = 2**30
# What people keep beside their photos. Anything else is opened, since content decides.
_OTHER_SUFFIXES = {".asf", ".csv", ".db", ".ini", ".json", ".md", ".pts", ".tsv", ".txt", ".xml"}


def picture_files(folder: Path) -> list[Path]:
    """Every file below `folder` that may be a picture, in order, leaving out hidden ones."""
    return sorted(
        path
        for path in folder.rglob("*")
        if path.is_file()
        and path.suffix.lower() not in _OTHER_SUFFIXES
        and not any(part.startswith((".", "__MACOSX")) for part in path.relative_to(folder).parts)
    )


def read_file(path: Path) -> bytes:
    try:
        if path.stat().st_size > _MAX_FILE_BYTES:
            raise UnreadableFileError("The file is over the limit of 1 GB.")
        return path.read_bytes()
    except OSError as error:
        raise UnreadableFileError(f"The file cannot be read: {error.strerror}.") from None
