"""What passes through a child's pipes. Nothing is pickled, since a child may be corrupted."""

import struct
from typing import IO

READY = b"\1"
# The length of the file that follows, and the most pixels that are worth decoding.
REQUEST = struct.Struct("<QQ")
# The picture's width and height, or 0 if it is damaged; then those of the RGB pixels that follow.
REPLY = struct.Struct("<QQII")


def receive(pipe: IO[bytes], count: int) -> bytes:
    if len(data := pipe.read(count)) < count:
        raise EOFError
    return data


def send(pipe: IO[bytes], *parts: bytes | memoryview) -> None:
    pipe.writelines(parts)
    pipe.flush()
