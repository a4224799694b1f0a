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
_VIEW_SIDE = 112
# A classifier keeps scratch space, so threads cannot share one.
_per_thread = threading.local()


class Cascade:
    name = "cascade"
    smallest_face = 20
    search_side = 400

    def propose(self, pixels: Pixels) -> list[Proposal]:
        pixels = grey(pixels)
        frames = self.hits(pixels)
        # The cascade needs room around a face, and loses it past a tilt of some 15 degrees.
        for degrees in (0, -22, 22):
            shown, placing = view(pixels, _VIEW_SIDE, margin=0.2, degrees=degrees)
            frames += map(placing.place, self.hits(shown))
        return [
            Proposal(_mean(group), 1.5 * math.log(len(group)) - 4) for group in _grouped(frames)
        ]

    def hits(self, pixels: Pixels) -> list[Frame]:
        """Every raw hit, ungrouped: the locator is the judge of what is a face."""
        if not hasattr(_per_thread, "classifier"):
            _per_thread.classifier = cv2.CascadeClassifier(_FILE)
        boxes = _per_thread.classifier.detectMultiScale(
            grey(pixels), scaleFactor=1.2, minNeighbors=0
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
