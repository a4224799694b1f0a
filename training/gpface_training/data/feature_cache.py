"""Features of photos that have been seen before, found by content and by recipe."""

import hashlib
import shutil
from contextlib import suppress
from pathlib import Path

import joblib
import numpy as np

from gpface import __version__
from gpface.arrays import Floats
from gpface.pipeline import Pipeline
from gpface.recipes import Recipe
from gpface.stored.parts import write_part

_SEAL_BYTES, _VALUE = 32, "<f8"


def cache_folder(root: Path) -> Path:
    return root / "features"


def clear_cache(root: Path) -> Path:
    if (folder := cache_folder(root)).exists():
        shutil.rmtree(folder)
    return folder


class FeatureCache:
    """Only ever saves time: what is damaged, half written or out of reach is computed again."""

    def __init__(self, pipeline: Pipeline, recipe: Recipe) -> None:
        settings, files = pipeline.settings, dict[str, bytes]()
        stored = write_part(recipe, "recipe", files), files
        key = joblib.hash((__version__, pipeline.detector.name, settings.min_face, stored))
        self._folder = cache_folder(settings.cache) / key

    def get(self, digest: str) -> Floats | None:
        with suppress(OSError):
            entry = (self._folder / digest).read_bytes()
            seal, values = entry[:_SEAL_BYTES], entry[_SEAL_BYTES:]
            if seal == self._seal(digest, values):
                return np.frombuffer(values, _VALUE)
        return None

    def put(self, digest: str, features: Floats) -> None:
        values = features.astype(_VALUE).tobytes()
        with suppress(OSError):
            # Private, because a pixel recipe's features are the face itself.
            self._folder.mkdir(0o700, parents=True, exist_ok=True)
            (self._folder / digest).write_bytes(self._seal(digest, values) + values)

    def _seal(self, digest: str, values: bytes) -> bytes:
        """Also covers the entry's place, so that one copied over another is not believed."""
        return hashlib.sha256(f"{self._folder.name}/{digest}".encode() + values).digest()
