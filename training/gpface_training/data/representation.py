"""A training set as features, under a recipe that is either given or learned from the set."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from gpface.appearance.model import AppearanceModel
from gpface.arrays import Array, Floats
from gpface.locator import Locator
from gpface.pipeline import Pipeline
from gpface.recipes import AppearanceRecipe, Recipe
from gpface_training.appearance.faces import mark_faces
from gpface_training.appearance.fit import fit_appearance, fit_mesh
from gpface_training.data.extraction import Extraction, Progress, extract
from gpface_training.data.photos import Photo
from gpface_training.errors import DataError

# The last components of a small set describe its own noise, and new photos score zero on them.
_VARIANCE_OF_OWN_PHOTOS = 0.9


@dataclass(frozen=True)
class Representation:
    found: Extraction
    recipe: Recipe
    features: Floats
    # Every photo's features, had the recipe seen only the given rows. It keeps folds honest.
    learned_from: Callable[[Array], Floats]


def by_recipe(
    photos: Sequence[Photo], pipeline: Pipeline, recipe: Recipe, progress: Progress
) -> Representation:
    if isinstance(recipe, AppearanceRecipe) and not recipe.appearance.detected:
        raise DataError(
            "That appearance model needs landmark files, which a photo sent to the service lacks. "
            "Fit one with --landmarks detected."
        )
    found = distinct(extract(photos, pipeline, recipe, progress, cached=True))
    return Representation(found, recipe, found.features, lambda _: found.features)


def by_own_appearance(
    photos: Sequence[Photo], pipeline: Pipeline, locator: Locator
) -> Representation:
    marked = mark_faces(photos, pipeline, locator, detected=True)
    marked = replace(marked, found=distinct(marked.found))
    mesh = fit_mesh(marked.landmarks)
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
        marked.found, AppearanceRecipe("appearance", locator, model), features, learned_from
    )


def distinct(found: Extraction) -> Extraction:
    """Copies of one file count once; copies under different labels are refused."""
    first_of: dict[str, int] = {}
    copies = []
    for index, (photo, digest) in enumerate(zip(found.used, found.digests, strict=True)):
        first = found.used[first_of.setdefault(digest, index)]
        if first.label != photo.label:
            raise DataError(
                f"{photo.origin}: this picture is labelled {photo.label!r}, "
                f"but a copy of it is labelled {first.label!r} at {first.origin}."
            )
        if first is not photo:
            copies.append((photo, f"It is a copy of {first.path}."))
    return replace(found.subset(list(first_of.values())), skipped=found.skipped + copies)
