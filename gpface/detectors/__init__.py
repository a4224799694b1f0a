"""Detectors propose places where a face may be; the locator settles each one."""

from typing import NamedTuple, Protocol

from gpface.alignment import Similarity
from gpface.arrays import Pixels


class Proposal(NamedTuple):
    placement: Similarity
    # The detector's own belief, as log odds that are added to the locator's.
    log_odds: float


class Detector(Protocol):
    @property
    def name(self) -> str: ...

    @property
    def sees_colour(self) -> bool: ...

    @property
    def looks_closer(self) -> bool:
        """Whether a second, finer search finds enough to be worth its time."""

    def propose(self, pixels: Pixels) -> list[Proposal]: ...
