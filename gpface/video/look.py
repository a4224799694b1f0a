"""What a person looks like for now: enough to tell them from the others in view, and no more."""

import math
from dataclasses import dataclass
from operator import add

import cv2
import numpy as np

from gpface.alignment import Similarity, Window, crop
from gpface.arrays import Floats
from gpface.picture import Picture
from gpface.results import Pose
from gpface.video.edges import REACH, edges_of, own_blocks

# Ten pixels to a face unit, then cells of four, from above the hair down to the chest.
_BUST, _CELLS = Window(16, 24, 1.6, 0.3), (8, 12)
_CELL = np.arange(96).reshape(12, 8)
_SKIN = _CELL[3:7, 2:6].ravel()
_HAIR = np.concatenate([_CELL[1:3, 2:6].ravel(), _CELL[2:5, 1], _CELL[2:5, 6]])
_CLOTHES = _CELL[8:, 1:7].ravel()
# From the logarithms of red, green and blue to a lightness, which counts for less, and two hues.
_OPPONENTS = np.array([[1 / 12, 1 / 12, 1 / 12], [1, -1, 0], [0.5, 0.5, -1]], np.float32).T

# Only this share of the blocks or cells is compared. The worst may be a hand, or the backdrop.
_BEST = 0.75
# A logistic regression on `Resemblance.difference`, fitted by `benchmarks.resemblance`.
_SLOPE, _BIAS = -16.7, -24.6
# Of the logarithms of the differences in hair, skin and clothes, against that in edges. Portraits
# show too little clothing to fit it, so it was chosen on `validation`.
_COLOUR_WEIGHT = 0.15
# Added before each logarithm: for edges, hair, skin and clothes.
_FLOORS = 0.02, 0.06, 0.07, 0.06
# Between these differences in degrees, two poses go from showing the same edges to showing others.
_SAME_VIEW, _OTHER_VIEW = 25, 50
# A difference in edges that says nothing either way.
_NEUTRAL_EDGES = 0.36


@dataclass(frozen=True, eq=False)
class Look:
    edges: Floats
    # For each cell of the bust, in `_OPPONENTS`, with the skin's lightness as zero.
    colours: Floats
    pose: Pose

    @classmethod
    def of(cls, picture: Picture, placement: Similarity, pose: Pose) -> "Look":
        bust = cv2.resize(crop(picture, placement, _BUST), _CELLS, interpolation=cv2.INTER_AREA)
        colours = np.log(bust.reshape(-1, 3).astype(np.float32) + 8) @ _OPPONENTS
        colours[:, 0] -= colours[_SKIN, 0].mean()
        return cls(edges_of(picture, placement), colours, pose)


class Resemblance:
    """Compares one look with others."""

    def __init__(self, look: Look) -> None:
        self.look = look
        self._shifted = own_blocks(look.edges, REACH)
        # That two grey pictures agree in hue means nothing, and two white shirts mean little.
        of_camera = 0.04 * max(0, 1 - abs(look.colours[_SKIN, 1:]).mean() / 0.1)
        of_clothes = 0.15 * max(0, 1 - abs(look.colours[_CLOTHES, 1:]).mean() / 0.2)
        self._doubts = (_HAIR, of_camera), (_SKIN, of_camera), (_CLOTHES, of_clothes)

    def to(self, other: Look) -> float:
        """The log of how much likelier the two looks are for one person than for two."""
        return _BIAS + _SLOPE * self.difference(other)

    def difference(self, other: Look) -> float:
        correlations = self._shifted @ own_blocks(other.edges).mT
        edges = _mean_of_least(1 - correlations.max((1, 2)))
        ours, theirs = self.look.pose, other.pose
        turn = math.hypot(ours.yaw - theirs.yaw, ours.pitch - theirs.pitch)
        excuse = min(1, max(0, (turn - _SAME_VIEW) / (_OTHER_VIEW - _SAME_VIEW)))
        edges -= excuse * max(0, edges - _NEUTRAL_EDGES)
        cells = np.linalg.norm(self.look.colours - other.colours, axis=1)
        colours = (_mean_of_least(cells[part]) + doubt for part, doubt in self._doubts)
        of_edges, *of_colours = map(math.log, map(add, (edges, *colours), _FLOORS))
        return of_edges + _COLOUR_WEIGHT * sum(of_colours)


def _mean_of_least(values: Floats) -> float:
    least = sorted(values.tolist())[: int(_BEST * len(values))]
    return sum(least) / len(least)
