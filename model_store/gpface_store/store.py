"""A folder of named models, each with immutable versions and a pointer to the active one."""

import os
import re
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from gpface.limits import DEFAULT_MODEL
from gpface.model import Classifier, Model
from gpface.recipes import PixelRecipe, Recipe
from gpface.settings import Settings
from gpface_store import version_folder
from gpface_store.errors import ModelNameError, UnknownModelError, UnreadableModelError
from gpface_store.manifest import Manifest, Role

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


def bundled_recipe(name: str = "encoder") -> Recipe:
    """`encoder`, `crop-a` or `crop-b` on the bundled networks, whatever a store calls `default`."""
    recipe = ModelStore(BUNDLED).load().recipe
    return recipe if name == recipe.name else PixelRecipe.of_paper(name, recipe.locator)


class ModelStore:
    """The bundled model shows through wherever `root` has no active version of that name."""

    def __init__(self, root: Path | str | None = None) -> None:
        self.root = Path(root or Settings().store)

    def names(self) -> list[str]:
        found = (path for root in (self.root, BUNDLED) for path in root.glob("*/*"))
        return sorted({path.parent.name for path in found if _VERSION.fullmatch(path.name)})

    def versions(self, name: str) -> list[str]:
        return sorted(self._folders(name))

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
        raise UnknownModelError(f"There is no active model named {name!r}.")

    def manifest(self, name: str, version: str | None = None) -> Manifest:
        return version_folder.read_manifest(self._folder(name, version))

    def load(self, name: str = DEFAULT_MODEL, version: str | None = None) -> Model:
        return version_folder.read_model(name, self._folder(name, version))

    def check_role(self, name: str, role: Role) -> None:
        """Refuse a name whose callers expect another kind of model, or that is no name at all."""
        check_name(name)
        with suppress(UnknownModelError, UnreadableModelError):
            if (found := self.manifest(name).role) != role:
                raise ModelNameError(
                    f"The name {name!r} belongs to a {found} model; choose another."
                )

    def other_classes(self, name: str, classes: tuple[str, ...]) -> tuple[str, ...] | None:
        """The labels that callers of `name` get now, if `classes` would surprise them."""
        with suppress(UnknownModelError, UnreadableModelError):
            active = self.manifest(name)
            # People join and leave a gallery; that is what enrolling again is for.
            if active.role != "gallery" and set(active.classes) != set(classes):
                return active.classes
        return None

    def save(
        self,
        name: str,
        classes: tuple[str, ...],
        recipe: Recipe,
        classifier: Classifier,
        training: dict[str, Any],
    ) -> str:
        """Add a version, without making it the active one."""
        check_name(name)
        files = version_folder.serialise(classes, recipe, classifier, training)
        version = version_folder.version_of(files[version_folder.MANIFEST])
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
        """Make a version the active one, once it has proved that it opens."""
        folder = self._folder(name, version)
        version_folder.read_model(name, folder)
        pointer = self.root / name / _POINTER
        if folder.parent != pointer.parent:
            # A pointer to a bundled version would dangle after the next upgrade.
            pointer.unlink(missing_ok=True)
            return
        with _staging(pointer.parent) as staging:
            _write_durably(staging / _POINTER, f"{version}\n".encode())
            (staging / _POINTER).replace(pointer)

    def _homes(self, name: str) -> list[Path]:
        return [self.root / name, BUNDLED / name] if _NAME.fullmatch(name) else []

    def _folders(self, name: str) -> dict[str, Path]:
        found = (path for home in reversed(self._homes(name)) for path in home.glob("*"))
        return {path.name: path for path in found if _VERSION.fullmatch(path.name)}

    def _folder(self, name: str, version: str | None) -> Path:
        if version is None:
            version = self.active_version(name)
        if folder := self._folders(name).get(version):
            return folder
        raise UnknownModelError(f"Model {name!r} has no version {version!r}.")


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
