"""Decides which of a frame's faces are people already in view, by time, motion and appearance."""

from collections.abc import Sequence
from itertools import count

from gpface.results import TrackedFace, Visit
from gpface.video.sighting import Sighting
from gpface.video.track import PATIENCE, Track

# The log odds needed to take a track of its own for a missing person after all.
_SURELY = 3.0
# Bounds the work and the memory when every frame shows other people.
_MOST_MISSING = 64


class Tracker:
    def __init__(self, min_probability: float) -> None:
        self._min_probability = min_probability
        self._tracks: list[Track] = []
        self._numbers = count(1)

    @property
    def open_visits(self) -> list[Track]:
        return [track for track in self._tracks if track.is_visit]

    def update(self, sightings: Sequence[Sighting], now: float) -> list[TrackedFace]:
        matches = self._match(sightings, now)
        for at, sighting in enumerate(sightings):
            if at not in matches:
                matches[at] = Track(next(self._numbers), sighting, now)
                self._tracks.append(matches[at])
        for track in set(self._tracks).difference(matches.values()):
            track.miss()
        return [
            matches[at].see(sighting, now, self._min_probability)
            for at, sighting in enumerate(sightings)
        ]

    def expire(self, now: float) -> list[Visit]:
        """Ends the visits of those who have been missing too long, and forgets them."""
        latest = sorted((track.end for track in self._tracks), reverse=True)
        missing = [end for end in latest if end < latest[0]]
        cutoff = max([now - PATIENCE, *missing[_MOST_MISSING : _MOST_MISSING + 1]])
        over = [track for track in self.open_visits if track.end <= cutoff]
        self._tracks = [track for track in self._tracks if track.end > cutoff]
        return [track.visit(self._min_probability) for track in over]

    def _match(self, sightings: Sequence[Sighting], now: float) -> dict[int, Track]:
        # A look is kept for as long as its face is followed and does not change.
        by_look = {track.looks[-1]: track for track in self._tracks}
        matches = {at: by_look[one.look] for at, one in enumerate(sightings) if one.look in by_look}
        free = [track for track in self._tracks if track not in matches.values()]
        odds = {
            (at, track): track.log_odds(sighting, now)
            for at, sighting in enumerate(sightings)
            if at not in matches
            for track in free
        }
        pairs = sorted((pair for pair in odds if odds[pair] > 0), key=lambda pair: -odds[pair])
        for at, track in pairs:
            if at not in matches and track in free:
                matches[at] = track
                free.remove(track)
        # Someone who comes back half hidden, or turned away, is known only a little later.
        for at, track in pairs:
            later = matches.get(at)
            is_earlier = later and track in free and track.is_visit and track.end < later.first_seen
            if later and is_earlier and odds[at, track] > _SURELY:
                track.absorb(later)
                self._tracks.remove(later)
                free.remove(track)
                matches[at] = track
        return matches
