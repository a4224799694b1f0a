"""Whatever a Python program may hold a picture as."""

import os
from pathlib import Path
from typing import IO, Literal

import cv2
import numpy as np
from PIL import Image

from gpface.arrays import Array
from gpface.decoding import EncodedPicture
from gpface.decoding.formats import check_size, failing_as_damaged
from gpface.decoding.orientation import orientation_in, upright
from gpface.decoding.pixels import rgb_pixels
from gpface.errors import InvalidParameterError
from gpface.files import read_file
from gpface.picture import Picture

ImageLike = (
    str | os.PathLike[str] | bytes | bytearray | memoryview | IO[bytes] | Image.Image | Array
)
Channels = Literal["rgb", "bgr"]

_WANTED = "Give a path, bytes, a file open in binary mode, a PIL image or a NumPy array."
_TO_RGB = {3: cv2.COLOR_BGR2RGB, 4: cv2.COLOR_BGRA2RGBA}


def picture_of(
    image: ImageLike | EncodedPicture, max_pixels: int, channels: Channels = "rgb"
) -> Picture:
    """`channels` is the order of an array's colours; everything else says its own."""
    if channels not in ("rgb", "bgr"):
        raise InvalidParameterError(f"channels must be 'rgb' or 'bgr', not {channels!r}.")
    if isinstance(image, np.ndarray):
        return _of_array(image, max_pixels, channels)
    if isinstance(image, Image.Image):
        return _of_pillow(image, max_pixels)
    if not isinstance(image, EncodedPicture):
        image = EncodedPicture(_content(image), max_pixels)
    return image.decode()


def _content(image: object) -> bytes:
    if isinstance(image, str | os.PathLike):
        return read_file(Path(image))
    try:
        content = image.read() if hasattr(image, "read") else image
    except ValueError:  # closed, write-only, or open as text
        raise InvalidParameterError(f"That file cannot be read as bytes. {_WANTED}") from None
    if not isinstance(content, bytes | bytearray | memoryview):
        raise InvalidParameterError(f"A {type(image).__name__} is not a picture. {_WANTED}")
    return bytes(content)


def _of_array(array: Array, max_pixels: int, channels: Channels) -> Picture:
    if array.dtype != np.uint8:
        raise InvalidParameterError(
            f"The array holds {array.dtype}; give uint8 values from 0 to 255. "
            "For floats from 0 to 1, that is (255 * array).round().astype('uint8')."
        )
    if array.ndim not in (2, 3) or array.shape[2:] not in ((), (1,), (3,), (4,)):
        raise InvalidParameterError(
            f"The array's shape is {array.shape}; give height x width, and 1, 3 or 4 channels last."
        )
    _check_size(array.shape[1], array.shape[0], max_pixels)
    pixels = np.ascontiguousarray(np.atleast_3d(array))
    if channels == "bgr" and pixels.shape[2] in _TO_RGB:
        pixels = cv2.cvtColor(pixels, _TO_RGB[pixels.shape[2]])
    if pixels.shape[2] == 1:
        return Picture(cv2.cvtColor(pixels, cv2.COLOR_GRAY2RGB))
    return Picture(pixels if pixels.shape[2] == 3 else rgb_pixels(pixels))


def _of_pillow(image: Image.Image, max_pixels: int) -> Picture:
    _check_size(*image.size, max_pixels)
    with failing_as_damaged():
        # Pixels first: Pillow turns a TIFF upright as it loads, and a PNG may have its EXIF last.
        pixels = rgb_pixels(image)
        return Picture(upright(pixels, orientation_in(image.info.get("exif", b""))))


def _check_size(width: int, height: int, max_pixels: int) -> None:
    if not width * height:
        raise InvalidParameterError("The picture is empty; give one of at least a pixel.")
    check_size("an array or image", width, height, max_pixels)
