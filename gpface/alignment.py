"""Where a face lies in a picture, and how to cut it out upright."""

from dataclasses import dataclass
from functools import cache

import cv2
import numpy as np

from gpface.arrays import Pixels, Points
from gpface.picture import Picture

# Left eye, right eye, nose tip, left and right mouth corner ("left" as the picture shows it),
# in the unit square that FairFace's crops fill, with the origin at its centre.
TEMPLATE = np.array([-0.181 - 0.203j, 0.181 - 0.203j, 0.012j, -0.153 + 0.18j, 0.153 + 0.18j])
MIRRORED_ORDER = [1, 0, 2, 4, 3]


@dataclass(frozen=True)
class Similarity:
    """A similarity from face units to picture pixels: `centre + axis * point`."""

    centre: complex
    axis: complex

    @classmethod
    def fit(cls, points: Points) -> "Similarity":
        """Least squares onto the first `len(points)` template points."""
        return cls(*(_least_squares(len(points)) @ points).tolist())

    def to_picture(self, points: Points) -> Points:
        return self.centre + self.axis * points

    def to_face(self, points: Points) -> Points:
        return (points - self.centre) / self.axis

    def place(self, inner: "Similarity") -> "Similarity":
        """A placement that was given in this one's units, in picture pixels."""
        return Similarity(self.centre + self.axis * inner.centre, self.axis * inner.axis)


@dataclass(frozen=True)
class Window:
    """A crop of `width` x `height` pixels that is `span` face units wide."""

    width: int
    height: int
    span: float
    centre_y: float = 0.0


@cache
def _least_squares(count: int) -> Points:
    return np.linalg.pinv(np.column_stack([np.ones(count), TEMPLATE[:count]]))


def crop(picture: Picture, placement: Similarity, window: Window) -> Pixels:
    """Cut out a window. Beyond the picture's edge, the edge's pixels repeat."""
    step = placement.axis * window.span / window.width
    source = picture.level_for(abs(step))
    scale_x, scale_y = source.shape[1] / picture.width, source.shape[0] / picture.height
    first = placement.centre + placement.axis * window.centre_y * 1j
    first -= step * complex(window.width - 1, window.height - 1) / 2
    to_source = np.array(
        [
            [step.real * scale_x, -step.imag * scale_x, first.real * scale_x - 0.5],
            [step.imag * scale_y, step.real * scale_y, first.imag * scale_y - 0.5],
        ]
    )
    interpolation = cv2.INTER_CUBIC if abs(step) < 0.75 else cv2.INTER_LINEAR
    return cv2.warpAffine(
        source,
        to_source,
        (window.width, window.height),
        flags=interpolation | cv2.WARP_INVERSE_MAP,
        borderMode=cv2.BORDER_REPLICATE,
    )


def grey(pixels: Pixels) -> Pixels:
    return pixels if pixels.ndim == 2 else cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY)
