"""Bytes to an upright RGB picture, judged by content alone.

JPEGs and PNGs whose cost is known to be low are decoded in this process. Everything else goes to
a child process, which is killed if it takes too long or too much memory.
"""

from gpface.decoding.allowance import FULL, MODEST, SLIGHT, Allowance, OverAllowanceError
from gpface.decoding.encoded import EncodedPicture

__all__ = ["FULL", "MODEST", "SLIGHT", "Allowance", "EncodedPicture", "OverAllowanceError"]
