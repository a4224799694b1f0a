"""Where a face lies in a picture, and how to cut it out upright."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from gpface.arrays import Array, Pixels, Points
from gpface.picture import Picture


@dataclass(frozen=True)
class Similarity:
    """A similarity from face units to picture pixels: `centre + axis * point`."""

    centre: complex
    axis: complex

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

    def step(self, placement: Similarity) -> complex:
        """From one of the crop's pixels to the next, in the picture's."""
        return placement.axis * self.span / self.width


@dataclass(frozen=True)
class Template:
    """Where a face's points usually lie, in face units.

    They are the left eye, the right eye, the nose tip, and the left and right mouth corners.
    """

    points: Points

    def fit(self, points: Points) -> Similarity:
        """Least squares onto the first `len(points)` of them."""
        return Similarity(*(self._solvers[len(points)] @ points).tolist())

    @cached_property
    def _solvers(self) -> dict[int, Array]:
        design = np.column_stack([np.ones(len(self.points)), self.points])
        return {count: np.linalg.pinv(design[:count]) for count in (2, len(design))}


def crop(
    picture: Picture, placement: Similarity, window: Window, fill: int | None = None
) -> Pixels:
    """Cut out a window. Beyond the picture's edge is the grey `fill`, or else the edge repeats."""
    step = window.step(placement)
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
        borderMode=cv2.BORDER_REPLICATE if fill is None else cv2.BORDER_CONSTANT,
        borderValue=(fill or 0,) * 3,
    )
