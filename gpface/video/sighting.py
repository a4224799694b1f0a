"""A face in one frame, and how it is found again in the next."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from gpface.alignment import Similarity
from gpface.arrays import Floats
from gpface.finder import FaceFinder
from gpface.locator import Face
from gpface.picture import Picture
from gpface.pipeline import _place
from gpface.pose import pose_of
from gpface.results import FaceResult
from gpface.video.changes import patch_change, patch_of
from gpface.video.look import Look

# In log odds. A pattern that passes for a face seldom does so by this much, and a face seldom less.
_CLEAR_MARGIN = 2.5
# A face that the locator moved by more than this, in face units, gets a second pass.
_FAR = 0.12
# By `patch_change`. From one frame to the next, more than this may be another picture or person.
_ABRUPT = 0.5
# An unchanged face is read again after as long as it has been followed, within these seconds.
_SOONEST, _LATEST = 0.3, 1.0


@dataclass(frozen=True)
class Sighting:
    face: Face
    result: FaceResult
    patch: Floats
    # These three are from the frame in which the model last read the face.
    look: Look
    is_clear: bool
    read_at: float
    found_at: float
    # In pixels, since the frame before.
    shift: complex = 0
    # Shared by the sightings of a face for as long as it is followed without a break.
    chain: object = field(default_factory=object)

    @classmethod
    def read(
        cls,
        finder: FaceFinder,
        picture: Picture,
        face: Face,
        result: FaceResult,
        now: float,
        before: "Sighting | None",
    ) -> "Sighting":
        """`before` is the same face before it was read again, if it was being followed."""
        look = Look.of(picture, face.placement, result.pose)
        is_clear = (before and before.is_clear) or _is_clear(finder, picture, face)
        if before:
            return replace(before, result=result, look=look, is_clear=is_clear, read_at=now)
        return cls(face, result, patch_of(picture, face.placement), look, is_clear, now, now)

    def is_due(self, now: float) -> bool:
        wait = min(max(self.read_at - self.found_at, _SOONEST), _LATEST)
        return now - self.read_at >= wait

    def _expected(self) -> Similarity:
        return Similarity(self.face.placement.centre + self.shift, self.face.placement.axis)

    def _moved_to(self, picture: Picture, face: Face) -> "Sighting | None":
        patch = patch_of(picture, face.placement)
        centre = face.placement.centre
        is_inside = 0 <= centre.real <= picture.width and 0 <= centre.imag <= picture.height
        if not is_inside or patch_change(self.patch, patch) > _ABRUPT:
            return None
        result = self.result.model_copy(update=_place(face, picture) | {"pose": pose_of(face)})
        shift = centre - self.face.placement.centre
        return replace(self, face=face, result=result, patch=patch, shift=shift)


def follow(picture: Picture, sightings: Sequence[Sighting]) -> list[Sighting]:
    """Those of the last frame's faces that are plainly still there, most at one locator pass."""
    if not sightings:
        return []
    locator, followed = sightings[0].face.locator, list[Sighting]()
    starts = [sighting._expected() for sighting in sightings]
    found = zip(sightings, starts, *locator.locate(picture, starts), strict=True)
    for sighting, start, face, log_odds in found:
        if gap(start, face.placement) > _FAR:
            (face,), (log_odds,) = locator.locate(picture, [face.placement])
        is_face = log_odds >= locator.pass_marks[-1] and not is_among(face.placement, followed)
        if is_face and (moved := sighting._moved_to(picture, face)):
            followed.append(moved)
    return followed


def _is_clear(finder: FaceFinder, picture: Picture, face: Face) -> bool:
    judge = finder.referee or finder.locator
    _, (log_odds,) = judge.locate(picture, [face.placement])
    return bool(log_odds >= judge.pass_marks[-1] + _CLEAR_MARGIN)


def gap(one: Similarity, other: Similarity) -> float:
    """Between the centres, in units of the larger face."""
    return abs(one.centre - other.centre) / max(abs(one.axis), abs(other.axis))


def is_among(placement: Similarity, sightings: Sequence[Sighting]) -> bool:
    return any(gap(placement, sighting.face.placement) < 0.4 for sighting in sightings)
