"""Bytes to an upright RGB picture, judged by content alone."""

import io
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
import pi_heif
from PIL import ExifTags, Image

from gpface.arrays import Pixels
from gpface.errors import DamagedPictureError, TooManyPixelsError, UnsupportedPictureError
from gpface.limits import MAX_PIXELS, MAX_SIDE
from gpface.picture import Picture

pi_heif.register_heif_opener(thumbnails=False, depth_images=False, aux_images=False)
# Pillow warns from 89 megapixels, below our limit. It still refuses at twice this figure.
Image.MAX_IMAGE_PIXELS = MAX_PIXELS

# An allow-list, because some of Pillow's other plug-ins start outside programs.
_FORMATS = ("JPEG", "PNG", "WEBP", "AVIF", "HEIF", "TIFF", "BMP", "GIF", "PPM")
# Up to this size, one full decode is cheaper than risking a second one for a small face.
_DECODE_WHOLE_PIXELS = 300_000
_JPEG_HALVINGS = 3
_UPRIGHT = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}


class EncodedPicture:
    """A picture whose header has been read and checked, and whose pixels have not."""

    def __init__(self, data: bytes, max_pixels: int = MAX_PIXELS) -> None:
        self._data = data
        with _explained(data, in_header=True):
            self._image = _open(data)
        width, height = self._image.size
        self.pixel_count = width * height
        if self.pixel_count > max_pixels or max(width, height) > MAX_SIDE:
            raise TooManyPixelsError(
                f"The picture has {width} x {height} pixels; "
                f"the limit is {max_pixels / 1e6:g} megapixels, and {MAX_SIDE} a side."
            )

    def decode(self) -> Picture:
        image = self._image
        with _explained(self._data):
            if image.format in ("JPEG", "MPO") and self.pixel_count > _DECODE_WHOLE_PIXELS:
                return _LargeJpeg(self._data, image)
            try:
                # Loading comes first: Pillow turns a TIFF upright as it loads, and drops the tag.
                image.load()
                return Picture(_upright_pixels(image, _orientation(image)))
            finally:
                image.close()


class _LargeJpeg(Picture):
    """Decodes only the levels that are asked for; JPEG gives the coarser ones almost free."""

    def __init__(self, data: bytes, header: Image.Image) -> None:
        self._data, self._orientation, self._levels = data, _orientation(header), {}
        self._unread = [header]
        self.width, self.height = header.size[::-1] if self._orientation > 4 else header.size

    def _make_level(self, halvings: int) -> Pixels:
        if halvings > _JPEG_HALVINGS or any(level < halvings for level in self._levels):
            return super()._make_level(halvings)
        with _explained(self._data):
            image = self._unread.pop() if self._unread else _open(self._data)
            wanted = (max(1, image.width >> halvings), max(1, image.height >> halvings))
            _, extent = image.draft("RGB", wanted) or (None, None)
            # A size that does not divide evenly leaves part of a pixel over at the far edges.
            return _upright_pixels(
                image.resize(wanted, Image.Resampling.BILINEAR, extent), self._orientation
            )


def _open(data: bytes) -> Image.Image:
    return Image.open(io.BytesIO(data), formats=_FORMATS)


def _orientation(image: Image.Image) -> int:
    try:
        tag = image.getexif().get(ExifTags.Base.Orientation)
    except SyntaxError:  # damaged metadata beside sound pixels, which viewers show as stored
        return 1
    return int(tag) if tag in _UPRIGHT else 1


def _upright_pixels(image: Image.Image, orientation: int) -> Pixels:
    if image.mode == "F" or image.mode.startswith("I"):
        image = _to_eight_bits(image)
    if image.has_transparency_data:
        layer = image.convert("RGBA")
        image = Image.new("RGB", image.size, "white")
        image.paste(layer, mask=layer)
    if image.mode != "RGB":
        image = image.convert("RGB")
    if orientation in _UPRIGHT:
        image = image.transpose(_UPRIGHT[orientation])
    return np.asarray(image)


def _to_eight_bits(image: Image.Image) -> Image.Image:
    """Pillow would clip at 255. Cameras also keep 12 bits in 16, so the data set the range."""
    values = np.nan_to_num(np.array(image, dtype=np.float32), copy=False, posinf=0, neginf=0)
    peak = float(values.max())
    values *= 255 / next(white for white in (1, 255, 4095, 65535, peak) if peak <= white)
    return Image.fromarray(values.round(out=values).clip(0, 255, out=values).astype(np.uint8))


@contextmanager
def _explained(data: bytes, *, in_header: bool = False) -> Iterator[None]:
    """Decoders fail in many ways. Their messages can quote the file, so none is passed on."""
    try:
        yield
    except (Image.DecompressionBombError, Image.DecompressionBombWarning):
        raise TooManyPixelsError(f"The picture is over {MAX_PIXELS / 1e6:g} megapixels.") from None
    except Exception:
        if in_header and not _has_known_signature(data):
            raise UnsupportedPictureError(
                "This is not a JPEG, PNG, WebP, HEIC, AVIF, TIFF, BMP, GIF or PGM/PPM picture."
            ) from None
        raise DamagedPictureError("The picture is damaged or cut short.") from None


def _has_known_signature(data: bytes) -> bool:
    # BMP and PPM begin with two letters, as any text may.
    checks = (Image.OPEN[name][1] for name in _FORMATS if name not in ("BMP", "PPM"))
    return any(check and check(data[:16]) for check in checks)
