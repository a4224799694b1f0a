"""A small upright JPEG of an upload, for a page whose browser cannot draw the original."""

import io
from functools import partial
from threading import Event

from PIL import Image

from gpface.decoding import Allowance, EncodedPicture
from gpface_service.engine import Engine
from gpface_service.errors import malformed, too_large

LONGEST_SIDE = 1280


async def preview_of(engine: Engine, data: bytes) -> bytes:
    """It waits in the same queue and lanes as a classification, and has no metadata."""
    if not data:
        raise malformed("No picture was sent: the upload is empty.")
    if len(data) > engine.settings.max_bytes:
        raise too_large(engine.settings.max_bytes)
    with engine.queue.place():
        return await engine.lanes.run(partial(_draw, data, engine.settings.max_pixels))


def _draw(data: bytes, max_pixels: int, allowance: Allowance, abandoned: Event) -> bytes:
    picture = EncodedPicture(data, max_pixels, allowance, abandoned).decode()
    pixels = picture.scaled(min(1, LONGEST_SIDE / max(picture.width, picture.height)))
    Image.fromarray(pixels).save(jpeg := io.BytesIO(), "JPEG", quality=85)
    return jpeg.getvalue()
