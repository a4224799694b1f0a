"""Finds every face in a picture: a detector proposes, and the locator refines and judges."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import cv2

from gpface.alignment import Similarity
from gpface.arrays import Pixels, Points
from gpface.detectors import Detector, Proposal
from gpface.locator import Locator
from gpface.picture import Picture

# A face's box in face units: the medians of YuNet's boxes on the training portraits.
_BOX_CENTRE, _BOX_WIDTH, _BOX_HEIGHT = -0.07j, 0.79, 1.08
# Thumbnails are enlarged to this, and nothing is searched above the other, whatever `min_face` is.
_SHORTEST_SEARCH, _LONGEST_SEARCH = 64, 2560
_MOST_PROPOSALS = 2048
# The least log odds with which a face survives each pass of the locator.
_PASS_MARKS = (-4.0, -2.0, 0.0)
# A face that a pass moved by less than this, in face units, needs no further one.
_SETTLED = 0.03
_WHOLE_PICTURE_ODDS = -3.0


@dataclass(frozen=True)
class Face:
    points: Points

    @cached_property
    def placement(self) -> Similarity:
        return Similarity.fit(self.points)

    @property
    def width(self) -> float:
        return _BOX_WIDTH * abs(self.placement.axis)

    def box(self, picture: Picture) -> tuple[int, int, int, int]:
        """x, y, width and height, inside the picture."""
        centre = self.placement.centre + self.placement.axis * _BOX_CENTRE
        x, width = _clipped(centre.real, self.width, picture.width)
        y, height = _clipped(centre.imag, _BOX_HEIGHT * abs(self.placement.axis), picture.height)
        return x, y, width, height


@dataclass(frozen=True)
class _Sighting:
    start: Proposal
    face: Face
    log_odds: float

    @property
    def is_settled(self) -> bool:
        before, after = self.start.placement, self.face.placement
        moved = abs(after.centre - before.centre) + abs(after.axis - before.axis) / 2
        return self.log_odds >= _PASS_MARKS[-1] and moved < _SETTLED * abs(before.axis)


@dataclass(frozen=True)
class FaceFinder:
    detector: Detector
    locator: Locator
    min_face: int | None = None

    def find(self, picture: Picture) -> list[Face]:
        """Largest first."""
        return self.refine(picture, self.propose(picture, self.search_pixels(picture)))

    def search_pixels(self, picture: Picture) -> Pixels:
        """The picture at the size where the smallest wanted face is the detector's smallest."""
        shorter, longer = sorted((picture.width, picture.height))
        if self.min_face:
            scale = self.detector.smallest_face / self.min_face
        else:
            scale = self.detector.usual_scale(longer)
        scale = max(scale, _SHORTEST_SEARCH / shorter)
        scale = min(scale, _LONGEST_SEARCH / longer)
        size = max(1, round(picture.width * scale)), max(1, round(picture.height * scale))
        return cv2.resize(picture.level(max(0, math.floor(0.05 - math.log2(scale)))), size)

    def propose(self, picture: Picture, pixels: Pixels) -> list[Proposal]:
        size = pixels.shape[1], pixels.shape[0]
        reduction = max(picture.width, picture.height) / max(size)
        # Detectors are not symmetric. Always showing them the brighter side on the left makes a
        # picture and its mirror image give mirrored proposals, and so the same answer.
        half = max(1, size[0] // 2)
        mirrored = sum(cv2.sumElems(pixels[:, :half])) < sum(cv2.sumElems(pixels[:, -half:]))
        proposals = self.detector.propose(cv2.flip(pixels, 1) if mirrored else pixels)
        proposals.sort(key=lambda proposal: -proposal.log_odds)

        def in_picture(placement: Similarity) -> Similarity:
            if mirrored:
                placement = Similarity(
                    size[0] - placement.centre.conjugate(), placement.axis.conjugate()
                )
            x, y = placement.centre.real / size[0], placement.centre.imag / size[1]
            return Similarity(
                complex(x * picture.width, y * picture.height), placement.axis * reduction
            )

        return [
            Proposal(in_picture(placement), odds) for placement, odds in proposals[:_MOST_PROPOSALS]
        ]

    def refine(self, picture: Picture, proposals: list[Proposal]) -> list[Face]:
        # What is left to try is that the picture is itself the crop of a face.
        size = complex(picture.width, picture.height)
        whole = Proposal(Similarity(size / 2, min(size.real, size.imag)), _WHOLE_PICTURE_ODDS)
        return self._settle(picture, proposals) or self._settle(picture, [whole])

    def _settle(self, picture: Picture, proposals: list[Proposal]) -> list[Face]:
        """Each pass starts from the last one's points, so the detector's framing is forgotten."""
        settled: list[_Sighting] = []
        for number, pass_mark in enumerate(_PASS_MARKS, 1):
            sightings = _without_overlaps(
                sighting
                for sighting in self._look(picture, proposals)
                if sighting.log_odds >= pass_mark and _is_plausible(sighting.face, picture)
            )
            proposals = []
            for sighting in sightings:
                if number == len(_PASS_MARKS) or (number > 1 and sighting.is_settled):
                    settled.append(sighting)
                else:
                    proposals.append(Proposal(sighting.face.placement, sighting.start.log_odds))
        faces = (sighting.face for sighting in _without_overlaps(settled))
        wide_enough = (face for face in faces if face.width >= (self.min_face or 0))
        return sorted(wide_enough, key=lambda face: -math.prod(face.box(picture)[2:]))

    def _look(self, picture: Picture, proposals: list[Proposal]) -> list[_Sighting]:
        if not proposals:
            return []
        points, log_odds = self.locator.locate(picture, [placement for placement, _ in proposals])
        return [
            _Sighting(start, Face(found), odds + start.log_odds)
            for start, found, odds in zip(proposals, points, log_odds.tolist(), strict=True)
        ]


def _without_overlaps(sightings: Iterable[_Sighting]) -> list[_Sighting]:
    kept: list[_Sighting] = []
    for sighting in sorted(sightings, key=lambda one: -one.log_odds):
        if not any(_overlap(sighting.face.placement, other.face.placement) for other in kept):
            kept.append(sighting)
    return kept


def _is_plausible(face: Face, picture: Picture) -> bool:
    centre = face.placement.centre
    inside = 0 <= centre.real <= picture.width and 0 <= centre.imag <= picture.height
    return inside and 6 < face.width < 2 * min(picture.width, picture.height)


def _overlap(one: Similarity, other: Similarity) -> bool:
    return abs(one.centre - other.centre) < 0.4 * max(abs(one.axis), abs(other.axis))


def _clipped(centre: float, length: float, limit: int) -> tuple[int, int]:
    start = min(max(round(centre - length / 2), 0), limit - 1)
    return start, max(1, min(round(centre + length / 2), limit) - start)
