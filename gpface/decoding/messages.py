"""What passes through a child's pipes. Nothing is pickled, since a child may be corrupted."""

import struct
from io import BufferedReader
from typing import IO

import numpy as np

from gpface.arrays import Pixels

READY = b"\1"
# The length of the file that follows, and the most pixels that are worth decoding.
REQUEST = struct.Struct("<QQ")
# The picture's width and height, or 0 if it is damaged; then those of the RGB pixels that follow.
REPLY = struct.Struct("<QQII")


def receive(pipe: IO[bytes], count: int) -> bytes:
    if len(data := pipe.read(count)) < count:
        raise EOFError
    return data


def receive_pixels(pipe: IO[bytes], rows: int, columns: int) -> Pixels:
    """Into an array, for which NumPy asks for huge pages: they take fewer faults to fill."""
    assert isinstance(pipe, BufferedReader)
    pixels = np.empty(rows * columns * 3, np.uint8)
    if pipe.readinto(pixels.data) < pixels.size:
        raise EOFError
    return pixels.reshape(rows, columns, 3)


def send(pipe: IO[bytes], *parts: bytes | memoryview) -> None:
    pipe.writelines(parts)
    pipe.flush()
