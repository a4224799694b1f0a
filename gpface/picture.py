"""An upright picture as a pyramid of sizes."""

import math

import cv2

from gpface.arrays import Pixels

# OpenCV's warps hold coordinates in 16 bits.
_LONGEST_WARPED_SIDE = 32_000


class Picture:
    """RGB pixels, where level k is the picture halved k times."""

    def __init__(self, pixels: Pixels) -> None:
        self.height: int = pixels.shape[0]
        self.width: int = pixels.shape[1]
        self._levels = {0: pixels}

    def level(self, halvings: int) -> Pixels:
        if halvings not in self._levels:
            self._levels[halvings] = self._make_level(halvings)
        return self._levels[halvings]

    def level_for(self, step: float) -> Pixels:
        """The level to sample every `step` pixels without aliasing."""
        fits = math.ceil(math.log2(max(self.width, self.height) / _LONGEST_WARPED_SIDE))
        return self.level(max(0, fits, math.floor(math.log2(step) + 0.25)))

    def _make_level(self, halvings: int) -> Pixels:
        finer = self.level(halvings - 1)
        size = ((finer.shape[1] + 1) // 2, (finer.shape[0] + 1) // 2)
        return cv2.resize(finer, size, interpolation=cv2.INTER_AREA)
