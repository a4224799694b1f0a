"""What a person looks like for now: enough to tell them from the others in view, and no more."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from gpface.alignment import Similarity, Window, crop, grey
from gpface.arrays import Floats
from gpface.picture import Picture
from gpface.results import Pose

_FACE, _CELLS = Window(48, 48, 0.96, -0.08), 12
_DIRECTIONS = np.exp(2j * np.pi * np.arange(8) / 8).view(float).reshape(-1, 2).T.astype(np.float32)
# Ten pixels to a face unit, from 0.9 above the face's centre to 1.5 below it.
_BUST = Window(16, 24, 1.6, 0.3)
# Rows and columns of the bust that hold the hair, the skin and the clothes, and little backdrop.
_PARTS = (np.s_[1:5, 5:11], np.s_[6:12, 5:11], np.s_[18:24, 2:14])
# From the logarithms of red, green and blue to a lightness and two hues. Exposure changes only
# the first, so it counts for less.
_OPPONENTS = np.array([[0.1, 0.1, 0.1], [1, -1, 0], [0.5, 0.5, -1]], np.float32).T

# A logistic regression's, on the logarithms of `differences`: edges, hair, skin and clothes.
_WEIGHTS, _BIAS = np.array([-10.0, -1.5, -1.5, -1.5]), -22.0
# The edges' difference that says nothing either way.
_NEUTRAL_EDGES = 0.25
# Between these differences in degrees, two poses go from showing the same edges to showing others.
_SAME_VIEW, _OTHER_VIEW = 25, 50
_FLOORS = np.array([0.1, 0.03, 0.03, 0.03])


@dataclass(frozen=True, eq=False)
class Look:
    # Of unit length: how strong the face's edges are in each direction, cell by cell.
    edges: Floats
    # The colours of the bust's upper and lower half of each part, in `_OPPONENTS`.
    colours: Floats
    pose: Pose

    @classmethod
    def of(cls, picture: Picture, placement: Similarity, pose: Pose) -> "Look":
        return cls(_edges(picture, placement), _colours(picture, placement), pose)

    def differences(self, other: "Look") -> Floats:
        colours = np.linalg.norm(self.colours - other.colours, axis=2).mean(1)
        return np.array([1 - self.edges @ other.edges, *colours]) + _FLOORS

    def likeness(self, other: "Look") -> float:
        """The log odds that both are one person, seen moments apart."""
        differences = self.differences(other)
        turn = math.hypot(self.pose.yaw - other.pose.yaw, self.pose.pitch - other.pose.pitch)
        excuse = min(1, max(0, (turn - _SAME_VIEW) / (_OTHER_VIEW - _SAME_VIEW)))
        differences[0] -= excuse * max(0, differences[0] - _NEUTRAL_EDGES)
        return float(_WEIGHTS @ np.log(differences)) + _BIAS


def _edges(picture: Picture, placement: Similarity) -> Floats:
    face = np.log(grey(crop(picture, placement, _FACE)).astype(np.float32) + 16)
    face = cv2.GaussianBlur(face, (0, 0), 0.8)
    slopes = np.dstack([cv2.Sobel(face, -1, 1, 0), cv2.Sobel(face, -1, 0, 1)])
    strengths = np.maximum(slopes.reshape(-1, 2) @ _DIRECTIONS, 0).reshape(*face.shape, -1)
    cells = cv2.resize(strengths, (_CELLS, _CELLS), interpolation=cv2.INTER_AREA)
    cells = np.sqrt(cv2.GaussianBlur(cells, (3, 3), 0.6))
    cells -= cells.mean(2, keepdims=True)
    edges = (cells * _INSIDE).ravel()
    return edges / (np.linalg.norm(edges) + 1e-6)


def _colours(picture: Picture, placement: Similarity) -> Floats:
    bust = np.log(crop(picture, placement, _BUST).astype(np.float32) + 16) @ _OPPONENTS
    return np.array(
        [np.sort(bust[part].reshape(-1, 3), 0).reshape(2, -1, 3).mean(1) for part in _PARTS]
    )


_ACROSS = np.linspace(-1, 1, _CELLS, dtype=np.float32)
_INSIDE = np.clip(3 * (1.15 - np.hypot(_ACROSS[:, None], 1.15 * _ACROSS)), 0, 1)[..., None]
