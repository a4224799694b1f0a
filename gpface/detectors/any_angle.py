"""YuNet knows only upright faces, so the built-in detector adds the turned ones."""

import cmath
import math

from gpface.alignment import Similarity
from gpface.arrays import Pixels
from gpface.detectors import Proposal
from gpface.detectors.builtin import Builtin
from gpface.detectors.yunet import YuNet
from gpface.picture import Picture

_LEAST_TURN = math.radians(20)
# With a face this clear, the picture is upright, and a quarter of the search will do.
_CLEAR_LOG_ODDS = 6.0
_MIN_LOG_ODDS = -1.5


class YuNetAtAnyAngle:
    name, sees_colour, looks_closer = "yunet", True, False

    def __init__(self, upright: YuNet) -> None:
        self.upright, self._turned = upright, Builtin(min_log_odds=_MIN_LOG_ODDS)

    def propose(self, pixels: Pixels) -> list[Proposal]:
        proposals = self.upright.propose(pixels)
        halvings = int(any(log_odds > _CLEAR_LOG_ODDS for _, log_odds in proposals))
        return proposals + [
            Proposal(Similarity(0, 2**halvings).place(placement), log_odds)
            for placement, log_odds in self._turned.propose(Picture(pixels).level(halvings))
            if abs(cmath.phase(placement.axis)) > _LEAST_TURN
        ]
