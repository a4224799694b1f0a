"""Shrunk, turned and padded views, for the faces that a detector misses as they are."""

import cmath
import math

import cv2
import numpy as np

from gpface.alignment import Similarity
from gpface.arrays import Pixels


def view(
    pixels: Pixels, longest: float, border: int = 0, degrees: float = 0
) -> tuple[Pixels, Similarity]:
    """At most `longest` pixels a side, plus a `border` all round.

    The placement takes positions in the view to positions in `pixels`.
    """
    height, width = pixels.shape[:2]
    scale = min(1, longest / max(height, width))
    small = (max(1, round(width * scale)), max(1, round(height * scale)))
    size = (small[0] + 2 * border, small[1] + 2 * border)
    turn = cmath.exp(1j * math.radians(degrees))
    corner = (complex(*small) - turn * complex(*size)) / 2
    first = corner + (turn - 1) * (0.5 + 0.5j)
    shown = cv2.warpAffine(
        _shrunk(pixels, small),
        np.array([[turn.real, -turn.imag, first.real], [turn.imag, turn.real, first.imag]]),
        size,
        flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP,
        borderMode=cv2.BORDER_REPLICATE,
    )
    return shown, Similarity(corner / scale, turn / scale)


def _shrunk(pixels: Pixels, size: tuple[int, int]) -> Pixels:
    """By halves, then bilinearly: as smooth as an area average, and several times as fast."""
    while pixels.shape[1] >= 2 * size[0] and pixels.shape[0] >= 2 * size[1]:
        pixels = cv2.resize(pixels, (pixels.shape[1] // 2, pixels.shape[0] // 2))
    return cv2.resize(pixels, size)
