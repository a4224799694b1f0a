"""Follows faces from frame to frame, and steadies their labels."""

import math
from dataclasses import dataclass
from itertools import count

from gpface.results import Box, FaceResult, TrackedFace, Verdict

# Neighbouring frames are not independent evidence, so probabilities are averaged, never multiplied:
# a smoothed result is never surer than the surest frame in it.
_NEWEST_WEIGHT = 0.25
# A label holds until another one's smoothed probability leads it by this.
_SWITCHING_LEAD = 0.2
# A track ends when its face has been missing for this many frames, or this long.
_PATIENCE_FRAMES, _PATIENCE_SECONDS = 10, 3.0
_MAX_MOVE = 0.8


@dataclass
class _Track:
    id: int
    box: Box
    probabilities: dict[str, float]
    label: str
    frames: int = 0
    missed: int = 0
    seen_at: float = 0

    def see(self, face: FaceResult, now: float) -> None:
        if face.probabilities.keys() != self.probabilities.keys():  # another model was promoted
            self.probabilities, self.label, self.frames = face.probabilities, face.label, 0
        self.box, self.missed, self.seen_at = face.box, 0, now
        self.frames += 1
        weight = max(_NEWEST_WEIGHT, 1 / self.frames)
        self.probabilities = {
            label: old + weight * (face.probabilities[label] - old)
            for label, old in self.probabilities.items()
        }
        leader = max(self.probabilities, key=self.probabilities.__getitem__)
        if self.probabilities[leader] - self.probabilities[self.label] > _SWITCHING_LEAD:
            self.label = leader


class Tracker:
    def __init__(self) -> None:
        self._tracks: list[_Track] = []
        self._ids = count(1)

    def update(
        self, faces: list[FaceResult], min_probability: float, now: float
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
            if index not in matches:
                matches[index] = _Track(next(self._ids), face.box, face.probabilities, face.label)
                self._tracks.append(matches[index])
            track = matches[index]
            track.see(face, now)
            smoothed = Verdict.of(track.label, track.probabilities[track.label], min_probability)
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
