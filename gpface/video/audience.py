"""The running count of visits and their shares, in bounded memory and time."""

import math
from collections.abc import Sequence
from copy import deepcopy

from gpface.model import Model
from gpface.results import Visit, VisitSummary
from gpface.shares import ShareTally
from gpface.video.track import Track

# An open visit's answer drifts slowly, so the shares follow it only this often, in seconds.
_REFRESH = 3.0


class Audience:
    def __init__(self, model: Model) -> None:
        self.classes, self._ended = model.classes, ShareTally(model)
        self._summary = VisitSummary(count=0, shares={})
        self._counted: tuple[int, ...] = (0,)
        self._refresh_at = math.inf

    def add(self, visit: Visit) -> None:
        self._ended.add(visit.probabilities)

    def summary(self, open_visits: Sequence[Track], now: float) -> VisitSummary:
        counted = self._ended.count, *(track.number for track in open_visits)
        if counted != self._counted or (open_visits and now >= self._refresh_at):
            tally = deepcopy(self._ended)
            for track in open_visits:
                tally.add(track.average.probabilities())
            self._summary = VisitSummary(count=tally.count, shares=tally.shares())
            self._counted, self._refresh_at = counted, now + _REFRESH
        return self._summary
