"""Settings that every way of using gpface shares. Each has a `GPFACE_` variable."""

from pathlib import Path
from typing import Literal

from platformdirs import user_cache_path
from pydantic import Field, PositiveInt, ValidationError
from pydantic_settings import BaseSettings, SettingsConfigDict

from gpface import limits
from gpface_store.store import default_root


class Settings(BaseSettings):
    model_config = SettingsConfigDict(
        env_prefix="GPFACE_", env_ignore_empty=True, frozen=True, hide_input_in_errors=True
    )

    store: Path = Field(default_factory=default_root)
    cache: Path = Field(default_factory=lambda: user_cache_path("gpface"))
    detector: Literal["auto", "builtin", "yunet"] = "auto"
    detector_path: Path | None = None
    min_face: int | None = Field(default=None, ge=limits.MIN_FACE)
    max_pixels: PositiveInt = Field(default=limits.MAX_PIXELS, le=2 * limits.MAX_PIXELS)
    max_faces: PositiveInt = limits.MAX_FACES


def explain(error: ValidationError) -> str:
    return "; ".join(f"GPFACE_{str(e['loc'][0]).upper()}: {e['msg']}" for e in error.errors())
