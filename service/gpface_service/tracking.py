"""Follows faces from frame to frame, and steadies their labels."""

import math
from dataclasses import dataclass
from itertools import count

from gpface.results import Box, FaceResult, TrackedFace, Verdict

# Neighbouring frames are not independent evidence, so probabilities are averaged, never multiplied:
# a smoothed result is never surer than the surest frame in it.
_NEWEST_WEIGHT = 0.25
# A label holds until the other one's smoothed probability passes this.
_SWITCH_AT = 0.6
# A track ends when its face has been missing for this many frames, or this long.
_PATIENCE_FRAMES, _PATIENCE_SECONDS = 10, 3.0
_MAX_MOVE = 0.8


@dataclass
class _Track:
    id: int
    box: Box
    positive: float
    is_positive: bool
    frames: int = 0
    missed: int = 0
    seen_at: float = 0


class Tracker:
    def __init__(self) -> None:
        self._tracks: list[_Track] = []
        self._ids = count(1)

    def update(
        self, faces: list[FaceResult], classes: tuple[str, ...], min_probability: float, now: float
    ) -> list[TrackedFace]:
        self._tracks = [
            track
            for track in self._tracks
            if track.missed < _PATIENCE_FRAMES and now - track.seen_at < _PATIENCE_SECONDS
        ]
        for track in self._tracks:
            track.missed += 1
        matches = self._match(faces)
        tracked = []
        for index, face in enumerate(faces):
            positive = face.probability if face.score > 0 else 1 - face.probability
            if index not in matches:
                matches[index] = _Track(next(self._ids), face.box, positive, face.score > 0)
                self._tracks.append(matches[index])
            track = matches[index]
            track.box, track.missed, track.seen_at = face.box, 0, now
            track.frames += 1
            track.positive += max(_NEWEST_WEIGHT, 1 / track.frames) * (positive - track.positive)
            if max(track.positive, 1 - track.positive) > _SWITCH_AT:
                track.is_positive = track.positive > 0.5
            probability = track.positive if track.is_positive else 1 - track.positive
            smoothed = Verdict(
                label=classes[track.is_positive],
                probability=probability,
                uncertain=probability < min_probability,
            )
            tracked.append(TrackedFace(**dict(face), track_id=track.id, smoothed=smoothed))
        return tracked

    def _match(self, faces: list[FaceResult]) -> dict[int, _Track]:
        """Nearest pairs first. Call after `missed` has been raised for every track."""
        pairs = [
            (move, index, track)
            for index, face in enumerate(faces)
            for track in self._tracks
            if (move := _move(track.box, face.box)) < _MAX_MOVE
        ]
        matches: dict[int, _Track] = {}
        for _, index, track in sorted(pairs, key=lambda pair: pair[0]):
            if index not in matches and track.missed:
                matches[index], track.missed = track, 0
        return matches


def _move(old: Box, new: Box) -> float:
    """The shift in face widths, plus the change in size."""
    across = new.x - old.x + (new.width - old.width) / 2
    down = new.y - old.y + (new.height - old.height) / 2
    return math.hypot(across, down) / old.width + abs(math.log(new.width / old.width))
