"""Detectors propose places where a face may be; the locator settles each one."""

from typing import NamedTuple, Protocol

from gpface.alignment import Frame
from gpface.arrays import Pixels


class Proposal(NamedTuple):
    frame: Frame
    # The detector's own belief, as log odds that are added to the locator's.
    log_odds: float


class Detector(Protocol):
    name: str
    # The narrowest face that it finds, and the longest side that it searches by default, in pixels.
    smallest_face: int
    search_side: int

    def propose(self, pixels: Pixels) -> list[Proposal]: ...
