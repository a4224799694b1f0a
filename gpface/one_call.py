"""`gpface.classify`, which keeps its pipeline and models between calls."""

import os
from functools import lru_cache

from pydantic import ValidationError

from gpface.errors import InvalidParameterError
from gpface.images import Channels, ImageLike
from gpface.limits import DEFAULT_MODEL, MIN_PROBABILITY
from gpface.model import Model
from gpface.pipeline import Pipeline
from gpface.results import Classification
from gpface.settings import Settings, explain
from gpface.stored import load_model

_VARIABLES = [f"GPFACE_{name.upper()}" for name in Settings.model_fields]


def classify(
    image: ImageLike,
    *,
    model: str | Model = DEFAULT_MODEL,
    also: str | Model | list[str | Model] | tuple[str | Model, ...] = (),
    max_faces: int | None = None,
    min_face: int | None = None,
    min_probability: float = MIN_PROBABILITY,
    channels: Channels = "rgb",
) -> Classification:
    """Find each face and estimate how it appears, not who someone is or how they identify.

    `image` is a path, bytes, a binary file, a PIL image, or a uint8 array. An array is RGB unless
    `channels` is "bgr", as OpenCV's frames are. The other options are those of `POST /classify`.
    Bad input raises a `GpfaceError`.
    """
    pipeline = _pipeline(*map(os.environ.get, _VARIABLES))

    def named(one: str | Model) -> Model:
        if not isinstance(one, str | Model):
            raise InvalidParameterError("A model is a name, or what gpface.load_model returns.")
        return load_model(one, store=pipeline.settings.store) if isinstance(one, str) else one

    return pipeline.classify(
        named(model),
        image,
        also=[named(one) for one in (also if isinstance(also, list | tuple) else [also])],
        channels=channels,
        max_faces=max_faces,
        min_face=min_face,
        min_probability=min_probability,
    )


@lru_cache(maxsize=1)
def _pipeline(*_variables: str | None) -> Pipeline:
    """Made again whenever a variable changes."""
    try:
        return Pipeline()
    except ValidationError as error:
        raise InvalidParameterError(explain(error)) from None
