"""Cheap ways to tell that a face, or a part of the frame, is as it was."""

from collections.abc import Iterable
from dataclasses import dataclass

import cv2
import numpy as np

from gpface.alignment import Similarity, Window, crop
from gpface.arrays import Array, Floats, Pixels
from gpface.picture import Picture, grey

_FACE = Window(32, 40, 0.72, -0.12)
# Head, shoulders and chest, in face units.
_BODY = np.array(
    [-1 - 1.2j, 1 - 1.2j, 1 + 0.3j, 1.9 + 0.7j, 1.9 + 4j, -1.9 + 4j, -1.9 + 0.7j, -1 + 0.3j]
)
# A thumbnail holds square roots, so that a change in the dark shows as well as one in the light.
_ROOTS = np.sqrt(255 * np.arange(256)).round().astype(np.uint8)
# In a thumbnail's grey levels. A camera's noise has been averaged away by then.
_NOTICEABLE = 7
# The narrowest face that is searched for is three of a thumbnail's pixels wide.
_THUMBNAIL_SCALE = 0.25


def patch_of(picture: Picture, placement: Similarity) -> Floats:
    """The face, small and grey, with zero mean and unit variance."""
    patch = _halved(grey(crop(picture, placement, _FACE))).astype(np.float32)
    mean, deviation = cv2.meanStdDev(patch)
    return (patch - mean.item()) / (deviation.item() + 1)


def patch_change(before: Floats, after: Floats) -> float:
    """The root mean square difference in the sixteenth of the face that has changed most."""
    squares = cv2.resize((after - before) ** 2, (4, 4), interpolation=cv2.INTER_AREA)
    return float(squares.max()) ** 0.5


def thumbnail_of(picture: Picture, search_scale: float) -> Pixels:
    return cv2.LUT(picture.scaled(search_scale * _THUMBNAIL_SCALE, in_colour=False), _ROOTS)


@dataclass(frozen=True)
class Changes:
    # True for each of a thumbnail's pixels that has changed.
    mask: Array
    # A thumbnail's pixels for each of the picture's.
    scale: float

    @classmethod
    def between(cls, before: Pixels, after: Pixels, picture: Picture) -> "Changes":
        return cls(cv2.absdiff(before, after) > _NOTICEABLE, after.shape[1] / picture.width)

    def __bool__(self) -> bool:
        return bool(self.mask.any())

    def reach(self, placement: Similarity) -> bool:
        centre, half = placement.centre * self.scale, abs(placement.axis) * self.scale / 2
        rows, columns = (
            slice(max(0, int(middle - half)), max(0, int(middle + half) + 1))
            for middle in (centre.imag, centre.real)
        )
        return bool(self.mask[rows, columns].any())

    def lie_beyond(self, people: Iterable[Similarity]) -> bool:
        """Whether anything has changed that the bodies of these faces do not account for."""
        rest = self.mask.astype(np.uint8)
        for placement in people:
            outline = (placement.to_picture(_BODY) * self.scale).view(float).reshape(-1, 2)
            cv2.fillPoly(rest, [outline.astype(np.int32)], (0,))
        return bool(rest.any())


def _halved(pixels: Pixels) -> Pixels:
    return cv2.resize(pixels, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
