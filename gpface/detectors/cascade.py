"""OpenCV's frontal cascade (Viola and Jones), which needs no download."""

import math
import threading
from importlib.resources import files

import cv2

from gpface.alignment import Frame, grey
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
        pixels, frames = grey(pixels), list[Frame]()
        longest, shortest = max(pixels.shape), min(pixels.shape)
        for steps in range(int(math.log(shortest / (_WINDOW - _MARGIN), _SCALE_STEP)) + 1):
            side = longest / _SCALE_STEP**steps
            for degrees in _TURNS if side <= _LONGEST_FOR_VIEWS else (0,):
                shown, placing = view(pixels, side, _MARGIN, degrees)
                frames += map(placing.place, self.hits(shown, largest=_WINDOW))
        return [
            Proposal(_mean(group), 2 * math.log(len(group)) - 3.5) for group in _grouped(frames)
        ]

    def hits(self, pixels: Pixels, largest: int = 0) -> list[Frame]:
        if not hasattr(_per_thread, "classifier"):
            _per_thread.classifier = cv2.CascadeClassifier(_FILE)
        boxes = _per_thread.classifier.detectMultiScale(
            grey(pixels), scaleFactor=1.2, minNeighbors=0, maxSize=(largest, largest)
        )
        return [
            Frame(complex(x + side / 2, y + side * 0.59), complex(side))
            for x, y, side, _ in sorted(map(tuple, boxes))
        ]


def _grouped(frames: list[Frame]) -> list[list[Frame]]:
    groups: list[list[Frame]] = []
    for frame in frames:
        for group in groups:
            first = group[0]
            near = abs(frame.centre - first.centre) < 0.25 * abs(first.axis)
            if near and 0.65 < abs(frame.axis / first.axis) < 1.55:
                group.append(frame)
                break
        else:
            groups.append([frame])
    return groups


def _mean(frames: list[Frame]) -> Frame:
    centre, axis = sum(f.centre for f in frames), sum(f.axis for f in frames)
    return Frame(centre / len(frames), axis / len(frames))
