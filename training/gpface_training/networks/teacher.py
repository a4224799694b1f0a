"""Model-labelled alignment points: YuNet averaged over views, with the eyes moved to the irises."""

import cmath

import cv2
import numpy as np

from gpface.alignment import Similarity, Window, crop
from gpface.arrays import Points
from gpface.detectors.yunet import YuNet
from gpface.picture import Picture, grey
from gpface_training.framing import MIRRORED_ORDER, TEMPLATE

# (span, turn in radians) of each view; every view is also shown mirrored.
_VIEWS = ((1.2, 0.0), (1.5, 0.1), (1.5, -0.1))
_IRIS_WINDOW = Window(128, 128, span=1.0)
# YuNet's eyes are within about this many pixels of the irises in that window.
_IRIS_SEARCH = 6
# The median move of `snap_eyes_to_irises` on training portraits, in face units.
_USUAL_SNAP = np.array([0.007 + 0.007j, -0.007 + 0.007j, 0, 0, 0])


def averaged_points(
    yunet: YuNet, picture: Picture, placement: Similarity, *, coarse: bool = False
) -> Points | None:
    """The five points of the face near `placement`, or None if too few views find it.

    A `coarse` crop is known to hold a face, so it is shown smaller and judged more leniently.
    """
    size, min_score, min_votes = (64, 0.25, 2) if coarse else (96, 0.6, 4)
    votes = []
    for span, turn in _VIEWS:
        view = Similarity(placement.centre, placement.axis * cmath.exp(1j * turn))
        pixels = crop(picture, view, Window(size, size, span))
        for mirrored in (False, True):
            for found in yunet.detect(pixels[:, ::-1] if mirrored else pixels, min_score)[:1]:
                points = Similarity(size * (0.5 + 0.5j), size / span).to_face(found.points)
                votes.append(
                    view.to_picture(-points.conj()[MIRRORED_ORDER] if mirrored else points)
                )
    return np.mean(votes, axis=0) if len(votes) >= min_votes else None


def snap_eyes_to_irises(picture: Picture, points: Points) -> Points:
    """Move each eye to the dark spot nearest to it; YuNet's eyes drift toward the mean face."""
    placement, size = TEMPLATE.fit(points), _IRIS_WINDOW.width
    pixels = grey(crop(picture, placement, _IRIS_WINDOW)).astype(np.float32)
    # An iris is darker than what lies left and right of it, unlike a brow or a spectacle rim.
    contrast = cv2.GaussianBlur(pixels, (0, 0), 7, sigmaY=2) - cv2.GaussianBlur(pixels, (0, 0), 2)
    contrast += (cv2.GaussianBlur(pixels, (0, 0), 5) - cv2.GaussianBlur(pixels, (0, 0), 2)) / 2
    rows, columns = np.mgrid[:size, :size]
    grid = (columns + 1j * rows + (0.5 + 0.5j)) / size - (0.5 + 0.5j)
    snapped = points.copy()
    for index, eye in enumerate(placement.to_face(points[:2])):
        nearness = np.exp(-0.5 * (np.abs(grid - eye) * size / _IRIS_SEARCH) ** 2)
        weight = (np.maximum(contrast, 1e-3) * nearness).astype(np.float64) ** 8
        snapped[index] = placement.to_picture((weight * grid).sum() / weight.sum())
    return snapped


def shift_eyes_as_usual(points: Points) -> Points:
    """For faces too coarse to show an iris."""
    return points + TEMPLATE.fit(points).axis * _USUAL_SNAP
