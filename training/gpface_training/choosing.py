"""`--features auto`: tries each recipe on a sample of the photos, and keeps the best."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from gpface.arrays import Array, Floats
from gpface.locator import Face
from gpface.picture import Picture
from gpface.pipeline import Pipeline
from gpface.recipes import PixelRecipe, Recipe
from gpface_training.data.extraction import Extraction, extract
from gpface_training.data.photos import Photo
from gpface_training.data.recipes import paper_recipes
from gpface_training.data.representation import Representation, by_recipe
from gpface_training.held_out import (
    HeldOut,
    clearly_fewer,
    held_out_processes,
    held_out_unless_behind,
)
from gpface_training.observer import Observer

_TRIAL_PHOTOS, _LEAST_OF_A_CLASS = 400, 10
# A later recipe is slower to serve, so a tie in log loss goes to the earlier one.
_WORTH_THE_TIME = 0.01


@dataclass(frozen=True)
class Choice:
    recipe: Recipe
    # By the recipe's name, with the crops that were tried to the end.
    trials: dict[str, HeldOut]
    # A crop that did clearly better. Its model would hold the faces, so the user must ask for it.
    better_crop: str | None


@dataclass(frozen=True)
class _SideBySide(Recipe):
    """So that each photo is decoded and searched once."""

    crops: Sequence[PixelRecipe]

    def features(self, picture: Picture, faces: Sequence[Face]) -> Floats:
        return np.hstack([crop.features(picture, faces) for crop in self.crops])


def choose_features(
    first: Representation,
    others: Sequence[Recipe],
    classes: tuple[str, ...],
    pipeline: Pipeline,
    observer: Observer,
) -> Choice:
    sample = first.found.subset(_trial_rows(first.found.labels))
    with observer.stage(f"Trying the {first.recipe.name}"):
        trials = {first.recipe.name: held_out_processes(sample, classes)}
    for recipe in others:
        with observer.stage(f"Trying the {recipe.name}", len(sample.used)) as advance:
            found = by_recipe(sample.used, pipeline, recipe, advance).found
            # Another recipe's locator can miss faces, and so leave a class too small to try.
            if found.has_two_of_each(classes):
                trials[recipe.name] = held_out_processes(found, classes)
    best = {recipe.name: recipe for recipe in (first.recipe, *others)}[best_of(trials)]

    mistakes, crops = trials[best.name].mistakes, {}
    if clearly_fewer(set(), mistakes):
        with observer.stage("Trying the paper's crops"):
            crops = _crop_trials(sample.used, pipeline, trials[best.name])
    better = [
        name
        for name, tried in crops.items()
        if tried.beats_guessing and clearly_fewer(tried.mistakes, mistakes)
    ]
    return Choice(best, trials | crops, min(better, key=lambda n: crops[n].error, default=None))


def best_of(trials: dict[str, HeldOut]) -> str:
    """The one with the least log loss, which few photos show more steadily than they do errors."""
    losses = [one.log_loss + _WORTH_THE_TIME * at for at, one in enumerate(trials.values())]
    return list(trials)[np.argmin(losses)]


def _crop_trials(photos: Sequence[Photo], pipeline: Pipeline, best: HeldOut) -> dict[str, HeldOut]:
    return {
        name: trial
        for name, found in _crops_of(photos, pipeline).items()
        if found.has_two_of_each(best.classes) and (trial := held_out_unless_behind(found, best))
    }


def _crops_of(photos: Sequence[Photo], pipeline: Pipeline) -> dict[str, Extraction]:
    """Never cached, since a crop is the face itself and no one asked for it."""
    crops = paper_recipes()
    found = extract(photos, pipeline, _SideBySide("crops", crops[0].locator, crops))
    ends = np.cumsum([crop.window.width * crop.window.height for crop in crops])
    parts = np.split(found.features, ends[:-1], axis=-1)
    return {c.name: replace(found, features=part) for c, part in zip(crops, parts, strict=True)}


def _trial_rows(labels: Array) -> Array:
    """In the classes' own proportions, but never with too few of a rare one."""
    rng, kept = np.random.default_rng(0), []
    for label in np.unique(labels):
        rows = rng.permutation(np.flatnonzero(labels == label))
        kept.append(rows[: max(_TRIAL_PHOTOS * len(rows) // len(labels), _LEAST_OF_A_CLASS)])
    return np.sort(np.concatenate(kept))
