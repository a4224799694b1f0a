"""Features of photos that have been seen before, found by content and by recipe."""

import uuid
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path

import joblib
import numpy as np

from gpface.arrays import Floats
from gpface.pipeline import Pipeline
from gpface.recipes import Recipe


def cache_folder(root: Path) -> Path:
    return root / "features"


class FeatureCache:
    """Only ever saves time: what cannot be read or written is simply computed."""

    def __init__(self, pipeline: Pipeline, recipe: Recipe) -> None:
        settings = pipeline.settings
        key = joblib.hash((version("gpface"), pipeline.detector.name, settings.min_face, recipe))
        self._folder = cache_folder(settings.cache) / key

    def get(self, digest: str) -> Floats | None:
        with suppress(OSError, ValueError, EOFError):
            return np.load(self._folder / f"{digest}.npy")
        return None

    def put(self, digest: str, features: Floats) -> None:
        with suppress(OSError):
            # Private, because a pixel recipe's features are the face itself.
            self._folder.mkdir(0o700, parents=True, exist_ok=True)
            np.save(partial := self._folder / f"{uuid.uuid4().hex}.partial.npy", features)
            partial.replace(self._folder / f"{digest}.npy")
