"""The EXIF orientation. As in browsers, XMP's copy of it does not count."""

import struct
from contextlib import suppress

import cv2

from gpface.arrays import Pixels

_TAG = 274
_TRANSPOSED = (5, 6, 7, 8)
_FLIP_CODES = {2: 1, 3: -1, 4: 0, 6: 1, 7: -1, 8: 0}
_BYTE_ORDERS = {b"II": "<", b"MM": ">"}
_NUMBER_TYPES = {1: "B", 3: "H", 4: "I", 8: "h", 9: "i"}
_ENTRY_BYTES, _MOST_ENTRIES = 12, 1000


def orientation_in(exif: bytes) -> int:
    """Reads this tag alone, so that damage to the others costs nothing."""
    exif = exif.removeprefix(b"Exif\0\0").removeprefix(b"Exif\0\0")
    with suppress(KeyError, struct.error):
        order = _BYTE_ORDERS[exif[:2]]
        (directory,) = struct.unpack_from(f"{order}I", exif, 4)
        (count,) = struct.unpack_from(f"{order}H", exif, directory)
        for index in range(min(count, _MOST_ENTRIES)):
            entry = directory + 2 + index * _ENTRY_BYTES
            tag, kind = struct.unpack_from(f"{order}HH", exif, entry)
            if tag == _TAG:
                return struct.unpack_from(order + _NUMBER_TYPES[kind], exif, entry + 8)[0]
    return 1


def upright_size(size: tuple[int, int], orientation: int) -> tuple[int, int]:
    return (size[1], size[0]) if orientation in _TRANSPOSED else size


def upright(pixels: Pixels, orientation: int) -> Pixels:
    if orientation in _TRANSPOSED:
        pixels = cv2.transpose(pixels)
    if orientation in _FLIP_CODES:
        pixels = cv2.flip(pixels, _FLIP_CODES[orientation])
    return pixels
