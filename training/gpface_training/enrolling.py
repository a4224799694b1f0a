"""`gpface enrol`: from photos of people to the model behind /identify."""

from collections.abc import Sequence

from gpface.edges import EdgeRecipe
from gpface.limits import UNKNOWN_PERSON
from gpface.pipeline import Pipeline
from gpface.recipes import Recipe
from gpface_training.data.photos import Photo
from gpface_training.data.representation import Representation, represent
from gpface_training.errors import DataError
from gpface_training.galleries import LIKENESS, SPARSE, fit_gallery
from gpface_training.keeping import Trained
from gpface_training.observer import Observer
from gpface_training.train import check_enough

_LEAST_PHOTOS, _LEAST_PEOPLE = 3, 4


def enrol_people(
    photos: Sequence[Photo], pipeline: Pipeline, recipe: Recipe, observer: Observer
) -> Trained:
    classes = tuple(sorted({photo.label for photo in photos}))
    if len(classes) < _LEAST_PEOPLE:
        raise DataError(
            f"Enrol at least {_LEAST_PEOPLE} people: they stand in as each other's strangers."
        )
    if UNKNOWN_PERSON in map(str.casefold, classes):
        raise DataError(
            f"No one can be enrolled as {UNKNOWN_PERSON!r}: that is the answer for a stranger."
        )
    faces = represent(photos, pipeline, recipe, observer)
    with observer.stage("Training"):
        return enrol(faces, classes)


def enrol(data: Representation, classes: tuple[str, ...]) -> Trained:
    """An appearance model goes with the sparse path, as in Costen and Brown."""
    check_enough(data.found, classes, _LEAST_PHOTOS)
    method = LIKENESS if isinstance(data.recipe, EdgeRecipe) else SPARSE
    fitted = fit_gallery(method, data.learned_from, data.found.numbers(classes), classes)
    return Trained.of(data.found, data.recipe, *fitted)
