"""One version of a model: a manifest, and the files whose hashes it holds."""

from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from gpface.model import Classifier, Model
from gpface.recipes import Recipe
from gpface_store import parts
from gpface_store.errors import UnreadableModelError
from gpface_store.files import FileReader, FileWriter, read, sha256
from gpface_store.manifest import FORMAT, Header, Manifest

MANIFEST = "manifest.json"


def version_of(manifest: bytes) -> str:
    """The manifest holds every other file's hash, so its own hash names the whole version."""
    return sha256(manifest)[:12]


def serialise(
    classes: tuple[str, ...], recipe: Recipe, classifier: Classifier, training: dict[str, Any]
) -> dict[str, bytes]:
    """The content of each file, by name."""
    files = FileWriter()
    manifest = Manifest(
        format=FORMAT,
        created=datetime.now(UTC).isoformat(timespec="milliseconds"),
        classes=classes,
        classifier=parts.write_classifier(classifier, files),
        recipe=parts.write_recipe(recipe, files),
        files={name: sha256(content) for name, content in files.contents.items()},
        training=training,
    )
    return files.contents | {MANIFEST: manifest.model_dump_json(indent=1).encode() + b"\n"}


def read_manifest(folder: Path) -> Manifest:
    path = folder / MANIFEST
    content = read(path)
    try:
        if (found := Header.model_validate_json(content).format) > FORMAT:
            raise UnreadableModelError(
                f"{path} is in format {found}, newer than this gpface reads ({FORMAT}). "
                "Upgrade gpface."
            )
        manifest = Manifest.model_validate_json(content)
    except ValidationError as error:
        raise UnreadableModelError(f"{path} is damaged: {error.errors()[0]['msg']}.") from None
    if version_of(content) != folder.name:
        raise UnreadableModelError(f"{path} is damaged: its hash is not its folder's name.")
    return manifest


def read_model(name: str, folder: Path) -> Model:
    manifest = read_manifest(folder)
    files = FileReader(folder, manifest.files)
    recipe = parts.read_recipe(manifest.recipe, files)
    classifier = parts.read_classifier(manifest.classifier, files)
    return Model(name, folder.name, manifest.classes, recipe, classifier)
