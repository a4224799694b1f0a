"""One person's answers over many frames: steadied for showing, and averaged for their visit.

Neighbouring frames are not independent evidence, so probabilities are averaged, never multiplied:
a result is never surer than the surest frame in it.
"""

import math

from gpface.results import Age, FaceResult, Pose, Verdict

_NEWEST_WEIGHT = 0.25
# A label holds until another one's smoothed probability leads it by this.
_SWITCHING_LEAD = 0.2
_FACING_YAW, _FACING_PITCH = 25, 25
# A face that is turned away is read less well.
_TURNED_WEIGHT = 0.25
# Unlike a smile or a hat, these stay the same during a visit.
_LASTING_CLASSES = {"female", "male"}


def is_facing(pose: Pose) -> bool:
    return abs(pose.yaw) <= _FACING_YAW and abs(pose.pitch) <= _FACING_PITCH


class Smoother:
    def __init__(self) -> None:
        self._probabilities: dict[str, float] = {}
        self._label, self._frames = "", 0

    def add(self, probabilities: dict[str, float], min_probability: float) -> Verdict:
        self._frames += 1
        weight = max(_NEWEST_WEIGHT, 1 / self._frames)
        smoothed = self._probabilities = {
            label: old + weight * (probabilities[label] - old)
            for label, old in (self._probabilities or probabilities).items()
        }
        leader = max(smoothed, key=smoothed.__getitem__)
        if self._frames == 1 or smoothed[leader] - smoothed[self._label] > _SWITCHING_LEAD:
            self._label = leader
        return Verdict.of(self._label, smoothed[self._label], min_probability)


class Mean:
    """A weighted mean of named numbers."""

    def __init__(self) -> None:
        self._sums: dict[str, float] = {}
        self._weight = 0.0

    def add(self, numbers: dict[str, float], weight: float) -> None:
        for name, number in numbers.items():
            self._sums[name] = self._sums.get(name, 0) + weight * number
        self._weight += weight

    def absorb(self, other: "Mean") -> None:
        self.add(other.value(), other._weight)

    def value(self) -> dict[str, float]:
        return {name: total / self._weight for name, total in self._sums.items()}


class Average:
    def __init__(self) -> None:
        self._probabilities, self._age = Mean(), Mean()

    def add(self, face: FaceResult) -> None:
        weight = 1 if is_facing(face.pose) else _TURNED_WEIGHT
        self._probabilities.add(face.probabilities, weight)
        if face.age:
            self._age.add(vars(face.age), weight)

    def absorb(self, other: "Average") -> None:
        self._probabilities.absorb(other._probabilities)
        self._age.absorb(other._age)

    def objection(self, face: FaceResult) -> float:
        """Log odds against this being our person. Zero unless the answers are sure, and opposed."""
        ours = self.probabilities()
        if ours.keys() != _LASTING_CLASSES:
            return 0
        agreement = sum(ours[label] * face.probabilities[label] for label in ours)
        return -5 * math.log(min(1, 4 * agreement + 1e-3))

    def probabilities(self) -> dict[str, float]:
        return self._probabilities.value()

    def age(self) -> Age | None:
        years = {name: round(value) for name, value in self._age.value().items()}
        return Age(**years) if years else None
