"""The benchmark's pictures: an example face, or one that you name, on a busy background."""

import io
import os
from pathlib import Path

import numpy as np
import pillow_heif
from PIL import Image, ImageOps
from sklearn.datasets import load_sample_image

_EXAMPLE = Path(__file__).parent.parent / "examples" / "average-woman.jpg"
VGA = "640 x 480"


def _scene(width: int, height: int, rows: int = 1, columns: int = 1) -> Image.Image:
    canvas = Image.fromarray(load_sample_image("china.jpg")).resize((width, height))
    original = Image.open(os.environ.get("PORTRAIT", _EXAMPLE))
    portrait = ImageOps.contain(original, (width // columns, int(0.85 * height / (rows or 1))))
    for row, column in np.ndindex(rows, columns):
        left = (column + 0.5) * width / columns - portrait.width / 2
        canvas.paste(portrait, (int(left), int((row + 0.1) * height / rows)))
    # Sensor noise, without which an enlarged picture decodes unrealistically fast.
    noise = np.random.default_rng(0).integers(-4, 5, (height, width, 1), np.int16)
    return Image.fromarray((np.asarray(canvas) + noise).clip(0, 255).astype(np.uint8))


def _saved(image: Image.Image, format: str = "JPEG") -> bytes:
    buffer = io.BytesIO()
    if format == "HEIC":
        # Tiled, as phones write it.
        pillow_heif.from_pillow(image).save(
            buffer, tile_size=512, enc_params={"preset": "ultrafast"}
        )
    else:
        image.save(buffer, format, quality=85, compress_level=1)
    return buffer.getvalue()


def vga_jpeg() -> bytes:
    return _saved(_scene(640, 480))


def empty_frame() -> bytes:
    """The same as `vga_jpeg`, with nobody in it."""
    return _saved(_scene(640, 480, rows=0))


def crowd(width: int, height: int) -> bytes:
    """Faces so small that they are read from the full-size pixels."""
    return _saved(_scene(width, height, 15, 15))


def all_pictures() -> dict[str, bytes]:
    large = _scene(4032, 3024)
    return {
        "200 px crop": _saved(_scene(300, 300).crop((50, 60, 250, 260))),
        VGA: vga_jpeg(),
        "1920 x 1440": _saved(_scene(1920, 1440)),
        "12 MP JPEG": _saved(large),
        "12 MP HEIC": _saved(large, "HEIC"),
        "12 MP PNG": _saved(large, "PNG"),
        "20 faces": _saved(_scene(1920, 1440, 4, 5)),
    }
