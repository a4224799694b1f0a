"""A quick answer for every face, and a large network's help with the doubtful ones."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import compress
from typing import ClassVar

import numpy as np

from gpface.arrays import Array, Floats
from gpface.classifiers import Prediction
from gpface.gaussian_process import GaussianProcess
from gpface.locator import Face
from gpface.picture import Picture
from gpface.recipes import BackboneRecipe


@dataclass(frozen=True)
class SecondOpinion:
    """Two classes. `predict` gives the first opinion alone."""

    kind: ClassVar[str] = "second_opinion"
    classes: tuple[str, ...]
    first: GaussianProcess
    # `second` answers instead where the first opinion's probability is below this.
    below: float
    backbone: BackboneRecipe
    # `second` reads the model's own features and then the backbone's, times this matrix.
    projection: Floats
    second: GaussianProcess

    def predict(self, features: Floats) -> Prediction:
        return Prediction.of_two(self.classes, *self.first.predict(features))

    def consider(
        self, picture: Picture, faces: Sequence[Face], features: Floats
    ) -> tuple[Prediction, Array]:
        """Also gives which faces were doubtful."""
        latent = np.array(self.first.predict(features))
        doubtful = np.maximum(latent[2], 1 - latent[2]) < self.below
        if doubtful.any():
            seen = self.backbone.features(picture, list(compress(faces, doubtful)))
            both = np.hstack([features[doubtful], seen])
            latent[:, doubtful] = self.second.predict(both @ self.projection)
        return Prediction.of_two(self.classes, *latent), doubtful
