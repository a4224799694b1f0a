"""Opened models: everything between a detector's proposal and an answer."""

from dataclasses import dataclass
from typing import ClassVar, TypeVar

from gpface.classifiers import Classifier
from gpface.errors import WrongModelKindError
from gpface.gallery import Gallery
from gpface.recipes import Recipe

M = TypeVar("M", bound="FeatureModel")


@dataclass(frozen=True)
class FeatureModel:
    """Gives features and no answer, as an appearance model on its own does."""

    role: ClassVar[str] = "an appearance model"
    name: str
    version: str
    recipe: Recipe

    def expecting(self, kind: type[M]) -> M:
        if not isinstance(self, kind):
            raise WrongModelKindError(f"Model {self.name!r} is {self.role}, not {kind.role}.")
        return self


@dataclass(frozen=True)
class Model(FeatureModel):
    role = "a classifier"
    classifier: Classifier

    @property
    def classes(self) -> tuple[str, ...]:
        return self.classifier.classes


@dataclass(frozen=True)
class GalleryModel(FeatureModel):
    role = "a model of enrolled people"
    gallery: Gallery
