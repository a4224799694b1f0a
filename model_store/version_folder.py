"""One version of a model as files: a manifest, plain arrays and ONNX graphs. No pickles."""

import hashlib
import io
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import ValidationError

from gpface.gaussian_process import GaussianProcess
from gpface.kernel import Kernel
from gpface.locator import Locator
from gpface.model import Model
from gpface.network import Network
from gpface.recipes import Recipe
from model_store.errors import UnreadableModelError
from model_store.manifest import FORMAT, Header, Hyperparameters, Manifest, StoredRecipe

MANIFEST = "manifest.json"
_ARRAYS = ("support", "alpha", "labels", "variance_factor", "variance_signs")


def version_of(manifest: bytes) -> str:
    """The manifest holds every other file's hash, so its own hash names the whole version."""
    return _hash(manifest)[:12]


def serialise(
    classes: tuple[str, str], recipe: Recipe, process: GaussianProcess, training: dict[str, Any]
) -> dict[str, bytes]:
    """The content of each file, by name."""
    files = {"locator.onnx": recipe.locator.network.graph}
    if recipe.encoder:
        files["encoder.onnx"] = recipe.encoder.graph
    for name in _ARRAYS:
        np.save(buffer := io.BytesIO(), getattr(process, name), allow_pickle=False)
        files[f"{name}.npy"] = buffer.getvalue()
    manifest = Manifest(
        format=FORMAT,
        created=datetime.now(UTC).isoformat(timespec="milliseconds"),
        classes=classes,
        hyperparameters=Hyperparameters(**vars(process.kernel), epsilon=process.epsilon),
        recipe=StoredRecipe(
            name=recipe.name,
            window=recipe.window,
            locator="locator.onnx",
            encoder="encoder.onnx" if recipe.encoder else None,
        ),
        files={name: _hash(content) for name, content in files.items()},
        training=training,
    )
    return files | {MANIFEST: manifest.model_dump_json(indent=1).encode() + b"\n"}


def read_manifest(folder: Path) -> Manifest:
    path = folder / MANIFEST
    content = _read(path)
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

    def verified(file_name: str) -> bytes:
        content = _read(folder / file_name)
        if _hash(content) != manifest.files.get(file_name):
            raise UnreadableModelError(f"{folder / file_name} is damaged or cut short.")
        return content

    arrays = {
        key: np.load(io.BytesIO(verified(f"{key}.npy")), allow_pickle=False) for key in _ARRAYS
    }
    theta, stored = manifest.hyperparameters, manifest.recipe
    kernel = Kernel(theta.v0, theta.v1, theta.v2, np.array(theta.inverse_scales), theta.discrete)
    encoder = Network(verified(stored.encoder)) if stored.encoder else None
    recipe = Recipe(stored.name, stored.window, Locator(Network(verified(stored.locator))), encoder)
    process = GaussianProcess(kernel, theta.epsilon, **arrays)
    return Model(name, folder.name, manifest.classes, recipe, process)


def _read(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        raise UnreadableModelError(f"{path} cannot be read: {error.strerror}.") from None


def _hash(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
