"""An upright picture as a pyramid of sizes."""

import math

import cv2

from gpface.arrays import Pixels
from gpface.limits import KEPT_PIXELS

# OpenCV's warps hold coordinates in 16 bits.
_LONGEST_WARPED_SIDE = 32_000


def finest_level(width: int, height: int) -> int:
    halvings = 0
    while math.ceil(width / 2**halvings) * math.ceil(height / 2**halvings) > KEPT_PIXELS:
        halvings += 1
    return halvings


def grey(pixels: Pixels) -> Pixels:
    return pixels if pixels.ndim == 2 else cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY)


class Picture:
    """RGB pixels, where level k is the picture halved k times.

    Of a huge picture, the levels before `finest_level` are not kept, and that one stands in.
    """

    def __init__(
        self, pixels: Pixels, size: tuple[int, int] | None = None, finest: int = 0
    ) -> None:
        """`pixels` are level `finest` of a picture of `size`; by default, the whole picture."""
        self.width: int = size[0] if size else pixels.shape[1]
        self.height: int = size[1] if size else pixels.shape[0]
        self._finest = finest
        self._levels = {self._finest: pixels}

    def contains(self, point: complex) -> bool:
        return 0 <= point.real <= self.width and 0 <= point.imag <= self.height

    def level(self, halvings: int) -> Pixels:
        halvings = max(halvings, self._finest)
        if halvings not in self._levels:
            self._levels[halvings] = self._make_level(halvings)
        return self._levels[halvings]

    def level_for(self, step: float) -> Pixels:
        """The level to sample every `step` pixels without aliasing."""
        fits = math.ceil(math.log2(max(self.width, self.height) / _LONGEST_WARPED_SIDE))
        return self.level(max(0, fits, math.floor(math.log2(step) + 0.25)))

    def at_hand(self) -> "Picture":
        """The picture as far as it has been decoded."""
        return self

    def scaled(self, scale: float, *, in_colour: bool = True) -> Pixels:
        size = max(1, round(self.width * scale)), max(1, round(self.height * scale))
        level = self.level(max(0, math.floor(0.05 - math.log2(scale))))
        return cv2.resize(level if in_colour else grey(level), size)

    def _make_level(self, halvings: int) -> Pixels:
        finer = self.level(halvings - 1)
        size = ((finer.shape[1] + 1) // 2, (finer.shape[0] + 1) // 2)
        return cv2.resize(finer, size, interpolation=cv2.INTER_AREA)
