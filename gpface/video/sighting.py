"""A face in one frame, and how it is found again in the next."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from gpface.alignment import Similarity
from gpface.arrays import Floats
from gpface.finder import FaceFinder
from gpface.locator import Face
from gpface.picture import Picture
from gpface.pipeline import place_of
from gpface.pose import pose_of
from gpface.results import FaceResult
from gpface.shortlist import overlap
from gpface.video.changes import patch_change, patch_of
from gpface.video.look import Look

# In log odds. A pattern that passes for a face seldom does so by this much, and a face seldom less.
_CLEAR_MARGIN = 2.5
# A face that the locator moved by more than this, in face units, gets a second pass.
_FAR = 0.12
# By `patch_change`. Up to the first, a face is within a fiftieth of its width of where it was
# expected. Beyond the second, it may be another picture or person; lookalikes differ by 0.5.
_UNCHANGED, _ABRUPT = 0.25, 0.47
# An unchanged face is read again after as long as it has been followed, within these seconds.
_SOONEST, _LATEST = 0.3, 1.0


@dataclass(frozen=True)
class Sighting:
    face: Face
    result: FaceResult
    # From the frame in which the locator last placed the face.
    patch: Floats
    # These three are from the frame in which the model last read the face.
    look: Look
    is_clear: bool
    read_at: float
    found_at: float
    # In pixels a frame, and the number of frames that the face has been moved by that alone.
    shift: complex = 0
    coasted: int = 0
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

    def _expected(self) -> Face:
        return Face(self.face.points + self.shift, self.face.locator)

    def _coasted(self, picture: Picture) -> "Sighting | None":
        """With no pass of the locator, if the face is the same and just where its course led."""
        face = self._expected()
        if patch_change(self.patch, patch_of(picture, face.placement)) > _UNCHANGED:
            return None
        result = self.result.model_copy(update=place_of(face, picture))
        return replace(self, face=face, result=result, coasted=self.coasted + 1)

    def _located(self, picture: Picture, face: Face) -> "Sighting | None":
        patch = patch_of(picture, face.placement)
        if patch_change(self.patch, patch) > _ABRUPT:
            return None
        result = self.result.model_copy(update=place_of(face, picture) | {"pose": pose_of(face)})
        surprise = face.placement.centre - self.face.placement.centre - self.shift
        shift = self.shift + surprise / (self.coasted + 1)
        return replace(self, face=face, result=result, patch=patch, shift=shift, coasted=0)


def follow(picture: Picture, sightings: Sequence[Sighting], now: float) -> list[Sighting]:
    """Those of the last frame's faces that are plainly still there."""
    moved = [None if one.is_due(now) else one._coasted(picture) for one in sightings]
    rest = [one for one, coasted in zip(sightings, moved, strict=True) if not coasted]
    followed: list[Sighting] = []
    for sighting in filter(None, [*moved, *_relocated(picture, rest)]):
        placement = sighting.face.placement
        if picture.contains(placement.centre) and not is_among(placement, followed):
            followed.append(sighting)
    return followed


def _relocated(picture: Picture, sightings: Sequence[Sighting]) -> Iterator[Sighting | None]:
    if not sightings:
        return
    locator, starts = sightings[0].face.locator, [one._expected().placement for one in sightings]
    found = zip(sightings, starts, *locator.locate(picture, starts), strict=True)
    for sighting, start, face, log_odds in found:
        if gap(start, face.placement) > _FAR:
            (face,), (log_odds,) = locator.locate(picture, [face.placement])
        if log_odds >= locator.pass_marks[-1]:
            yield sighting._located(picture, face)


def _is_clear(finder: FaceFinder, picture: Picture, face: Face) -> bool:
    judge = finder.referee or finder.locator
    _, (log_odds,) = judge.locate(picture, [face.placement])
    return bool(log_odds >= judge.pass_marks[-1] + _CLEAR_MARGIN)


def gap(one: Similarity, other: Similarity) -> float:
    """Between the centres, in units of the larger face."""
    return abs(one.centre - other.centre) / max(abs(one.axis), abs(other.axis))


def is_among(placement: Similarity, sightings: Sequence[Sighting]) -> bool:
    return any(overlap(placement, sighting.face.placement) for sighting in sightings)
