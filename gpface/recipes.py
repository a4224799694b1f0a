"""Feature recipes: how a found face becomes the vector that a classifier reads."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, replace

import cv2
import numpy as np

from gpface import windows
from gpface.alignment import Similarity, Window, crop, grey
from gpface.appearance.model import AppearanceModel, detected_landmarks
from gpface.arrays import Floats, Pixels
from gpface.finder import Face
from gpface.locator import Locator
from gpface.network import Network
from gpface.picture import Picture

_PAPER_WINDOWS = {"crop-a": windows.CROP_A, "crop-b": windows.CROP_B}
_FACES_AT_ONCE = 8


@dataclass(frozen=True)
class Recipe(ABC):
    name: str
    locator: Locator

    @abstractmethod
    def features(self, picture: Picture, faces: Sequence[Face]) -> Floats:
        """A row for each face."""


@dataclass(frozen=True)
class EncoderRecipe(Recipe):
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

    window: Window

    @classmethod
    def of_paper(cls, name: str, locator: Locator) -> "PixelRecipe":
        return cls(name, locator, _PAPER_WINDOWS[name])

    def features(self, picture: Picture, faces: Sequence[Face]) -> Floats:
        crops = np.array([self._crop(picture, face).ravel() for face in faces])
        centred = crops - crops.mean(1, keepdims=True)
        return centred / (centred.std(1, keepdims=True) + 1)

    def _crop(self, picture: Picture, face: Face) -> Pixels:
        """Cut large and then shrunk, so that so few pixels do not alias."""
        width, height = self.window.width, self.window.height
        factor = -(-128 // width)
        large = replace(self.window, width=factor * width, height=factor * height)
        pixels = grey(crop(picture, Similarity.fit(face.points[:2]), large))
        return cv2.resize(pixels, (width, height), interpolation=cv2.INTER_AREA)


@dataclass(frozen=True)
class AppearanceRecipe(Recipe):
    appearance: AppearanceModel

    def features(self, picture: Picture, faces: Sequence[Face]) -> Floats:
        return np.array(
            [self.appearance.encode(picture, detected_landmarks(face)) for face in faces]
        )
