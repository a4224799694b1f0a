"""What the report shows of the visits, in memory that does not grow with their number."""

from bisect import bisect
from collections import Counter
from itertools import chain, repeat

from gpface.results import Visit
from gpface_training.audience.intervals import Intervals

# The shortest stay of each band after the first, in seconds.
STAYS = (2, 5, 10, 30, 60, 300)
_MOST_BARS = 40


class Totals:
    def __init__(self) -> None:
        self.timeline = Intervals(1)
        # From a second to 5, 10 and 30, to a minute, 5, 10 and 30, to an hour, 3, 6, 12 and so on.
        self._widenings = chain((5, 2, 3, 2, 5, 2, 3, 2, 3), repeat(2))
        self.count = self.uncertain = 0
        self.seconds = self.facing_seconds = 0.0
        self.decades, self.stays = Counter[int](), Counter[int]()

    def add(self, visit: Visit) -> None:
        self.reach(visit.end)
        self.timeline.add(visit)
        self.count += 1
        self.uncertain += visit.uncertain
        self.seconds += visit.end - visit.start
        self.facing_seconds += visit.facing_seconds
        self.stays[bisect(STAYS, visit.end - visit.start)] += 1
        if visit.age:
            self.decades[visit.age.years // 10] += 1

    def reach(self, time: float) -> None:
        while time > _MOST_BARS * self.timeline.seconds:
            self.timeline = self.timeline.widened(next(self._widenings))
