"""PNG. The decoder is given only what makes pixels, so metadata can neither fail nor slow it."""

import io
import struct
from collections.abc import Iterator

from PIL.PngImagePlugin import PngImageFile

from gpface.arrays import Pixels
from gpface.decoding.allowance import PHONE_PIXELS, SMALL_PIXELS
from gpface.decoding.lazy import LazyPicture
from gpface.decoding.orientation import orientation_in, upright, upright_size
from gpface.decoding.pixels import rgb_pixels
from gpface.errors import TooCostlyError
from gpface.picture import Picture

_SIGNATURE_BYTES = 8
_CHUNK_HEAD, _CHECKSUM_BYTES = struct.Struct(">I4s"), 4
_NEEDED = (b"IHDR", b"PLTE", b"tRNS")
# The end of the file, and the second frame of an animation.
_PAST_THE_PICTURE = (b"IEND", b"fdAT")
# More than a chunk for each row of the tallest picture.
_MOST_CHUNKS = 100_000


class Png:
    def __init__(self, data: bytes) -> None:
        firsts: dict[bytes, memoryview] = {}
        stream = []
        for kind, chunk in _chunks(data):
            if kind == b"IDAT":
                stream.append(_body(chunk))
            else:
                firsts.setdefault(kind, chunk)
        needed = [firsts[kind] for kind in _NEEDED if kind in firsts]
        stream_head = _CHUNK_HEAD.pack(sum(map(len, stream)), b"IDAT")
        bare = b"".join([data[:_SIGNATURE_BYTES], *needed, stream_head, *stream])
        self._image = PngImageFile(io.BytesIO(bare))
        exif = _body(firsts.get(b"eXIf", memoryview(b"")))
        self._orientation = orientation_in(bytes(exif))
        self.size = upright_size(self._image.size, self._orientation)
        count = self.size[0] * self.size[1]
        self.is_plain, self.is_quick = count <= PHONE_PIXELS, count <= SMALL_PIXELS

    def picture(self) -> Picture:
        if self.is_quick:
            return Picture(self.pixels(0))
        # Copying the pixels out at full size would add a fifth to the time, and is seldom needed.
        self._image.load()
        return LazyPicture(self.pixels, self.size)

    def pixels(self, halvings: int) -> Pixels:
        return upright(rgb_pixels(self._image, halvings), self._orientation)


def _chunks(data: bytes) -> Iterator[tuple[bytes, memoryview]]:
    at, whole = _SIGNATURE_BYTES, memoryview(data)
    for _ in range(_MOST_CHUNKS):
        if at + _CHUNK_HEAD.size > len(data):
            return
        length, kind = _CHUNK_HEAD.unpack_from(data, at)
        if kind in _PAST_THE_PICTURE:
            return
        start, at = at, at + _CHUNK_HEAD.size + length + _CHECKSUM_BYTES
        yield kind, whole[start:at]
    raise TooCostlyError(f"The PNG has more than {_MOST_CHUNKS} chunks. Save it again.")


def _body(chunk: memoryview) -> memoryview:
    return chunk[_CHUNK_HEAD.size :][: int.from_bytes(chunk[:4])]
