"""The benchmarks' pictures: a portrait before a backdrop, at each size and in each format."""

import io
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pillow_heif
from PIL import Image, ImageOps
from sklearn.datasets import load_sample_image

_EXAMPLE = Path(__file__).parent.parent / "examples" / "average-woman.jpg"
CROP, VGA, CROWD = "200 px crop", "640 x 480", "20 faces"


@dataclass(frozen=True)
class Sitting:
    portrait: Image.Image
    backdrop: Image.Image

    def scene(self, width: int, height: int, rows: int = 1, columns: int = 1) -> Image.Image:
        canvas = ImageOps.fit(self.backdrop.convert("RGB"), (width, height))
        room = width // columns, int(0.85 * height / (rows or 1))
        portrait = ImageOps.contain(self.portrait, room)
        for row, column in np.ndindex(rows, columns):
            left = (column + 0.5) * width / columns - portrait.width / 2
            canvas.paste(portrait, (int(left), int((row + 0.1) * height / rows)))
        # Sensor noise, without which an enlarged picture decodes unrealistically fast.
        noise = np.random.default_rng(0).integers(-4, 5, (height, width, 1), np.int16)
        return Image.fromarray((np.asarray(canvas) + noise).clip(0, 255).astype(np.uint8))

    def crop(self) -> bytes:
        return _saved(self.scene(300, 300).crop((50, 50, 250, 250)))

    def frame(self) -> bytes:
        return _saved(self.scene(640, 480))

    def crowd(self) -> bytes:
        return _saved(self.scene(1920, 1440, 4, 5))

    def group(self, count: int) -> bytes:
        """An even number of faces in two rows, each with a cell of 320 x 360 pixels."""
        return _saved(self.scene(160 * count, 720, 2, count // 2))

    def from_a_phone(self, format: str) -> bytes:
        return _saved(self.scene(4032, 3024), format)

    def empty_frame(self) -> bytes:
        return _saved(self.scene(640, 480, rows=0))


def sittings(data: Path | None, count: int) -> list[Sitting]:
    """People of `london` before test rows of `scenes`, or without `data`, the example face."""
    if data is None:
        return [Sitting(Image.open(_EXAMPLE), Image.fromarray(load_sample_image("china.jpg")))]
    people = sorted((data / "london" / "images").glob("*.jpg"))[::25]
    scenes = sorted((data / "scenes" / "images").glob("*.jpg"))[::250]
    pairs = list(zip(people, scenes, strict=False))[:count]
    return [Sitting(Image.open(person), Image.open(scene)) for person, scene in pairs]


def vga_jpeg() -> bytes:
    return sittings(None, 1)[0].frame()


def crowd(width: int, height: int) -> bytes:
    """Faces so small that they are read from the full-size pixels."""
    return _saved(sittings(None, 1)[0].scene(width, height, 15, 15))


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
