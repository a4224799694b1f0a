"""Test pictures, all made from the two averaged example faces."""

import io
import struct
import zlib
from pathlib import Path

import numpy as np
from PIL import Image

ROOT = Path(__file__).parent.parent
WOMAN_PATH, MAN_PATH = (ROOT / "examples" / f"average-{who}.jpg" for who in ("woman", "man"))
WOMAN, MAN = WOMAN_PATH.read_bytes(), MAN_PATH.read_bytes()


def opened(data):
    return Image.open(io.BytesIO(data)).convert("RGB")


def encoded(image, format="PNG", **options):
    image.save(buffer := io.BytesIO(), format, **options)
    return buffer.getvalue()


def scene(size, *faces):
    """Each face is (picture, left, top, width)."""
    canvas = Image.new("RGB", size, (200, 200, 200))
    for data, left, top, width in faces:
        canvas.paste(opened(data).resize((width, width * 5 // 4)), (left, top))
    return canvas


def couple():
    return encoded(scene((640, 400), (MAN, 20, 60, 220), (WOMAN, 300, 0, 320)), "JPEG", quality=92)


def variation(data, seed, *, marked=False):
    """The same face from another shot. `marked` adds a dark band across the forehead."""
    rng = np.random.default_rng(seed)
    image = opened(data)
    if marked:
        image.paste((20, 20, 20), (90, 100, 230, 135))
    image = image.rotate(rng.normal(0, 3), translate=tuple(rng.normal(0, 5, 2)), fillcolor="white")
    pixels = np.asarray(image.resize((128, 160))) * rng.uniform(0.7, 1)
    pixels = pixels + rng.normal(0, 4, pixels.shape)
    return encoded(Image.fromarray(pixels.clip(0, 255).astype(np.uint8)), "JPEG", quality=90)


def write_set(folder, count=6, **faces_by_label):
    """A folder with a subfolder for each label."""
    for offset, (label, data) in enumerate(
        (faces_by_label or {"female": WOMAN, "male": MAN}).items()
    ):
        (folder / label).mkdir(parents=True)
        for index in range(count):
            (folder / label / f"{index}.jpg").write_bytes(variation(data, 100 * offset + index))
    return folder


def png_claiming(width, height):
    """A valid header in front of almost no pixels."""
    data = encoded(Image.new("L", (1, 1)))
    chunk = b"IHDR" + struct.pack(">II", width, height) + data[24:29]
    return data[:12] + chunk + struct.pack(">I", zlib.crc32(chunk)) + data[33:]


BLANK = encoded(Image.new("RGB", (200, 150), "white"))
