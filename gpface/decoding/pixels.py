"""Any mode and depth to 8-bit RGB, a strip at a time, so that no full-size copy is made."""

import numpy as np
from PIL import Image

from gpface.arrays import Array, Pixels

_STRIP_PIXELS = 2**20
_USUAL_WHITES = (1, 255, 1023, 4095, 16383, 65535)
_BRIGHT_PERCENTILE = 99.5
_SAMPLE_SIDE = 512


def rgb_pixels(source: Image.Image | Array, halvings: int = 0, white: float = 0) -> Pixels:
    """`white` is the value that stands for it in an array, if the file says."""
    if isinstance(source, Image.Image) and source.mode.startswith(("I", "F")):
        source = np.asarray(source)
    if isinstance(source, Image.Image):
        width, height = source.size
        if width * height <= _STRIP_PIXELS and not halvings:
            return np.asarray(_on_white(source))
    else:
        height, width = source.shape[:2]
        is_rgb = source.dtype == np.uint8 and source.shape[2:] == (3,) and white in (0, 255)
        if is_rgb and not halvings:
            return np.ascontiguousarray(source)
        white = white or _white_of(source)
    step = 2**halvings
    pixels = np.empty((-(-height // step), -(-width // step), 3), np.uint8)
    rows = step * max(1, _STRIP_PIXELS // (width * step))
    for top in range(0, height, rows):
        if isinstance(source, Image.Image):
            strip = source.crop((0, top, width, min(top + rows, height)))
        else:
            strip = Image.fromarray(_eight_bits(source[top : top + rows], white))
        strip = _on_white(strip)
        pixels[top // step : (top + rows) // step] = strip.reduce(step) if halvings else strip
    return pixels


def _on_white(image: Image.Image) -> Image.Image:
    if image.has_transparency_data:
        layer = image.convert("RGBA")
        image = Image.new("RGB", image.size, "white")
        image.paste(layer, mask=layer)
    return image if image.mode == "RGB" else image.convert("RGB")


def _white_of(values: Array) -> float:
    """Cameras keep 12 bits in 16, and floats have no fixed range, so the data set it."""
    if values.dtype == np.uint8:
        return 255
    sample = values[:: 1 + len(values) // _SAMPLE_SIDE, :: 1 + values.shape[1] // _SAMPLE_SIDE]
    # A percentile, so that a hot pixel or a highlight does not turn the rest black.
    bright = float(np.percentile(_finite(sample), _BRIGHT_PERCENTILE))
    usual = (white for white in _USUAL_WHITES if white / 3 <= bright <= white)
    return next(usual, bright if bright > 0 else 1)


def _eight_bits(values: Array, white: float) -> Array:
    if values.dtype == np.uint8 and white == 255:
        return values
    scaled = _finite(values).clip(0, white)
    scaled *= 255 / white
    return scaled.round(out=scaled).astype(np.uint8)


def _finite(values: Array) -> Array:
    floats = values.astype(np.float32)
    return np.nan_to_num(floats, copy=False, posinf=0) if values.dtype.kind == "f" else floats
