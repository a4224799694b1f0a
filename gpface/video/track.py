"""One person, from their first frame to their last."""

import math

from gpface.alignment import Similarity
from gpface.results import TrackedFace, Verdict, Visit
from gpface.video.answers import Average, Smoother, is_facing
from gpface.video.look import Look
from gpface.video.sighting import Sighting, gap

# A visit ends when its face has been missing for this many seconds.
PATIENCE = 3.0
# A track is a visit once it is in an unbroken run of this many frames, or of this many seconds.
_SURE_FRAMES, _SURE_SECONDS = 5, 0.3
_MOST_LOOKS = 6
# How far a face strays from its course, in face units: at once, and in each further second.
_STRAY, _STRAY_A_SECOND = 0.3, 2.5
# A course is followed on for at most this many seconds, and steadied over this many.
_COAST, _STEADYING = 0.7, 0.2
# Log odds in favour of a face that is just where it was expected, a moment later.
_IN_PLACE = 2.0


class Track:
    def __init__(self, number: int, sighting: Sighting, now: float) -> None:
        self.number = number
        # `start` leaves out any flickers before the run that made the track a visit.
        self.first_seen = self.start = self.end = now
        self.is_visit = False
        self.average = Average()
        # The newest is last.
        self.looks: list[Look] = []
        self._placement, self._velocity = sighting.face.placement, 0j
        self._smoother = Smoother()
        # Frames in a row, up to the last one; zero while the face is missing.
        self._run = 0
        self._facing_seconds, self._was_facing = 0.0, False

    def log_odds(self, sighting: Sighting, now: float) -> float:
        """That this is our person, by where they should be and how they have looked."""
        elapsed, seen = now - self.end, sighting.face.placement
        ahead = self._placement.centre + self._velocity * min(elapsed, _COAST)
        # They may have gone on, or stopped.
        off_course = min(
            gap(Similarity(ahead, self._placement.axis), seen), 0.3 + gap(self._placement, seen)
        )
        grown = abs(math.log(abs(seen.axis / self._placement.axis)))
        strayed = (off_course + 2 * grown) / (_STRAY + _STRAY_A_SECOND * elapsed)
        if strayed > 6:
            return -math.inf
        likeness = max(look.likeness(sighting.look) for look in self.looks)
        return likeness + _IN_PLACE * (1 - strayed)

    def see(self, sighting: Sighting, now: float, min_probability: float) -> TrackedFace:
        face, placement, elapsed = sighting.result, sighting.face.placement, now - self.end
        if elapsed > 0:
            moved = placement.centre - self._placement.centre
            self._velocity += (moved - self._velocity * elapsed) / max(elapsed, _STEADYING)
        facing = is_facing(face.pose)
        if self._run:
            self._facing_seconds += elapsed * (facing + self._was_facing) / 2
        elif not self.is_visit:
            self.start, self._facing_seconds = now, 0
        self._placement, self._was_facing, self.end = placement, facing, now
        self._run += 1
        self.is_visit |= self._run >= _SURE_FRAMES or now - self.start >= _SURE_SECONDS
        self._remember(sighting.look)
        self.average.add(face)
        smoothed = self._smoother.add(face.probabilities, min_probability)
        return TrackedFace(**vars(face), track_id=self.number, smoothed=smoothed)

    def miss(self) -> None:
        self._run = 0

    def absorb(self, later: "Track") -> None:
        """`later` began while our face was missing, and has turned out to be the same person."""
        self.average.absorb(later.average)
        self._facing_seconds += later._facing_seconds
        self._placement, self._velocity, self.end = later._placement, later._velocity, later.end
        self._run, self._was_facing = later._run, later._was_facing

    def visit(self, min_probability: float) -> Visit:
        probabilities = self.average.probabilities()
        label = max(probabilities, key=probabilities.__getitem__)
        return Visit(
            **vars(Verdict.of(label, probabilities[label], min_probability)),
            visit=self.number,
            start=round(self.start, 3),
            end=round(self.end, 3),
            probabilities=probabilities,
            age=self.average.age(),
            facing_seconds=round(self._facing_seconds, 3),
        )

    def _remember(self, look: Look) -> None:
        """The newest look displaces the one most like it, so that a variety is kept."""
        if self.looks and look is self.looks[-1]:
            return
        if len(self.looks) == _MOST_LOOKS:
            self.looks.remove(max(self.looks, key=lambda old: old.edges @ look.edges))
        self.looks.append(look)
