"""Fits an appearance model of a user's photos, and stores it."""

from collections.abc import Sequence
from typing import NamedTuple

from gpface.appearance.model import AppearanceModel
from gpface.model import FeatureModel
from gpface.pipeline import Pipeline
from gpface.recipes import AppearanceRecipe
from gpface.stored import save_model
from gpface_store import ModelStore
from gpface_training.appearance.faces import mark_faces
from gpface_training.data.photos import Photo
from gpface_training.data.recipes import bundled_recipe
from gpface_training.framing import OUTLINE
from gpface_training.keeping import check_role
from gpface_training.observer import Observer


class StoredAppearance(NamedTuple):
    model: AppearanceModel
    version: str
    faces: int


def store_appearance(
    photos: Sequence[Photo],
    pipeline: Pipeline,
    store: ModelStore,
    name: str,
    observer: Observer,
    *,
    detected: bool | None,
    pixels: int,
    variance: float,
) -> StoredAppearance:
    check_role(store, name, FeatureModel)
    locator = bundled_recipe().locator
    with observer.stage("Fitting"):
        marked = mark_faces(photos, pipeline, locator, detected)
        observer.skipped(marked.found.skipped)
        model = marked.fit(pixels, variance)
    recipe, faces = AppearanceRecipe("appearance", locator, model, OUTLINE), len(marked.found.used)
    version = save_model(store, name, recipe, None, {"faces": faces})
    store.promote(name, version)
    return StoredAppearance(model, version, faces)
