"""Our own small network that turns a rough placement into five precise points, and judges it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from gpface.alignment import Similarity, Template, Window, crop
from gpface.arrays import Floats, Points
from gpface.network import Network
from gpface.picture import Picture, grey

_FACES_AT_ONCE = 32


@dataclass(frozen=True)
class Oval:
    """An upright face's outline, in face units."""

    width: float
    height: float
    centre_y: float


@dataclass(frozen=True)
class Locator:
    network: Network
    window: Window
    template: Template
    oval: Oval
    # The least log odds, with the detector's added, with which a face survives each pass.
    pass_marks: tuple[float, ...]
    # A face that a pass moved by less than this, in face units, needs no further one.
    settled: float
    # Stands in for the detector's log odds when the whole picture is tried as a face.
    whole_picture_odds: float

    def locate(
        self, picture: Picture, placements: Sequence[Similarity]
    ) -> tuple[list["Face"], Floats]:
        """For each placement, the face that would be there and the log odds that it is."""
        crops = np.array([grey(crop(picture, placement, self.window)) for placement in placements])
        batches = [
            self.network(crops[at : at + _FACES_AT_ONCE])
            for at in range(0, len(crops), _FACES_AT_ONCE)
        ]
        points, log_odds = map(np.concatenate, zip(*batches, strict=True))
        in_picture = map(
            Similarity.to_picture, placements, points.astype(float).view(complex)[..., 0]
        )
        return [Face(found, self) for found in in_picture], log_odds


@dataclass(frozen=True)
class Face:
    # In picture pixels.
    points: Points
    locator: Locator

    @cached_property
    def placement(self) -> Similarity:
        return self.locator.template.fit(self.points)

    @property
    def width(self) -> float:
        return self.locator.oval.width * abs(self.placement.axis)

    def box(self, picture: Picture) -> tuple[int, int, int, int]:
        """x, y, width and height of the box around the oval, however it is turned."""
        oval, axis = self.locator.oval, self.placement.axis
        centre = self.placement.centre + axis * oval.centre_y * 1j
        across = math.hypot(oval.width * axis.real, oval.height * axis.imag)
        down = math.hypot(oval.width * axis.imag, oval.height * axis.real)
        x, width = _clipped(centre.real, across, picture.width)
        y, height = _clipped(centre.imag, down, picture.height)
        return x, y, width, height


def _clipped(centre: float, length: float, limit: int) -> tuple[int, int]:
    start = min(max(round(centre - length / 2), 0), limit - 1)
    return start, max(1, min(round(centre + length / 2), limit) - start)
