"""Finds every face in a picture: a detector proposes, and the locator refines and judges."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import compress
from typing import NamedTuple

import cv2

from gpface.alignment import Similarity
from gpface.arrays import Pixels
from gpface.detectors import Detector, Proposal
from gpface.detectors.search import search_scale
from gpface.locator import Face, Locator
from gpface.picture import Picture
from gpface.shortlist import Shortlist, overlap

_MOST_PROPOSALS = 2048
# A picture this small is far more often a face than not.
_THUMBNAIL_SIDE, _THUMBNAIL_LOG_ODDS = 64, 2.5
_PORTRAIT_SHARES, _PORTRAIT_LOG_ODDS = (0.67, 0.45), -1.75
# Both in the detector's pixels.
_MOST_SEARCHED_TWICE, _BARELY_WIDE_ENOUGH = 60_000, 24
# Most of a camera's frames are empty, so from this many pixels, finding nothing is no surprise.
_CAMERA_FRAME = 300_000
# A second search is also a second chance of a false alarm, so it must show more.
_CLOSER, _SECOND_SEARCH_LOG_ODDS = 1.35, -2.0


class _Sighting(NamedTuple):
    start: Proposal
    face: Face
    log_odds: float


@dataclass(frozen=True)
class FaceFinder:
    detector: Detector
    locator: Locator
    min_face: int | None = None
    # A better judge than `locator`, which may strike out faces that it has found.
    referee: Locator | None = None

    def find(self, picture: Picture) -> list[Face]:
        """Largest first."""
        proposals = self.propose(picture, self.search_pixels(picture))
        return self.look_closer(picture, self.refine(picture, proposals))

    def search_pixels(self, picture: Picture, closer: float = 1) -> Pixels:
        return picture.scaled(closer * self.scale(picture), in_colour=self.detector.sees_colour)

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
            centre, axis = placement.centre, placement.axis
            if mirrored:
                centre, axis = size[0] - centre.conjugate(), axis.conjugate()
            x, y = centre.real / size[0], centre.imag / size[1]
            return Similarity(complex(x * picture.width, y * picture.height), axis * reduction)

        return [Proposal(in_picture(found), odds) for found, odds in proposals[:_MOST_PROPOSALS]]

    def refine(self, picture: Picture, proposals: list[Proposal]) -> list[Face]:
        guesses = self._guesses(picture)
        found = self._settle(picture, guesses[:1]) if _is_thumbnail(picture) else []
        found = found or self.confirmed(picture, proposals, []) or self._settle(picture, guesses)
        return _largest_first(found, picture)

    def look_closer(self, picture: Picture, faces: list[Face]) -> list[Face]:
        """Search a small picture again, enlarged, if it showed no face or a barely visible one."""
        scale, area = self.scale(picture), picture.width * picture.height
        if faces:
            is_due = min(face.width for face in faces) * scale < _BARELY_WIDE_ENOUGH
        else:
            is_due = area < _CAMERA_FRAME
        if not (is_due and self.detector.looks_closer and area * scale**2 < _MOST_SEARCHED_TWICE):
            return faces
        proposals = [
            Proposal(placement, log_odds + _SECOND_SEARCH_LOG_ODDS)
            for placement, log_odds in self.propose(picture, self.search_pixels(picture, _CLOSER))
            if not any(overlap(placement, face.placement) for face in faces)
        ]
        return _largest_first(self.confirmed(picture, proposals, faces), picture)

    def adopt(self, picture: Picture, faces: list[Face]) -> list[Face]:
        """Faces that any locator has found, with the points that this one gives them."""
        if faces and faces[0].locator is not self.locator:
            for _ in range(2):
                faces, _ = self.locator.locate(picture, [face.placement for face in faces])
        return faces

    def scale(self, picture: Picture) -> float:
        return search_scale(picture.width, picture.height, self.min_face)

    def _guesses(self, picture: Picture) -> list[Proposal]:
        """The picture may itself be the crop of a face, or a portrait with one in the middle."""
        size = complex(picture.width, picture.height)
        side, log_odds = min(size.real, size.imag), self.locator.whole_picture_odds
        bonus = _THUMBNAIL_LOG_ODDS * _is_thumbnail(picture)
        whole = Proposal(Similarity(size / 2, side), log_odds + bonus)
        return [whole] + [
            Proposal(Similarity(size / 2, share * side), log_odds + _PORTRAIT_LOG_ODDS)
            for share in _PORTRAIT_SHARES
        ]

    def confirmed(
        self, picture: Picture, proposals: list[Proposal], known: list[Face]
    ) -> list[Face]:
        """The `known` faces, and those that the proposals add."""
        shortlist = Shortlist(proposals)
        faces = _apart(known + self._settle(picture, shortlist.clear))
        while more := self._settle(picture, shortlist.next_few([f.placement for f in faces])):
            faces = _apart(faces + more)
        return faces

    def _settle(self, picture: Picture, proposals: list[Proposal]) -> list[Face]:
        """Each pass starts from the last one's points, so the detector's framing is forgotten."""
        settled: list[_Sighting] = []
        pass_marks = self.locator.pass_marks
        for number, pass_mark in enumerate(pass_marks, 1):
            sightings = _without_overlaps(
                sighting
                for sighting in self._look(picture.at_hand(), proposals)
                if sighting.log_odds >= pass_mark and _is_plausible(sighting.face, picture)
            )
            proposals = []
            for sighting in sightings:
                if number == len(pass_marks) or (number > 1 and self._is_settled(sighting)):
                    settled.append(sighting)
                else:
                    proposals.append(Proposal(sighting.face.placement, sighting.start.log_odds))
                    # Only a likely face is worth decoding a JPEG again, more finely.
                    if sighting.log_odds >= pass_marks[-1]:
                        picture.level_for(abs(self.locator.window.step(sighting.face.placement)))
        faces = [sighting.face for sighting in _without_overlaps(settled)]
        if self.referee and faces:
            _, log_odds = self.referee.locate(picture, [face.placement for face in faces])
            faces = list(compress(faces, log_odds >= 0))
        return [face for face in faces if face.width >= (self.min_face or 0)]

    def _look(self, picture: Picture, proposals: list[Proposal]) -> list[_Sighting]:
        if not proposals:
            return []
        faces, log_odds = self.locator.locate(picture, [placement for placement, _ in proposals])
        return [
            _Sighting(start, face, odds + start.log_odds)
            for start, face, odds in zip(proposals, faces, log_odds.tolist(), strict=True)
        ]

    def _is_settled(self, sighting: _Sighting) -> bool:
        before, after = sighting.start.placement, sighting.face.placement
        moved = abs(after.centre - before.centre) + abs(after.axis - before.axis) / 2
        is_face = sighting.log_odds >= self.locator.pass_marks[-1]
        return is_face and moved < self.locator.settled * abs(before.axis)


def _is_thumbnail(picture: Picture) -> bool:
    return max(picture.width, picture.height) <= _THUMBNAIL_SIDE


def _without_overlaps(sightings: Iterable[_Sighting]) -> list[_Sighting]:
    kept: list[_Sighting] = []
    for sighting in sorted(sightings, key=lambda one: -one.log_odds):
        if _is_new(sighting.face, (other.face for other in kept)):
            kept.append(sighting)
    return kept


def _apart(faces: list[Face]) -> list[Face]:
    return [face for at, face in enumerate(faces) if _is_new(face, faces[:at])]


def _is_new(face: Face, others: Iterable[Face]) -> bool:
    return not any(overlap(face.placement, other.placement) for other in others)


def _largest_first(faces: list[Face], picture: Picture) -> list[Face]:
    return sorted(faces, key=lambda face: -math.prod(face.box(picture)[2:]))


def _is_plausible(face: Face, picture: Picture) -> bool:
    inside = picture.contains(face.placement.centre)
    return inside and 6 < face.width < 2 * min(picture.width, picture.height)
