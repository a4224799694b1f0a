"""A small upright JPEG of an upload, for a page whose browser cannot draw the original."""

import io
from functools import partial
from threading import Event

from PIL import Image

from gpface.decoding import Allowance
from gpface_service.engine import Engine

LONGEST_SIDE = 1280


async def preview_of(engine: Engine, data: bytes) -> bytes:
    """It waits in the same queue and lanes as a classification, and has no metadata."""
    with engine.queue.place():
        return await engine.lanes.run(partial(_draw, engine, data))


def _draw(engine: Engine, data: bytes, allowance: Allowance, abandoned: Event) -> bytes:
    picture = engine.picture_in(data, allowance, abandoned).decode()
    pixels = picture.scaled(min(1, LONGEST_SIDE / max(picture.width, picture.height)))
    Image.fromarray(pixels).save(jpeg := io.BytesIO(), "JPEG", quality=85)
    return jpeg.getvalue()
