"""Our own detector: a small convolutional network, run on the picture and on each half of it."""

import cmath
import math
from bisect import bisect
from importlib.resources import files
from operator import itemgetter

import cv2
import numpy as np

from gpface.alignment import Similarity
from gpface.arrays import Floats, Pixels
from gpface.detectors import Proposal
from gpface.network import Network
from gpface.picture import grey

FILE_NAME = "builtin.onnx"
# The network gives a map at each stride. A cell holds the log odds of a face, its offset in
# strides, the log of its size over `SIZE_IN_STRIDES`, and the cosine and sine of its roll.
STRIDES = (8, 16)
SIZE_IN_STRIDES = 2.4
_MIN_LOG_ODDS = -5.0
# A fainter cell counts only where it is the strongest of its neighbours.
_ANY_CELL_LOG_ODDS, _NEIGHBOURS = -2.0, np.ones((3, 3), np.uint8)
# The locator judges better, so these log odds count for less than its own.
_WEIGHT = 0.6
_MOST_CELLS = 2048
# In face units.
_AGREEMENT = 0.35
# A level with a shorter side below this holds no face too large for the coarse map.
_LAST_LEVEL_SIDE = 52
_LOGARITHMS = np.log(np.arange(256, dtype=np.float32) + 6)

# Log odds, centre and axis.
_Cell = tuple[float, complex, complex]


class Builtin:
    name, sees_colour, looks_closer = "builtin", False, True

    def __init__(self, graph: bytes | None = None, min_log_odds: float = _MIN_LOG_ODDS) -> None:
        self._min_log_odds, self._any_cell = min_log_odds, max(min_log_odds, _ANY_CELL_LOG_ODDS)
        self._network = Network(graph or files(__package__).joinpath(FILE_NAME).read_bytes())

    def propose(self, pixels: Pixels) -> list[Proposal]:
        level, size = grey(pixels), pixels.shape[1::-1]
        cells = self._cells(level, size, STRIDES)
        while min(level.shape) >= _LAST_LEVEL_SIDE:
            level = cv2.resize(level, (level.shape[1] // 2, level.shape[0] // 2))
            # What the fine map would find here, the coarse map found a level below.
            cells += self._cells(level, size, STRIDES[1:])
        return _merged(sorted(cells, reverse=True, key=itemgetter(0))[:_MOST_CELLS])

    def _cells(self, level: Pixels, size: tuple[int, ...], strides: tuple[int, ...]) -> list[_Cell]:
        height, width = level.shape
        batch = np.zeros((1, 1, height + -height % 16, width + -width % 16), np.float32)
        batch[0, 0, :height, :width] = local_contrast(level)
        cells = []
        maps = self._network(batch, [f"stride_{stride}" for stride in strides])
        for stride, (values,) in zip(strides, maps, strict=True):
            across, down = stride * size[0] / width, stride * size[1] / height
            least = np.minimum(cv2.dilate(values[0], _NEIGHBOURS), self._any_cell)
            rows, columns = (values[0] >= np.maximum(least, self._min_log_odds)).nonzero()
            found = zip(
                rows.tolist(), columns.tolist(), values[:, rows, columns].T.tolist(), strict=True
            )
            for row, column, (log_odds, x, y, log_size, cosine, sine) in found:
                centre = complex((column + 0.5 + x) * across, (row + 0.5 + y) * down)
                length = math.exp(log_size) * SIZE_IN_STRIDES * across
                cells.append((log_odds, centre, cmath.rect(length, math.atan2(sine, cosine))))
        return cells


def local_contrast(pixels: Pixels) -> Floats:
    """What the network reads. It is much the same for a dim, washed-out or backlit face."""
    detail = np.asarray(cv2.LUT(pixels, _LOGARITHMS), np.float32)
    detail -= cv2.blur(detail, (13, 13))
    spread = np.abs(detail)
    cv2.blur(spread, (13, 13), spread)
    spread += 0.04
    detail /= spread
    return detail


def _merged(cells: list[_Cell]) -> list[Proposal]:
    """Each strongest cell takes the mean of those that agree with it on place, size and roll."""
    from_the_left = sorted((centre.real, index) for index, (_, centre, _) in enumerate(cells))
    unmerged, proposals = set(range(len(cells))), []
    for index, (log_odds, centre, axis) in enumerate(cells):
        if index not in unmerged:
            continue
        total, mean_centre, mean_axis, reach = 0.0, 0j, 0j, _AGREEMENT * abs(axis)
        first, last = (bisect(from_the_left, (centre.real + by, 0)) for by in (-reach, reach))
        for _, other in from_the_left[first:last]:
            other_odds, other_centre, other_axis = cells[other]
            is_near = other in unmerged and abs(other_centre - centre) < reach
            if is_near and abs(other_axis - axis) < _AGREEMENT * abs(other_axis) + reach:
                unmerged.remove(other)
                total += (weight := 1 / (1 + math.exp(-other_odds)))
                mean_centre += weight * other_centre
                mean_axis += weight * other_axis
        placement = Similarity(mean_centre / total, mean_axis / total)
        proposals.append(Proposal(placement, _WEIGHT * log_odds))
    return proposals
