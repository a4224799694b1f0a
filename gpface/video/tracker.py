"""Decides which of a frame's faces are people already in view, by time, motion and appearance."""

from collections.abc import Sequence
from heapq import nsmallest
from itertools import count
from typing import NamedTuple

from gpface.results import TrackedFace, Visit
from gpface.video.look import Resemblance
from gpface.video.sighting import Sighting, gap
from gpface.video.track import PATIENCE, Track

# A match's strength is the likeness, less the straying. It takes this much to continue a track,
_ENOUGH = 3.5
# this much to join two tracks,
_SURE = 4.5
# and this much to dismiss one that stood in for a person until they came back.
_CONCEIVABLE = -3.0
_FARTHEST_STRAY = 6
# These bound the work and the memory in a crowd, or when every frame shows other people.
_MOST_CANDIDATES, _MOST_MISSING = 8, 128


class _Match(NamedTuple):
    strength: float
    at: int
    track: Track


class Tracker:
    def __init__(self, min_probability: float) -> None:
        self._min_probability = min_probability
        self._tracks: list[Track] = []
        self._numbers = count(1)

    @property
    def open_visits(self) -> list[Track]:
        return [track for track in self._tracks if track.is_visit]

    def update(self, sightings: Sequence[Sighting], now: float) -> list[TrackedFace]:
        owners = self._owners(sightings, now)
        for at, sighting in enumerate(sightings):
            if at not in owners:
                owners[at] = Track(next(self._numbers), sighting, now)
                self._tracks.append(owners[at])
        for track in set(self._tracks).difference(owners.values()):
            track.miss()
        return [
            owners[at].see(sighting, now, self._min_probability)
            for at, sighting in enumerate(sightings)
        ]

    def expire(self, now: float) -> list[Visit]:
        """Ends the visits of those who have been missing too long, and forgets them."""
        ends = sorted((track.end for track in self._tracks), reverse=True)
        missing = [end for end in ends if end < ends[0]]
        cutoff = max([now - PATIENCE, *missing[_MOST_MISSING:]])
        over = [track for track in self.open_visits if track.end <= cutoff]
        self._tracks = [track for track in self._tracks if track.end > cutoff]
        return [track.visit(self._min_probability) for track in over]

    def _owners(self, sightings: Sequence[Sighting], now: float) -> dict[int, Track]:
        """The track of each sighting that has one, by the sighting's index."""
        chains = {track.chain: track for track in self._tracks}
        owners = {at: chains[one.chain] for at, one in enumerate(sightings) if one.chain in chains}
        free = [track for track in self._tracks if track not in owners.values()]
        matches = [
            match
            for at, sighting in enumerate(sightings)
            if at not in owners or sighting.look is not owners[at].looks[-1]
            for match in _matches(at, sighting, free, now, owners.get(at))
        ]
        matches.sort(key=lambda match: -match.strength)
        for strength, at, track in matches:
            if strength > _ENOUGH and at not in owners and track in free:
                owners[at] = track
                free.remove(track)
        # Someone who is half hidden or turned away can get a second track, for a moment.
        for strength, at, track in matches:
            if not (owner := owners.get(at)) or track not in free:
                continue
            if track.is_visit and track.end < owner.first_seen and strength > _SURE:
                track.absorb(owner)
                self._tracks.remove(owner)
                owners[at] = track
                free.remove(track)
            elif owner.is_visit and _stood_in(track, owner, strength):
                self._tracks.remove(track)
                free.remove(track)
        return owners


def _matches(
    at: int, sighting: Sighting, tracks: list[Track], now: float, owner: Track | None
) -> list[_Match]:
    strays = {track: track.strayed(sighting.face.placement, now) for track in tracks}
    near = [track for track in tracks if strays[track] < _FARTHEST_STRAY]
    if not near:
        return []
    resemblance = Resemblance(sighting.look)
    appeared = owner.run_began if owner else now
    return [
        _Match(track.likeness(resemblance, sighting.result, appeared) - strays[track], at, track)
        for track in nsmallest(_MOST_CANDIDATES, near, key=strays.__getitem__)
    ]


def _stood_in(track: Track, returning: Track, strength: float) -> bool:
    is_in_gap = returning.end < track.first_seen and gap(returning.placement, track.placement) < 1
    return is_in_gap and (strength > _CONCEIVABLE or not track.facing_seconds)
