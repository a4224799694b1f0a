"""OpenCV's frontal cascade (Viola and Jones), which needs no download."""

import math
import threading
from importlib.resources import files

import cv2

from gpface.alignment import Similarity, grey
from gpface.arrays import Pixels
from gpface.detectors import Proposal
from gpface.detectors.views import view

_FILE = str(files("cv2") / "data" / "haarcascade_frontalface_alt2.xml")
_WINDOW = 20
_SCALE_STEP = 1.25
# The cascade needs room around a face, and loses it past a tilt of some 15 degrees. Padded and
# turned views cost too much for the smallest faces, so they begin at this size of the picture.
_LONGEST_FOR_VIEWS, _MARGIN, _TURNS = 96, 5, (0, -22, 22)
# A classifier keeps scratch space, so threads cannot share one.
_per_thread = threading.local()


class Cascade:
    name = "cascade"
    smallest_face = _WINDOW

    def usual_scale(self, longer_side: int) -> float:
        # Its window is large, so a picture under 640 pixels is shrunk less, at no greater cost.
        return min(max(0.4, 256 / longer_side), 0.55, 640 / longer_side)

    def propose(self, pixels: Pixels) -> list[Proposal]:
        """Every hit counts, since the locator is the judge of what is a face."""
        # Our own pyramid: OpenCV's searches its coarse levels four times as densely as we need.
        pixels, placements = grey(pixels), list[Similarity]()
        longest, shortest = max(pixels.shape), min(pixels.shape)
        for steps in range(int(math.log(shortest / (_WINDOW - _MARGIN), _SCALE_STEP)) + 1):
            side = longest / _SCALE_STEP**steps
            for degrees in _TURNS if side <= _LONGEST_FOR_VIEWS else (0,):
                shown, placing = view(pixels, side, _MARGIN, degrees)
                placements += map(placing.place, self.hits(shown, largest=_WINDOW))
        return [
            Proposal(_mean(group), 2 * math.log(len(group)) - 3.5) for group in _grouped(placements)
        ]

    def hits(self, pixels: Pixels, largest: int = 0) -> list[Similarity]:
        if not hasattr(_per_thread, "classifier"):
            _per_thread.classifier = cv2.CascadeClassifier(_FILE)
        boxes = _per_thread.classifier.detectMultiScale(
            grey(pixels), scaleFactor=1.2, minNeighbors=0, maxSize=(largest, largest)
        )
        return [
            Similarity(complex(x + side / 2, y + side * 0.59), complex(side))
            for x, y, side, _ in sorted(map(tuple, boxes))
        ]


def _grouped(placements: list[Similarity]) -> list[list[Similarity]]:
    groups: list[list[Similarity]] = []
    for placement in placements:
        for group in groups:
            first = group[0]
            near = abs(placement.centre - first.centre) < 0.25 * abs(first.axis)
            if near and 0.65 < abs(placement.axis / first.axis) < 1.55:
                group.append(placement)
                break
        else:
            groups.append([placement])
    return groups


def _mean(placements: list[Similarity]) -> Similarity:
    centre, axis = sum(f.centre for f in placements), sum(f.axis for f in placements)
    return Similarity(centre / len(placements), axis / len(placements))
