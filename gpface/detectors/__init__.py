"""Detectors propose places where a face may be; the locator settles each one."""

from typing import NamedTuple, Protocol

from gpface.alignment import Similarity
from gpface.arrays import Pixels


class Proposal(NamedTuple):
    placement: Similarity
    # The detector's own belief, as log odds that are added to the locator's.
    log_odds: float


class Detector(Protocol):
    name: str
    # The narrowest face that it finds, in pixels.
    smallest_face: int

    def usual_scale(self, longer_side: int) -> float:
        """How far a picture is shrunk for the search, unless a smallest face is set."""

    def propose(self, pixels: Pixels) -> list[Proposal]: ...
