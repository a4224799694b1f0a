"""A face's edges, in blocks that may each shift a little, as when a head turns or talks."""

from functools import cache
from importlib.resources import files

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from gpface.alignment import Similarity, Window, crop
from gpface.arrays import Floats
from gpface.picture import Picture, grey

# For each block, the mean over many faces, and then the ways in which faces most often vary, scaled
# by how much each is to be damped. `gpface_training.usual_edges` makes it.
USUAL_FILE = "usual_edges.npy"
REACH = 3
_FACE, _BLOCK = Window(72, 72, 0.96, -0.1), 7
# The blocks lie above the mouth, which changes most.
_TOPS, _LEFTS = (
    side.reshape(-1, 1) for side in np.meshgrid([3, 6, 10, 14, 19], [3, 9, 14, 20, 26])
)


def edges_of(picture: Picture, placement: Similarity) -> Floats:
    """The slopes across and down at each point of the face, against those around it."""
    face = np.log(grey(crop(picture, placement, _FACE)).astype(np.float32) + 16)
    face = cv2.GaussianBlur(face, (0, 0), 1)
    across, down = cv2.Sobel(face, -1, 1, 0), cv2.Sobel(face, -1, 0, 1)
    around = cv2.blur(np.hypot(across, down), (5, 5)) + 0.02
    return np.dstack([(slope / around)[::2, ::2] for slope in (across, down)])


def blocks_of(edges: Floats, reach: int) -> Floats:
    """By block, then by shift of up to `reach` each way, then flat."""
    down, across = np.indices((2 * reach + 1,) * 2).reshape(2, -1) - reach
    windows = sliding_window_view(edges, (_BLOCK, _BLOCK), (0, 1))
    return windows[_TOPS + down, _LEFTS + across].reshape(len(_TOPS), len(down), -1)


def own_blocks(edges: Floats, reach: int = 0) -> Floats:
    """Of unit length, and without what all faces share, which an even light brings out."""
    usual = _usual()
    blocks, directions = blocks_of(edges, reach) - usual[:, :1], usual[:, 1:]
    blocks -= blocks @ directions.mT @ directions
    return blocks / (np.linalg.norm(blocks, axis=-1, keepdims=True) + 1e-3)


@cache
def _usual() -> Floats:
    with files(__package__).joinpath(USUAL_FILE).open("rb") as file:
        return np.load(file).astype(np.float32)
