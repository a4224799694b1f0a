"""How much one attempt at a picture may cost. A service tries the cheap ones first."""

import sys
from dataclasses import dataclass

from gpface.errors import TooCostlyError
from gpface.limits import DECODING_MEMORY, DECODING_SECONDS

SMALL_PIXELS, PHONE_PIXELS = 3_000_000, 13_000_000


class OverAllowanceError(TooCostlyError):
    """A larger allowance may be enough."""

    def __init__(self) -> None:
        super().__init__(
            f"Decoding the picture takes more than {DECODING_SECONDS} seconds or "
            f"{DECODING_MEMORY // 2**20} MB. Send a smaller one, or a JPEG."
        )


@dataclass(frozen=True)
class Allowance:
    file_bytes: int = sys.maxsize
    pixels: int = sys.maxsize
    search_pixels: int = sys.maxsize
    child_pixels: int = sys.maxsize
    child_memory: int = DECODING_MEMORY
    # Of processor time, which a busy machine does not use up.
    child_seconds: float = DECODING_SECONDS


SLIGHT = Allowance(file_bytes=4 * 2**20, pixels=SMALL_PIXELS, search_pixels=600_000, child_pixels=0)
# A phone's usual JPEG, or a small picture of any format.
MODEST = Allowance(
    pixels=PHONE_PIXELS,
    search_pixels=1_200_000,
    child_pixels=SMALL_PIXELS,
    child_memory=128 * 2**20,
    child_seconds=1,
)
FULL = Allowance()
