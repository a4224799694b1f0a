"""Visits summed by interval of time."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field

from gpface.results import Visit


@dataclass
class Interval:
    # The visits that ended in it, by label; None stands for the uncertain ones.
    ended: Counter[str | None] = field(default_factory=Counter)
    arrivals: int = 0
    # The time that people spent in it, added up.
    seconds: float = 0


class Intervals:
    def __init__(self, seconds: int) -> None:
        self.seconds = seconds
        # The intervals before this one have been taken.
        self.first = 0
        self.sums: defaultdict[int, Interval] = defaultdict(Interval)

    def add(self, visit: Visit) -> None:
        last = int(visit.end // self.seconds)
        self.sums[last].ended[None if visit.uncertain else visit.label] += 1
        for index in range(max(self.first, int(visit.start // self.seconds)), last + 1):
            self.add_stay(index, visit.start, visit.end)

    def add_stay(self, index: int, start: float, end: float) -> None:
        """The part of a stay that falls in one interval."""
        opens, closes = index * self.seconds, (index + 1) * self.seconds
        self.sums[index].arrivals += opens <= start < closes
        self.sums[index].seconds += max(0, min(end, closes) - max(start, opens))

    def take_first(self) -> Interval:
        self.first += 1
        return self.sums.pop(self.first - 1, Interval())

    def widened(self, factor: int) -> "Intervals":
        wider = Intervals(factor * self.seconds)
        for index, part in self.sums.items():
            whole = wider.sums[index // factor]
            whole.ended += part.ended
            whole.arrivals += part.arrivals
            whole.seconds += part.seconds
        return wider
