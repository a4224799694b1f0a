"""A reader for each format. Only children import this: any of these decoders may crash."""

import io
import re
from collections.abc import Callable
from typing import Protocol

import cv2
import numpy as np
import pillow_heif
from PIL import ExifTags, Image
from PIL.AvifImagePlugin import AvifImageFile
from PIL.BmpImagePlugin import BmpImageFile
from PIL.GifImagePlugin import GifImageFile
from PIL.PpmImagePlugin import PpmImageFile
from PIL.TiffImagePlugin import ImageFileDirectory_v2, TiffImageFile
from PIL.WebPImagePlugin import WebPImageFile

from gpface.arrays import Array, Pixels
from gpface.decoding.jpeg import Jpeg
from gpface.decoding.orientation import orientation_in, upright, upright_size
from gpface.decoding.pixels import rgb_pixels
from gpface.decoding.png import Png

_Tag = ExifTags.Base
_AVIF_EXIF_ENTRY = re.compile(rb"(infe\x02.{7})Exif", re.DOTALL)


class Reader(Protocol):
    """Making one reads the header. Sizes and pixels are upright."""

    size: tuple[int, int]

    def pixels(self, halvings: int) -> Pixels: ...


class _Pillow:
    def __init__(self, image: Image.Image) -> None:
        self._image, self._orientation = image, orientation_in(image.info.get("exif", b""))
        self.size = upright_size(image.size, self._orientation)

    def pixels(self, halvings: int) -> Pixels:
        return upright(rgb_pixels(self._image, halvings), self._orientation)


def _avif(data: bytes) -> Reader:
    # The container says how to turn the picture. Its EXIF can only fail, so the entry is renamed.
    return _Pillow(AvifImageFile(io.BytesIO(_AVIF_EXIF_ENTRY.sub(rb"\1skip", data, count=1))))


class _WebP:
    """By OpenCV, which needs half the memory that Pillow does."""

    def __init__(self, data: bytes) -> None:
        header = WebPImageFile(io.BytesIO(data))
        self._data, self._orientation = data, orientation_in(header.info.get("exif", b""))
        self.size = upright_size(header.size, self._orientation)

    def pixels(self, halvings: int) -> Pixels:
        return upright(rgb_pixels(_by_opencv(self._data), halvings), self._orientation)


class _Heic:
    def __init__(self, data: bytes) -> None:
        self._file = pillow_heif.open_heif(data)
        self.size: tuple[int, int] = self._file.size

    def pixels(self, halvings: int) -> Pixels:
        return rgb_pixels(np.asarray(self._file), halvings)


class _TiffWithoutXmp(TiffImageFile):
    def getexif(self) -> Image.Exif:
        """Pillow would take a missing orientation from XMP."""
        self.info["xmp"] = b""
        return super().getexif()


class _Tiff:
    """Both libraries turn a TIFF upright themselves."""

    def __init__(self, data: bytes) -> None:
        is_big = b"+" in data[2:4]
        self._data, self._tags = data, ImageFileDirectory_v2(data[: 16 if is_big else 8])
        (file := io.BytesIO(data)).seek(self._tags.next)
        self._tags.load(file)
        stored = int(self._tags[_Tag.ImageWidth]), int(self._tags[_Tag.ImageLength])
        self.size = upright_size(stored, self._tags.get(_Tag.Orientation, 1))

    def pixels(self, halvings: int) -> Pixels:
        pixels = rgb_pixels(self._source(), halvings)
        # Neither library inverts more than eight bits.
        is_deep = self._tags.get(_Tag.BitsPerSample, (1,))[0] > 8
        white_is_zero = self._tags.get(_Tag.PhotometricInterpretation) == 0
        return 255 - pixels if is_deep and white_is_zero else pixels

    def _source(self) -> Image.Image | Array:
        try:
            image = _TiffWithoutXmp(io.BytesIO(self._data))
        except SyntaxError:  # Pillow has no mode for floats in colour, among others
            return _by_opencv(self._data)
        image.load()
        return image


class _Ppm:
    def __init__(self, data: bytes) -> None:
        self._data, self._image = data, PpmImageFile(io.BytesIO(data))
        self.size = self._image.size

    def pixels(self, halvings: int) -> Pixels:
        codec, _, start, arguments = self._image.tile[0]
        if codec == "raw" or not isinstance(arguments, tuple):
            return rgb_pixels(self._image, halvings)
        # Pillow reads text and unusual depths in Python, a value at a time.
        white, (width, height) = arguments[-1], self.size
        if codec == "ppm_plain":
            text = re.sub(rb"#[^\r\n]*", b"", self._data[start:])
            values = np.fromstring(text, np.uint16, sep=" ")
        else:
            kind = np.dtype(">u2" if white > 255 else "u1")
            values = np.frombuffer(
                self._data, kind, (len(self._data) - start) // kind.itemsize, start
            )
        shape = (height, width, 3) if self._image.mode == "RGB" else (height, width)
        return rgb_pixels(values[: np.prod(shape)].reshape(shape), halvings, white)


def _by_opencv(data: bytes) -> Array:
    values = cv2.imdecode(np.frombuffer(data, np.uint8), cv2.IMREAD_UNCHANGED)
    if values is None:
        raise ValueError("OpenCV cannot read it")
    if values.ndim == 3:
        for row in values:  # BGR to RGB, without a second copy
            row[:, 0], row[:, 2] = row[:, 2], row[:, 0].copy()
    return values


READERS: dict[str, Callable[[bytes], Reader]] = {
    "JPEG": Jpeg,
    "PNG": Png,
    "WebP": _WebP,
    "AVIF": _avif,
    "HEIC": _Heic,
    "TIFF": _Tiff,
    "BMP": lambda data: _Pillow(BmpImageFile(io.BytesIO(data))),
    "GIF": lambda data: _Pillow(GifImageFile(io.BytesIO(data))),
    "PPM": _Ppm,
}
