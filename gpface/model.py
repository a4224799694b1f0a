"""Opened models: everything between a detector's proposal and an answer."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar, NamedTuple, TypeVar

import numpy as np

from gpface.arrays import Array, Floats
from gpface.classifiers import Classifier, Prediction
from gpface.classifiers.second_opinion import SecondOpinion
from gpface.errors import WrongModelKindError
from gpface.gallery import Gallery
from gpface.locator import Face
from gpface.picture import Picture
from gpface.recipes import Reading, Recipe

M = TypeVar("M", bound="FeatureModel")


class Judgement(NamedTuple):
    """A row for each face."""

    prediction: Prediction
    ages: Floats | None
    second_opinion: Array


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
    # Each class's share of what it learned from, which its probabilities assume.
    prior: tuple[float, ...]

    @property
    def classes(self) -> tuple[str, ...]:
        return self.classifier.classes

    def judge(
        self, picture: Picture, faces: Sequence[Face], reading: Reading | None = None
    ) -> Judgement:
        """`reading` saves work, if the recipe has already read these faces."""
        features, ages = reading or self.recipe.read(picture, faces)
        if isinstance(self.classifier, SecondOpinion):
            prediction, doubtful = self.classifier.consider(picture, faces, features)
            return Judgement(prediction, ages, doubtful)
        return Judgement(self.classifier.predict(features), ages, np.zeros(len(faces), bool))


@dataclass(frozen=True)
class GalleryModel(FeatureModel):
    role = "a model of enrolled people"
    gallery: Gallery
