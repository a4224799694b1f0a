"""Feature recipes: how a found face becomes the vector that the kernel compares."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

import cv2
import numpy as np

from gpface import windows
from gpface.alignment import Frame, Window, crop, grey
from gpface.arrays import Floats, Pixels
from gpface.finder import Face
from gpface.locator import Locator
from gpface.network import Network
from gpface.picture import Picture

RecipeName = Literal["encoder", "crop-a", "crop-b"]
_WINDOWS = {"encoder": windows.ENCODER, "crop-a": windows.CROP_A, "crop-b": windows.CROP_B}
_FACES_AT_ONCE = 8


@dataclass(frozen=True)
class Recipe:
    """Without an encoder, the features are the crop's own grey pixels, as in the paper."""

    name: RecipeName
    window: Window
    locator: Locator
    encoder: Network | None

    def variant(self, name: RecipeName) -> "Recipe":
        """Another recipe on the same networks."""
        return Recipe(
            name, _WINDOWS[name], self.locator, self.encoder if name == "encoder" else None
        )

    def features(self, picture: Picture, faces: Sequence[Face]) -> Floats:
        """A row for each face."""
        if self.encoder is None:
            crops = np.array([eye_aligned(picture, face, self.window).ravel() for face in faces])
            centred = crops - crops.mean(1, keepdims=True)
            return np.asarray(centred / (centred.std(1, keepdims=True) + 1))
        return self.encode([crop(picture, face.frame, self.window) for face in faces])

    def encode(self, crops: Sequence[Pixels]) -> Floats:
        assert self.encoder is not None
        batches = (crops[at : at + _FACES_AT_ONCE] for at in range(0, len(crops), _FACES_AT_ONCE))
        return np.concatenate([self.encoder(np.stack(batch))[0] for batch in batches], dtype=float)


def eye_aligned(picture: Picture, face: Face, window: Window) -> Pixels:
    """A grey crop placed by the eyes alone, cut large and shrunk so that it does not alias."""
    large = replace(window, width=4 * window.width, height=4 * window.height)
    pixels = grey(crop(picture, Frame.fit(face.points[:2]), large))
    return cv2.resize(pixels, (window.width, window.height), interpolation=cv2.INTER_AREA)
