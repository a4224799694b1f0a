"""One version of a model: a manifest, and the files whose hashes it holds."""

import hashlib
import json
import re
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from gpface_store.errors import UnreadableModelError

FORMAT = 2
MANIFEST = "manifest.json"
_FILE_NAME = re.compile(r"\w[\w.-]*")

# docs/store.md has its fields. The store itself reads only `format`, `created` and `files`.
Manifest = dict[str, Any]


@dataclass(frozen=True)
class Version:
    """Every file has been checked against its hash."""

    folder: Path
    manifest: Manifest = field(compare=False, repr=False)
    files: dict[str, bytes] = field(compare=False, repr=False)

    @property
    def name(self) -> str:
        return self.folder.parent.name

    @property
    def version(self) -> str:
        return self.folder.name


def sha256(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def version_of(manifest: bytes) -> str:
    """The manifest holds every other file's hash, so its own hash names the whole version."""
    return sha256(manifest)[:12]


def write_manifest(fields: Manifest, files: dict[str, bytes]) -> bytes:
    manifest = {
        "format": FORMAT,
        "created": datetime.now(UTC).isoformat(timespec="milliseconds"),
        **fields,
        "files": {name: sha256(content) for name, content in files.items()},
    }
    return json.dumps(manifest, indent=1).encode() + b"\n"


def read_manifest(folder: Path) -> Manifest:
    path = folder / MANIFEST
    content = _read(path)
    try:
        manifest = json.loads(content)
        if manifest["format"] > FORMAT:
            raise UnreadableModelError(
                f"{path} is in format {manifest['format']}, newer than this gpface reads "
                f"({FORMAT}). Upgrade gpface."
            )
        is_sound = all(map(_FILE_NAME.fullmatch, manifest["files"].keys()))
    except (ValueError, LookupError, TypeError, AttributeError):
        is_sound = False
    if not is_sound or version_of(content) != folder.name:
        raise UnreadableModelError(f"{path} is damaged or cut short.")
    return manifest


def read_version(folder: Path) -> Version:
    manifest = read_manifest(folder)
    files = {name: _read(folder / name) for name in manifest["files"]}
    for name, content in files.items():
        if sha256(content) != manifest["files"][name]:
            raise UnreadableModelError(f"{folder / name} is damaged or cut short.")
    return Version(folder, manifest, files)


def _read(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        raise UnreadableModelError(f"{path} cannot be read: {error.strerror}.") from None
