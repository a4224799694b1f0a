"""How far a picture is shrunk before a detector searches it."""

import math

import numpy as np

from gpface.errors import InvalidParameterError

# The narrowest face that the detectors are relied on to find, in their own pixels.
_NARROWEST = 12
# The smallest face by default, against the square root of the area. Along the slopes, the search's
# cost is constant; along the flats, it grows with the picture.
_SIDES, _USUAL_FACES = (440, 550, 1650, 4950), (24, 30, 30, 90)
_SHORTEST_SIDE = 64
# The limits on the work.
_MOST_PIXELS, _LONGEST_SIDE = 5_000_000, 10_240


def usual_min_face(width: int, height: int) -> float:
    return float(np.interp(math.sqrt(width * height), _SIDES, _USUAL_FACES))


def search_scale(width: int, height: int, min_face: int | None) -> float:
    """The scale at which the smallest wanted face is the narrowest that a detector finds."""
    wanted = _NARROWEST / (min_face or usual_min_face(width, height))
    return min(max(wanted, _SHORTEST_SIDE / min(width, height)), _largest_scale(width, height))


def check_work(width: int, height: int, min_face: int) -> None:
    least = math.ceil(_NARROWEST / _largest_scale(width, height))
    if min_face < least:
        raise InvalidParameterError(
            f"min_face must be at least {least} for a picture of {width} x {height} pixels."
        )


def _largest_scale(width: int, height: int) -> float:
    return min(math.sqrt(_MOST_PIXELS / (width * height)), _LONGEST_SIDE / max(width, height))
