"""Saves models in the store and opens them again. docs/store.md has the format."""

from functools import lru_cache
from pathlib import Path
from typing import Any

from gpface.classifiers import Classifier
from gpface.classifiers.process import ProcessClassifier
from gpface.classifiers.processes import ProcessesClassifier
from gpface.classifiers.second_opinion import SecondOpinion
from gpface.classifiers.sparse import SparseClassesClassifier, SparseClassifier
from gpface.edges import EdgeRecipe
from gpface.gallery import Gallery, LikenessGallery
from gpface.limits import DEFAULT_MODEL
from gpface.model import FeatureModel, GalleryModel, Model
from gpface.recipes import AppearanceRecipe, BackboneRecipe, EncoderRecipe, PixelRecipe, Recipe
from gpface.stored import format_1
from gpface.stored.parts import PartReader, write_part
from gpface_store import ModelStore, Version
from gpface_store.errors import UnreadableModelError
from gpface_store.version import Manifest, read_version

_RECIPES: list[type[Recipe]] = [
    EncoderRecipe,
    BackboneRecipe,
    PixelRecipe,
    AppearanceRecipe,
    EdgeRecipe,
]
_CLASSIFIERS: list[type[Classifier]] = [
    ProcessClassifier,
    ProcessesClassifier,
    SecondOpinion,
    SparseClassifier,
    SparseClassesClassifier,
]
_GALLERIES: list[type[Gallery]] = [Gallery, LikenessGallery]


def load_model(
    name: str = DEFAULT_MODEL, version: str | None = None, *, store: Path | str | None = None
) -> Model:
    """The active version of a classifier, unless one is named. Opening it again costs nothing."""
    return _open_folder(ModelStore(store).folder(name, version)).expecting(Model)


@lru_cache(maxsize=16)
def _open_folder(folder: Path) -> FeatureModel:
    """A version never changes."""
    return open_model(read_version(folder))


def opened(model: FeatureModel | Version) -> FeatureModel:
    """The model that a version from the store holds."""
    return _open_folder(model.folder) if isinstance(model, Version) else model


def open_model(stored: Version) -> FeatureModel:
    try:
        manifest, files = stored.manifest, stored.files
        if manifest["format"] == 1:
            manifest, files = format_1.migrate(manifest, files)
        reader = PartReader(files, manifest["files"])
        recipe = reader.read(_of_kind(_RECIPES, manifest["recipe"], stored), manifest["recipe"])
        if manifest["classifier"] is None:
            return FeatureModel(stored.name, stored.version, recipe)
        fields = manifest["classifier"] | {"classes": manifest["classes"]}
        if kind_of(manifest) is GalleryModel:
            gallery = reader.read(_of_kind(_GALLERIES, fields, stored), fields)
            return GalleryModel(stored.name, stored.version, recipe, gallery)
        classifier = reader.read(_of_kind(_CLASSIFIERS, fields, stored), fields)
        return Model(stored.name, stored.version, recipe, classifier, _prior(manifest))
    except (LookupError, TypeError, ValueError) as error:
        raise UnreadableModelError(f"{stored.folder} holds no model: {error!r}.") from None


def save_model(
    store: ModelStore,
    name: str,
    recipe: Recipe,
    classifier: Classifier | Gallery | None,
    training: dict[str, Any],
) -> str:
    """Add a version, without making it the active one."""
    files: dict[str, bytes] = {}
    fields = write_part(classifier, "classifier", files)
    manifest = {
        "classes": fields.pop("classes") if fields else [],
        "classifier": fields,
        "recipe": write_part(recipe, "recipe", files),
        "training": training,
    }
    return store.save(name, manifest, files)


def kind_of(manifest: Manifest) -> type[FeatureModel]:
    if manifest["classifier"] is None:
        return FeatureModel
    is_gallery = any(part.kind == manifest["classifier"]["kind"] for part in _GALLERIES)
    return GalleryModel if is_gallery else Model


def _prior(manifest: Manifest) -> tuple[float, ...]:
    """Equal without a figure for each class, as from `gpface build`, which draws them equally.

    An extended model's faces are only the added ones, so it states its prior.
    """
    given = manifest["training"].get("prior", manifest["training"].get("faces"))
    counts = [given.get(name, 0) if isinstance(given, dict) else 0 for name in manifest["classes"]]
    counts = counts if all(counts) else [1] * len(counts)
    return tuple(count / sum(counts) for count in counts)


def _of_kind(known: list[Any], fields: Manifest, stored: Version) -> Any:
    for part in known:
        if part.kind == fields["kind"]:
            return part
    raise UnreadableModelError(
        f"{stored.folder} has a part of kind {fields['kind']!r}, which this gpface does not know. "
        "Upgrade gpface."
    )
