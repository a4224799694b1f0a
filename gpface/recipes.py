"""Feature recipes: how a found face becomes the vector that a classifier reads."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import ClassVar

import cv2
import numpy as np

from gpface.alignment import Window, crop, grey
from gpface.appearance.model import AppearanceModel
from gpface.arrays import Floats, Pixels, Points
from gpface.locator import Face, Locator
from gpface.network import Network
from gpface.picture import Picture

_FACES_AT_ONCE = 8


@dataclass(frozen=True)
class Recipe(ABC):
    kind: ClassVar[str]
    name: str
    locator: Locator

    @abstractmethod
    def features(self, picture: Picture, faces: Sequence[Face]) -> Floats:
        """A row for each face."""


@dataclass(frozen=True)
class EncoderRecipe(Recipe):
    kind = "encoder"
    window: Window
    encoder: Network

    def features(self, picture: Picture, faces: Sequence[Face]) -> Floats:
        return self.encode([crop(picture, face.placement, self.window) for face in faces])

    def encode(self, crops: Sequence[Pixels]) -> Floats:
        batches = (crops[at : at + _FACES_AT_ONCE] for at in range(0, len(crops), _FACES_AT_ONCE))
        return np.concatenate([self.encoder(np.stack(batch))[0] for batch in batches], dtype=float)


@dataclass(frozen=True)
class PixelRecipe(Recipe):
    """The paper's features: a grey crop placed by the eyes, with zero mean and unit variance."""

    kind = "pixels"
    window: Window
    # The crop is cut at least this wide and then shrunk, so that so few pixels do not alias.
    cut_width: int = 128
    # Added to the standard deviation, so that a flat crop stays faint.
    contrast_floor: float = 1.0

    def features(self, picture: Picture, faces: Sequence[Face]) -> Floats:
        crops = np.array([self._crop(picture, face).ravel() for face in faces])
        centred = crops - crops.mean(1, keepdims=True)
        return centred / (centred.std(1, keepdims=True) + self.contrast_floor)

    def _crop(self, picture: Picture, face: Face) -> Pixels:
        width, height = self.window.width, self.window.height
        factor = -(-self.cut_width // width)
        large = replace(self.window, width=factor * width, height=factor * height)
        pixels = grey(crop(picture, self.locator.template.fit(face.points[:2]), large))
        return cv2.resize(pixels, (width, height), interpolation=cv2.INTER_AREA)


@dataclass(frozen=True)
class AppearanceRecipe(Recipe):
    kind = "appearance"
    appearance: AppearanceModel
    # A ring in face units, which takes the patch out from the five points to brow, cheeks and chin.
    outline: Points

    def features(self, picture: Picture, faces: Sequence[Face]) -> Floats:
        return np.array(
            [self.appearance.encode(picture, outlined(face, self.outline)) for face in faces]
        )


def outlined(face: Face, outline: Points) -> Points:
    return np.concatenate([face.points, face.placement.to_picture(outline)])
