"""JPEG. The decoder is given only what makes pixels, so metadata can neither fail nor slow it."""

import io
import re
from collections.abc import Iterator

from PIL import Image
from PIL.JpegImagePlugin import JpegImageFile

from gpface.arrays import Pixels
from gpface.decoding.allowance import SMALL_PIXELS
from gpface.decoding.formats import damaged, failing_as_damaged
from gpface.decoding.orientation import orientation_in, upright, upright_size
from gpface.decoding.pixels import rgb_pixels
from gpface.errors import TooCostlyError
from gpface.picture import Picture, finest_level

_BASELINE, _EXTENDED, _PROGRESSIVE, _END, _SCAN = 0xC0, 0xC1, 0xC2, 0xD9, 0xDA
_JFIF, _EXIF, _ADOBE, _FIRST_METADATA = 0xE0, 0xE1, 0xEE, 0xE0
# These two say which colour space the pixels are in.
_COLOUR_NOTES = {_JFIF: re.compile(rb"JFIF\0.{9}", re.S), _ADOBE: re.compile(rb"Adobe.{7}", re.S)}
_MARKER = re.compile(rb"\xff[\xc0-\xcf\xd9-\xfe]")
# A search holds the interpreter's lock, so it goes a stretch at a time.
_STRETCH = 2**16
# Encoders write some ten scans, and each one is a pass over the whole picture.
_MOST_SCANS, _MOST_SEGMENTS, _MOST_TABLE_BYTES = 100, 4096, 2**16
_USUAL_SCANS = 20
# Up to this size, one full decode is cheaper than risking a second one for a small face.
_DECODE_WHOLE_PIXELS = 300_000
_FREE_HALVINGS = 3


class Jpeg:
    def __init__(self, data: bytes) -> None:
        segments, tables, exif = _segments(data), [data[:2]], b""
        markers = set()
        for marker, start, end in segments:
            if marker == _SCAN:
                break
            markers.add(marker)
            note = _COLOUR_NOTES.get(marker)
            if marker < _FIRST_METADATA or (note and note.match(data, start + 4, end)):
                tables.append(data[start:end])
            elif marker == _EXIF and data.startswith(b"Exif\0", start + 4):
                exif = exif or data[start + 10 : end]
        else:
            raise damaged()
        if sum(map(len, tables)) > _MOST_TABLE_BYTES:
            raise damaged()
        self._data = b"".join([*tables, memoryview(data)[start:]])
        self._unread = [header := self._open()]
        self._orientation = orientation_in(exif)
        self.size = upright_size(header.size, self._orientation)
        # One scan with every colour in it is decoded row by row, and whatever follows is ignored.
        sequential = bool(markers & {_BASELINE, _EXTENDED})
        self.is_plain = sequential and data[start + 4] == header.layers
        if not self.is_plain:
            scans = 1 + sum(marker == _SCAN for marker, _, _ in segments)
            if scans > _MOST_SCANS:
                raise _too_many_parts()
            small = header.width * header.height <= SMALL_PIXELS
            self.is_plain = _PROGRESSIVE in markers and small and scans <= _USUAL_SCANS

    def picture(self) -> Picture:
        if self.size[0] * self.size[1] <= _DECODE_WHOLE_PIXELS:
            return Picture(self.pixels(0))
        return _LazyPicture(self)

    def pixels(self, halvings: int) -> Pixels:
        return upright(rgb_pixels(self._image(halvings)), self._orientation)

    def _image(self, halvings: int) -> Image.Image:
        image = self._unread.pop() if self._unread else self._open()
        if not halvings:
            return image
        wanted = (max(1, image.width >> halvings), max(1, image.height >> halvings))
        _, extent = image.draft("RGB", wanted) or (None, None)
        if image.size == wanted:
            return image
        # A size that does not divide evenly leaves part of a pixel over at the far edges.
        return image.resize(wanted, Image.Resampling.BILINEAR, extent)

    def _open(self) -> JpegImageFile:
        return JpegImageFile(io.BytesIO(self._data))


class _LazyPicture(Picture):
    """Decodes only the levels that are asked for; JPEG gives the coarser ones almost free."""

    def __init__(self, jpeg: Jpeg) -> None:
        self._jpeg, self._levels = jpeg, {}
        self.width, self.height = jpeg.size
        self._finest = finest_level(*jpeg.size)

    def at_hand(self) -> Picture:
        if not self._levels:
            return self
        finest = min(self._levels)
        return Picture(self._levels[finest], (self.width, self.height), finest)

    def _make_level(self, halvings: int) -> Pixels:
        if halvings > _FREE_HALVINGS or any(level < halvings for level in self._levels):
            return super()._make_level(halvings)
        with failing_as_damaged():
            return self._jpeg.pixels(halvings)


def _segments(data: bytes) -> Iterator[tuple[int, int, int]]:
    """The marker, start and end of each segment of the first picture."""
    at, count = 2, 0
    while at < len(data):
        if not (found := _MARKER.search(data, at, at + _STRETCH + 1)):
            at += _STRETCH
            continue
        start, body = found.span()
        if data[start + 1] == _END:
            return
        if (count := count + 1) > _MOST_SEGMENTS:
            raise _too_many_parts()
        at = body + max(2, int.from_bytes(data[body : body + 2]))
        yield data[start + 1], start, at


def _too_many_parts() -> TooCostlyError:
    return TooCostlyError(
        f"The JPEG has more than {_MOST_SCANS} scans or {_MOST_SEGMENTS} segments. Save it again."
    )
