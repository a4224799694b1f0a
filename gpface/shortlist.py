"""Which proposals are worth the locator's time. Nearly all the faint ones are false."""

import cmath
import math
from collections.abc import Sequence
from itertools import islice

from gpface.alignment import Similarity
from gpface.detectors import Proposal

# The least log odds with which a proposal always gets a look, and gets one as a face's company.
CLEAR_LOG_ODDS, _COMPANY = -0.6, -2.1
_UPRIGHT_GUESS = -0.7
# How many faint ones get a look at once: while no face is found, and beside one.
_FAINT_ALONE, _FAINT_IN_COMPANY = 3, 2
# People in one picture stand the same way up, and few are under half another's size.
_LIKE_TURN, _LIKE_RATIO = math.radians(40), 2.0


class Shortlist:
    """`clear` proposals all get a look. Faint ones, and second guesses, wait their turn."""

    def __init__(self, proposals: Sequence[Proposal]) -> None:
        self.clear, faint = list[Proposal](), list[Proposal]()
        for one in proposals:
            is_clear = one.log_odds >= CLEAR_LOG_ODDS and not self._repeats(one.placement)
            (self.clear if is_clear else faint).append(one)
            # A detector often mistakes a small face's angle, and most faces are upright.
            if abs(cmath.phase(one.placement.axis)) > _LIKE_TURN:
                upright = Similarity(one.placement.centre, abs(one.placement.axis))
                faint.append(Proposal(upright, min(one.log_odds, _UPRIGHT_GUESS)))
        self._faint = iter(sorted(faint, key=lambda one: -one.log_odds))

    def next_few(self, found: Sequence[Similarity]) -> list[Proposal]:
        """The best that could be the company of the faces found, or any if there are none."""
        if not found:
            return list(islice(self._faint, _FAINT_ALONE))
        company = (one for one in self._faint if self._is_company(one, found))
        return list(islice(company, _FAINT_IN_COMPANY + len(found) // 2))

    def _repeats(self, placement: Similarity) -> bool:
        return any(
            overlap(placement, other)
            and 1 / _LIKE_RATIO < abs(placement.axis / other.axis) < _LIKE_RATIO
            for other, _ in self.clear
        )

    def _is_company(self, proposal: Proposal, found: Sequence[Similarity]) -> bool:
        placement, log_odds = proposal
        changes = (placement.axis / face.axis for face in found)
        fits_in = log_odds > _COMPANY and any(
            abs(by) > 1 / _LIKE_RATIO and abs(cmath.phase(by)) < _LIKE_TURN for by in changes
        )
        is_likely = fits_in or log_odds >= CLEAR_LOG_ODDS
        return is_likely and not any(overlap(placement, face) for face in found)


def overlap(one: Similarity, other: Similarity) -> bool:
    return abs(one.centre - other.centre) < 0.4 * max(abs(one.axis), abs(other.axis))
