"""JPEG. The decoder is given only what makes pixels, so metadata can neither fail nor slow it."""

import io
import re
import struct
from collections.abc import Iterator
from contextlib import suppress

import cv2
import numpy as np
import simplejpeg
from PIL.JpegImagePlugin import JpegImageFile

from gpface.arrays import Pixels
from gpface.decoding.allowance import SMALL_PIXELS
from gpface.decoding.formats import damaged
from gpface.decoding.lazy import LazyPicture
from gpface.decoding.orientation import orientation_in, upright, upright_size
from gpface.decoding.pixels import rgb_pixels
from gpface.errors import TooCostlyError
from gpface.picture import Picture

_BASELINE, _EXTENDED, _PROGRESSIVE, _END, _SCAN = 0xC0, 0xC1, 0xC2, 0xD9, 0xDA
_JFIF, _EXIF, _ADOBE, _FIRST_METADATA = 0xE0, 0xE1, 0xEE, 0xE0
# These two say which colour space the pixels are in.
_COLOUR_NOTES = {_JFIF: re.compile(rb"JFIF\0.{9}", re.S), _ADOBE: re.compile(rb"Adobe.{7}", re.S)}
_MARKER = re.compile(rb"\xff[\xc0-\xcf\xd9-\xfe]")
# A search holds the interpreter's lock, so it goes a stretch at a time.
_STRETCH = 2**16
# Encoders write some ten scans, and each one is a pass over the whole picture.
_MOST_SCANS, _MOST_SEGMENTS, _MOST_TABLE_BYTES = 100, 4096, 2**16
_USUAL_SCANS, _CMYK = 20, 4
# Up to this size, one full decode is cheaper than risking a second one for a small face.
_DECODE_WHOLE_PIXELS = 300_000
# A frame's header holds the precision, the height, the width and the number of colours.
_FRAME, _FRAMES = struct.Struct(">BHHB"), set(range(0xC0, 0xD0)) - {0xC4, 0xC8, 0xCC}


class Jpeg:
    def __init__(self, data: bytes) -> None:
        segments, tables, exif = _segments(data), [data[:2]], b""
        frames = []
        for marker, start, end in segments:
            if marker == _SCAN:
                break
            if marker in _FRAMES:
                frames.append((marker, *_FRAME.unpack_from(data, start + 4)))
            note = _COLOUR_NOTES.get(marker)
            if marker < _FIRST_METADATA or (note and note.match(data, start + 4, end)):
                tables.append(data[start:end])
            elif marker == _EXIF and data.startswith(b"Exif\0", start + 4):
                exif = exif or data[start + 10 : end]
        else:
            raise damaged()
        if len(frames) != 1 or sum(map(len, tables)) > _MOST_TABLE_BYTES:
            raise damaged()
        ((kind, _, height, width, self._colours),) = frames
        if not width * height:
            raise damaged()
        self._data = b"".join([*tables, memoryview(data)[start:]])
        self._stored, self._orientation = (width, height), orientation_in(exif)
        self.size = upright_size(self._stored, self._orientation)
        # One scan with every colour in it is decoded row by row, and whatever follows is ignored.
        self.is_plain = kind in (_BASELINE, _EXTENDED) and data[start + 4] == self._colours
        self._is_sequential = self.is_plain
        if not self.is_plain:
            scans = 1 + sum(marker == _SCAN for marker, _, _ in segments)
            if scans > _MOST_SCANS:
                raise _too_many_parts()
            small = width * height <= SMALL_PIXELS
            self.is_plain = kind == _PROGRESSIVE and small and scans <= _USUAL_SCANS
        self.is_quick = self.is_plain

    def picture(self) -> Picture:
        if self.size[0] * self.size[1] <= _DECODE_WHOLE_PIXELS:
            return Picture(self.pixels(0))
        return LazyPicture(self.pixels, self.size)

    def pixels(self, halvings: int) -> Pixels:
        wanted = max(1, self._stored[0] >> halvings), max(1, self._stored[1] >> halvings)
        return upright(_trimmed(self._decoded(wanted), self._stored, wanted), self._orientation)

    def _decoded(self, least: tuple[int, int]) -> Pixels:
        """Both run libjpeg-turbo. Pillow takes a third longer, but knows CMYK and small faults."""
        if self._is_sequential and self._colours != _CMYK:
            with suppress(ValueError):
                return simplejpeg.decode_jpeg(
                    self._data,
                    min_width=least[0],
                    min_height=least[1],
                    fastupsample=least != self._stored,
                )
        image = JpegImageFile(io.BytesIO(self._data))
        image.draft("RGB", least)
        return rgb_pixels(image)


def _trimmed(pixels: Pixels, stored: tuple[int, int], wanted: tuple[int, int]) -> Pixels:
    """A size that does not divide evenly leaves part of a pixel over at the far edges."""
    if pixels.shape[1::-1] == wanted:
        return pixels
    eighths = round(8 * max(pixels.shape[:2]) / max(stored))
    x, y = (side * eighths / 8 / new for side, new in zip(stored, wanted, strict=True))
    to_source = np.array([[x, 0, (x - 1) / 2], [0, y, (y - 1) / 2]])
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    return cv2.warpAffine(pixels, to_source, wanted, flags=flags, borderMode=cv2.BORDER_REPLICATE)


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
