"""Puts a trained model in the store without surprising the callers of its name."""

from collections import Counter
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from gpface import __version__
from gpface.classifiers import Classifier
from gpface.gallery import Gallery
from gpface.model import FeatureModel, Model
from gpface.recipes import Recipe
from gpface.stored import kind_of, save_model
from gpface_store.errors import ModelNameError, UnknownModelError, UnreadableModelError
from gpface_store.store import ModelStore, check_name
from gpface_store.version import Manifest
from gpface_training.data.extraction import Extraction
from gpface_training.held_out import HeldOut


@dataclass(frozen=True)
class Trained:
    recipe: Recipe
    classifier: Classifier | Gallery
    # Goes into the manifest, so it holds no file names.
    training: dict[str, Any]
    held_out: HeldOut | None = None
    # The name of a crop that did clearly better than the chosen features.
    better_crop: str | None = None

    @classmethod
    def of(
        cls,
        found: Extraction,
        recipe: Recipe,
        classifier: Classifier | Gallery,
        record: dict[str, Any],
        held_out: HeldOut | None = None,
    ) -> "Trained":
        about = {
            "faces": dict(Counter(photo.label for photo in found.used)),
            "skipped": len(found.skipped),
            "gpface": __version__,
        }
        errors = held_out.record() if held_out else {}
        return cls(recipe, classifier, record | errors | about, held_out)

    @property
    def no_better_than_guessing(self) -> bool:
        if self.held_out is None:
            return False
        # An extension also rests on its base, so a few photos cannot show that it is useless.
        if "error_before" in self.training:
            return self.held_out.error > self.held_out.guessing_error
        return not self.held_out.beats_guessing


@dataclass(frozen=True)
class Kept:
    version: str
    active: bool
    # The active version's classes, if they are what kept this one from replacing it.
    other_classes: tuple[str, ...] | None


def check_role(store: ModelStore, name: str, kind: type[FeatureModel]) -> None:
    """Refuse a name whose callers expect another kind of model, or that is no name at all."""
    check_name(name)
    if (active := _active(store, name)) and (found := kind_of(active)) is not kind:
        raise ModelNameError(f"The name {name!r} belongs to {found.role}; choose another.")


def keep(store: ModelStore, name: str, trained: Trained, promote: bool | None) -> Kept:
    """With `promote` None, it becomes active unless callers would get other labels, or guesses."""
    other_classes, old = None, _active(store, name)
    # People join and leave a gallery; that is what enrolling again is for.
    if (
        promote is None
        and old
        and kind_of(old) is Model
        and set(old["classes"]) != set(trained.classifier.classes)
    ):
        other_classes = tuple(old["classes"])
    version = save_model(store, name, trained.recipe, trained.classifier, trained.training)
    is_fit = other_classes is None and not trained.no_better_than_guessing
    if active := is_fit if promote is None else promote:
        store.promote(name, version)
    return Kept(version, active, other_classes)


def _active(store: ModelStore, name: str) -> Manifest | None:
    with suppress(UnknownModelError, UnreadableModelError):
        return store.manifest(name)
    return None
