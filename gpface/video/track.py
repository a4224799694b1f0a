"""One person, from their first frame to their last."""

import math

from gpface.alignment import Similarity
from gpface.results import FaceResult, TrackedFace, Verdict, Visit
from gpface.video.answers import Average, Smoother, is_facing
from gpface.video.look import Look, Resemblance
from gpface.video.sighting import Sighting, gap

# A visit ends when its face has been missing for this many seconds.
PATIENCE = 3.0
# A track is a visit once a clear face has an unbroken run of this many frames, or seconds.
_SURE_FRAMES, _SURE_SECONDS = 5, 0.3
_MOST_LOOKS = 6
# A face has hardly changed after a moment's absence, so it must then be more alike by this much.
# The demand fades between these numbers of seconds.
_SUDDEN, _A_MOMENT, _TIME_TO_CHANGE = 6.0, 0.8, 2.5
# How far a face usually strays from its course, in face units: at once, and in each second.
_STRAY, _STRAY_A_SECOND = 0.3, 3.0
# A course is followed on for at most this many seconds, and steadied over this many.
_COAST, _STEADYING = 0.7, 0.2


class Track:
    def __init__(self, number: int, sighting: Sighting, now: float) -> None:
        self.number, self.chain, self.placement = number, sighting.chain, sighting.face.placement
        # `start` leaves out any flickers before the run that made the track a visit.
        self.first_seen = self.start = self.end = self.run_began = now
        self.is_visit, self.facing_seconds, self.average = False, 0.0, Average()
        # The newest is last.
        self.looks: list[Look] = []
        self._velocity, self._smoother, self._was_facing = 0j, Smoother(), False
        # Frames in a row, up to the last one; zero while the face is missing.
        self._run = 0

    def strayed(self, seen: Similarity, now: float) -> float:
        """How far a face is from where ours should be, as a multiple of what is usual."""
        elapsed, last = now - self.end, self.placement
        ahead = Similarity(last.centre + self._velocity * min(elapsed, _COAST), last.axis)
        # They have most likely gone on, but may have stopped.
        off_course = min(gap(ahead, seen), _STRAY + gap(last, seen))
        grown = abs(math.log(abs(seen.axis / last.axis)))
        return (off_course + 2 * grown) / (_STRAY + _STRAY_A_SECOND * elapsed)

    def likeness(self, resemblance: Resemblance, face: FaceResult, appeared: float) -> float:
        """`appeared` is when the other face came into view."""
        fading = (abs(appeared - self.end) - _A_MOMENT) / (_TIME_TO_CHANGE - _A_MOMENT)
        suddenness = 1 - min(1, max(0, fading))
        best = max(map(resemblance.to, self.looks))
        return best - _SUDDEN * suddenness - self.average.objection(face)

    def see(self, sighting: Sighting, now: float, min_probability: float) -> TrackedFace:
        face, placement, elapsed = sighting.result, sighting.face.placement, now - self.end
        surprise = placement.centre - self.placement.centre - self._velocity * elapsed
        self._velocity += surprise / max(elapsed, _STEADYING)
        facing = is_facing(face.pose)
        if self._run:
            self.facing_seconds += elapsed * (facing + self._was_facing) / 2
        elif not self.is_visit:
            self.start, self.facing_seconds = now, 0
        if sighting.chain is not self.chain:
            self.run_began = now
        self.chain, self.placement, self.end = sighting.chain, placement, now
        self._run, self._was_facing = self._run + 1, facing
        has_lasted = self._run >= _SURE_FRAMES or now - self.start >= _SURE_SECONDS
        self.is_visit |= has_lasted and sighting.is_clear
        self._remember(sighting.look)
        self.average.add(face)
        smoothed = self._smoother.add(face.probabilities, min_probability)
        return TrackedFace(**vars(face), track_id=self.number, smoothed=smoothed)

    def miss(self) -> None:
        self._run = 0

    def absorb(self, later: "Track") -> None:
        """`later` began while our face was missing, and has turned out to be the same person."""
        self.average.absorb(later.average)
        self.facing_seconds += later.facing_seconds
        self.placement, self._velocity, self.end = later.placement, later._velocity, later.end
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
            facing_seconds=round(self.facing_seconds, 3),
        )

    def _remember(self, look: Look) -> None:
        """The newest look displaces the one most like it, so that a variety is kept."""
        if self.looks and look is self.looks[-1]:
            return
        if len(self.looks) == _MOST_LOOKS:
            self.looks.remove(min(self.looks, key=lambda old: abs(old.edges - look.edges).sum()))
        self.looks.append(look)
