"""The accepted formats: how each begins, and how many pixels it may have."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

from gpface.errors import (
    DamagedPictureError,
    GpfaceError,
    TooManyPixelsError,
    UnsupportedPictureError,
)
from gpface.limits import MAX_PIXELS_BY_FORMAT, MAX_SIDE

_SIGNATURES = {
    "JPEG": rb"\xff\xd8\xff",
    "PNG": rb"\x89PNG\r\n\x1a\n",
    "WebP": rb"RIFF....WEBP",
    # The general brands leave it to the list of compatible ones to name the codec.
    "AVIF": rb"....ftyp(avi[fs]|(mif1|msf1)(....){1,8}avi[fs])",
    "HEIC": rb"....ftyp(he[iv][cxms]|mif1|msf1)",
    "TIFF": rb"II[*+]\0|MM\0[*+]",
    "BMP": rb"BM.{12}[\x0c\x28\x34\x38\x40\x6c\x7c]\0\0\0",
    "GIF": rb"GIF8[79]a",
    "PPM": rb"P[1-6f]\s+[#\d]",
}
_SIGNATURE = re.compile(
    b"|".join(b"(?P<%b>%b)" % (name.encode(), start) for name, start in _SIGNATURES.items()),
    re.DOTALL,
)


def format_of(data: bytes) -> str:
    if (match := _SIGNATURE.match(data[:256])) and match.lastgroup:
        return match.lastgroup
    raise UnsupportedPictureError(
        "This is not a JPEG, PNG, WebP, HEIC, AVIF, TIFF, BMP, GIF or PGM/PPM picture."
    )


def pixel_limit(format: str, max_pixels: int) -> int:
    return min(max_pixels, MAX_PIXELS_BY_FORMAT.get(format, max_pixels))


def check_size(format: str, width: int, height: int, max_pixels: int) -> None:
    limit = pixel_limit(format, max_pixels)
    if width * height > limit or max(width, height) > MAX_SIDE:
        raise TooManyPixelsError(
            f"The picture has {width} x {height} pixels; "
            f"the limit for {format} is {limit / 1e6:g} megapixels, and {MAX_SIDE} a side."
        )


def damaged() -> DamagedPictureError:
    return DamagedPictureError("The picture is damaged or cut short.")


@contextmanager
def failing_as_damaged() -> Iterator[None]:
    """Decoders fail in many ways. Their messages can quote the file, so none is passed on."""
    try:
        yield
    except GpfaceError:
        raise
    except Exception:
        raise damaged() from None
