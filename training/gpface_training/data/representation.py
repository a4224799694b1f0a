"""A training set as features, under a recipe that is either given or learned from the set."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from gpface.appearance.model import AppearanceModel
from gpface.arrays import Array, Floats
from gpface.locator import Locator
from gpface.pipeline import Pipeline
from gpface.recipes import AppearanceRecipe, Recipe
from gpface_training.appearance.faces import mark_faces
from gpface_training.appearance.fit import fit_appearance
from gpface_training.data.extraction import Extraction, extract
from gpface_training.data.photos import Photo
from gpface_training.data.recipes import bundled_recipe
from gpface_training.errors import DataError
from gpface_training.framing import OUTLINE
from gpface_training.observer import Observer, Progress

# The last components of a small set describe its own noise, and new photos score zero on them.
_VARIANCE_OF_OWN_PHOTOS = 0.9


@dataclass(frozen=True)
class Representation:
    found: Extraction
    recipe: Recipe
    features: Floats
    # Every photo's features, had the recipe seen only the given rows. It keeps folds honest.
    learned_from: Callable[[Array], Floats]


def represent(
    photos: Sequence[Photo], pipeline: Pipeline, recipe: Recipe | None, observer: Observer
) -> Representation:
    with observer.stage("Finding faces", len(photos) if recipe else None) as advance:
        if recipe:
            faces = by_recipe(photos, pipeline, recipe, advance)
        else:
            faces = by_own_appearance(photos, pipeline, bundled_recipe().locator)
    observer.skipped(faces.found.skipped)
    return faces


def by_recipe(
    photos: Sequence[Photo], pipeline: Pipeline, recipe: Recipe, progress: Progress
) -> Representation:
    if isinstance(recipe, AppearanceRecipe) and not recipe.appearance.detected:
        raise DataError(
            "That appearance model needs landmark files, which a photo sent to the service lacks. "
            "Fit one with --landmarks detected."
        )
    found = extract(photos, pipeline, recipe, progress, cached=True)
    return Representation(found, recipe, found.features, lambda _: found.features)


def by_own_appearance(
    photos: Sequence[Photo], pipeline: Pipeline, locator: Locator
) -> Representation:
    marked = mark_faces(photos, pipeline, locator, detected=True)
    mesh = marked.mesh()
    shapes, textures = marked.sample(mesh)

    def fit(rows: Array | slice) -> AppearanceModel:
        return fit_appearance(
            mesh, shapes[rows], textures[rows], detected=True, variance=_VARIANCE_OF_OWN_PHOTOS
        )

    model = fit(slice(None))
    features = model.project(shapes, textures)

    def learned_from(rows: Array) -> Floats:
        return features if len(rows) == len(features) else fit(rows).project(shapes, textures)

    return Representation(
        marked.found,
        AppearanceRecipe("appearance", locator, model, OUTLINE),
        features,
        learned_from,
    )
