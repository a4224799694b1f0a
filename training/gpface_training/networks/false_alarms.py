"""Finds where our detector and a half-trained locator are fooled, so that it can learn better."""

import numpy as np

from gpface.alignment import Similarity
from gpface.detectors.builtin import Builtin
from gpface.finder import FaceFinder
from gpface.locator import Locator
from gpface.picture import Picture
from gpface_training.networks.scenes import Spot

_SCALES = (0.9, 0.6, 0.4)
# Far below what the service lets through, to get many.
_MIN_LOG_ODDS = -4.5
_PASSES, _MOST_COPIES = 3, 8


def mine_false_alarms(detector_graph: bytes, locator: Locator, empty: list[Picture]) -> list[Spot]:
    """Each place on the locator's way is listed the more often, the more it misleads."""
    finder, alarms = FaceFinder(Builtin(detector_graph, _MIN_LOG_ODDS), locator), list[Spot]()
    for picture in empty:
        size = complex(picture.width, picture.height)
        placements = [Similarity(size / 2, min(size.real, size.imag))]
        for scale in _SCALES:
            placements += [found for found, _ in finder.propose(picture, picture.scaled(scale))]
        for _ in range(_PASSES):
            faces, log_odds = locator.locate(picture, placements)
            copies = np.ceil(_MOST_COPIES / (1 + np.exp(1 - log_odds)) - 0.1).astype(int)
            for placement, count in zip(placements, copies, strict=True):
                alarms += [(picture, placement)] * count
            placements = [
                face.placement for face, count in zip(faces, copies, strict=True) if count
            ]
            if not placements:
                break
    return alarms
