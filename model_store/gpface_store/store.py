"""A folder of named models, each with immutable versions and a pointer to the active one."""

import os
import re
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from platformdirs import user_data_path

from gpface_store.errors import (
    ModelInUseError,
    ModelNameError,
    UnknownModelError,
    UnreadableModelError,
)
from gpface_store.version import (
    MANIFEST,
    Manifest,
    Version,
    read_manifest,
    read_version,
    version_of,
    write_manifest,
)

DEFAULT_MODEL, ACCURATE_MODEL = "default", "accurate"
BUNDLED = Path(__file__).parent / "bundled"
_POINTER = "active"
_NAME = re.compile(r"\w[\w.-]{0,59}")
_VERSION = re.compile(r"[0-9a-f]{12}")


def check_name(name: str) -> None:
    if not _NAME.fullmatch(name):
        raise ModelNameError(
            f"{name!r} cannot name a model: use up to 60 letters, digits, '_', '-' or '.', "
            "beginning with a letter or digit."
        )


def default_root() -> Path:
    return Path(os.environ.get("GPFACE_STORE") or user_data_path("gpface") / "models")


class ModelStore:
    """The bundled model shows through wherever `root` has no active version of that name."""

    def __init__(self, root: Path | str | None = None) -> None:
        self.root = Path(root or default_root())

    def names(self) -> list[str]:
        found = (path for root in (self.root, BUNDLED) for path in root.glob("*/*"))
        return sorted({path.parent.name for path in found if _VERSION.fullmatch(path.name)})

    def versions(self, name: str) -> list[str]:
        found = (path.name for home in self._homes(name) for path in home.glob("*"))
        return sorted(set(filter(_VERSION.fullmatch, found)))

    def active_version(self, name: str) -> str:
        for pointer in (folder / _POINTER for folder in self._homes(name)):
            try:
                version = pointer.read_text(encoding="ascii", errors="replace").strip()
            except (FileNotFoundError, NotADirectoryError):
                continue
            except OSError as error:
                raise UnreadableModelError(f"{pointer} cannot be read: {error.strerror}.") from None
            if not _VERSION.fullmatch(version) or not (pointer.parent / version).is_dir():
                raise UnreadableModelError(f"{pointer} is damaged: it names no stored version.")
            return version
        advice = f" To get it, run: gpface models fetch {name}" if name == ACCURATE_MODEL else ""
        raise UnknownModelError(f"There is no active model named {name!r}.{advice}")

    def folder(self, name: str, version: str | None = None) -> Path:
        """Of the active version, unless one is named."""
        version = self.active_version(name) if version is None else version
        for home in self._homes(name):
            if _VERSION.fullmatch(version) and (home / version).is_dir():
                return home / version
        raise UnknownModelError(f"Model {name!r} has no version {version!r}.")

    def manifest(self, name: str, version: str | None = None) -> Manifest:
        return read_manifest(self.folder(name, version))

    def load(self, name: str = DEFAULT_MODEL, version: str | None = None) -> Version:
        return read_version(self.folder(name, version))

    def save(self, name: str, fields: Manifest, files: dict[str, bytes]) -> str:
        """Add a version, without making it the active one."""
        check_name(name)
        files = files | {MANIFEST: write_manifest(fields, files)}
        version = version_of(files[MANIFEST])
        with _staging(self.root / name) as staging:
            for file_name, content in files.items():
                _write_durably(staging / file_name, content)
            try:
                staging.rename(self.root / name / version)
            except OSError:
                # A version is named by its content, so another run may have just stored this one.
                if version not in self.versions(name):
                    raise
        return version

    def promote(self, name: str, version: str) -> None:
        """Make a version the active one, once it has proved whole."""
        folder = self.load(name, version).folder
        pointer = self.root / name / _POINTER
        if folder.parent != pointer.parent:
            # A pointer to a bundled version would dangle after the next upgrade.
            pointer.unlink(missing_ok=True)
            return
        with _staging(pointer.parent) as staging:
            _write_durably(staging / _POINTER, f"{version}\n".encode())
            (staging / _POINTER).replace(pointer)

    def remove(self, name: str, version: str | None = None) -> list[str]:
        """Delete one version, or all of them, and nothing else. Gives the versions that went."""
        home = self.root / name
        own = [one for one in self.versions(name) if self.folder(name, one).parent == home]
        doomed = own if version is None else [self.folder(name, version).name]
        if not self.versions(name):
            raise UnknownModelError(f"There is no model named {name!r}.")
        if self.root == BUNDLED or not doomed or not set(doomed) <= set(own):
            raise ModelInUseError("The bundled model is part of the package and cannot be removed.")
        if doomed == own:
            (home / _POINTER).unlink(missing_ok=True)
        with suppress(UnknownModelError, UnreadableModelError):
            if doomed != own and self.active_version(name) == version:
                raise ModelInUseError(
                    f"{version} is the active version of {name!r}. Promote another one first, "
                    "or name no version to remove them all."
                )
        with _staging(home) as staging:
            for one in doomed:
                (home / one).rename(staging / one)
        with suppress(OSError):  # it still holds something
            home.rmdir()
        return doomed

    def _homes(self, name: str) -> list[Path]:
        return [self.root / name, BUNDLED / name] if _NAME.fullmatch(name) else []


@contextmanager
def _staging(home: Path) -> Iterator[Path]:
    """A folder beside the versions, so that a rename out of it is atomic."""
    # Not mkdtemp: its folders are private, and the service may run as another user.
    staging = home / f".staging-{uuid.uuid4().hex}"
    staging.mkdir(parents=True)
    try:
        yield staging
    finally:
        shutil.rmtree(staging, ignore_errors=True)


def _write_durably(path: Path, content: bytes) -> None:
    with path.open("wb") as file:
        file.write(content)
        file.flush()
        os.fsync(file.fileno())
