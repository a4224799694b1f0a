"""Feature recipes: how a found face becomes the vector that a classifier reads."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import ClassVar, NamedTuple

import cv2
import numpy as np

from gpface.alignment import Window, crop
from gpface.appearance.model import AppearanceModel
from gpface.arrays import Floats, Pixels, Points
from gpface.haste import begin_slow_work
from gpface.locator import Face, Locator
from gpface.network import Network
from gpface.picture import Picture, grey

_FACES_AT_ONCE = 8


class Reading(NamedTuple):
    features: Floats
    # For each face, the apparent age in years, then the low and high ends of its 80% interval.
    ages: Floats | None = None


@dataclass(frozen=True)
class Recipe(ABC):
    kind: ClassVar[str]
    name: str
    locator: Locator

    @abstractmethod
    def features(self, picture: Picture, faces: Sequence[Face]) -> Floats:
        """A row for each face."""

    def read(self, picture: Picture, faces: Sequence[Face]) -> Reading:
        return Reading(self.features(picture, faces))


@dataclass(frozen=True)
class EncoderRecipe(Recipe):
    kind = "encoder"
    window: Window
    encoder: Network

    def features(self, picture: Picture, faces: Sequence[Face]) -> Floats:
        return self.read(picture, faces).features

    def read(self, picture: Picture, faces: Sequence[Face]) -> Reading:
        return self.encode([crop(picture, face.placement, self.window) for face in faces])

    def encode(self, crops: Sequence[Pixels]) -> Reading:
        """An encoder's second output, if it has one, is the ages."""
        batches = (crops[at : at + _FACES_AT_ONCE] for at in range(0, len(crops), _FACES_AT_ONCE))
        outputs = zip(*(self.encoder(np.array(batch)) for batch in batches), strict=True)
        return Reading(*(np.concatenate(output, dtype=float) for output in outputs))


@dataclass(frozen=True)
class BackboneRecipe(Recipe):
    """A large network that reads one crop at a time, and takes tens of milliseconds for it."""

    kind = "backbone"
    window: Window
    # Repeating the picture's edge would draw streaks, which such a network has never seen.
    fill: int
    network: Network

    def features(self, picture: Picture, faces: Sequence[Face]) -> Floats:
        begin_slow_work()
        crops = (crop(picture, face.placement, self.window, self.fill) for face in faces)
        return np.array([self.network(pixels)[0] for pixels in crops], float)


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
