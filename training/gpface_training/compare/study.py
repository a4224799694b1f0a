"""Runs the experiment of Kim et al. on a user's photos."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass

from matplotlib.figure import Figure

from gpface.pipeline import Pipeline
from gpface.recipes import PixelRecipe
from gpface_training import framing
from gpface_training.compare import experiment
from gpface_training.compare.figure import crops_figure
from gpface_training.data.extraction import extract
from gpface_training.data.folds import folds_of, people_of
from gpface_training.data.photos import Photo, two_classes
from gpface_training.data.recipes import bundled_recipe
from gpface_training.observer import Observer
from gpface_training.train import check_enough

_FEATURES = ("crop-a", "crop-b", "encoder")
_FACES_IN_THE_MEAN = 200


@dataclass(frozen=True)
class Comparison:
    # By features, then by method.
    scores: dict[str, dict[str, experiment.Score]]
    summary: str
    figure: Figure


def compare_methods(photos: Sequence[Photo], pipeline: Pipeline, observer: Observer) -> Comparison:
    classes = two_classes(photos)
    if photos[0].cell("person") is None:
        message = "There is no person column, so each photo is taken to show a different person."
        warnings.warn(message, stacklevel=2)
    recipes = {name: bundled_recipe(name) for name in _FEATURES}
    with observer.stage("Finding faces", len(recipes) * len(photos)) as advance:
        sets = {
            name: extract(photos, pipeline, recipe, advance, cached=True)
            for name, recipe in recipes.items()
        }
    observer.skipped((found := sets["crop-b"]).skipped)
    t, people = 2.0 * found.numbers(classes) - 1, people_of(found.used)
    check_enough(found, classes, experiment.FOLDS, people)
    folds = folds_of(t, people, experiment.FOLDS)
    with observer.stage("Cross-validating", len(sets) * len(folds)) as advance:
        scores = {
            name: experiment.cross_validate(one.features, t, people, folds, advance)
            for name, one in sets.items()
        }
    with observer.stage("Learning a length scale for each pixel"):
        whole = PixelRecipe("normalised", recipes["crop-b"].locator, framing.NORMALISED)
        normalised = extract(found.used[:_FACES_IN_THE_MEAN], pipeline, whole).features
        figure = crops_figure(normalised, sets["crop-a"].features, found.features, t)
    summary = f"{len(t)} faces of {len(set(people))} people, in {len(folds)} folds."
    return Comparison(scores, summary, figure)
