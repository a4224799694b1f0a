"""Settings that every way of using gpface shares. Each has a `GPFACE_` variable."""

from pathlib import Path
from typing import Literal

from platformdirs import user_cache_path, user_data_path
from pydantic import Field, PositiveInt
from pydantic_settings import BaseSettings, SettingsConfigDict

from gpface import limits


class Settings(BaseSettings):
    model_config = SettingsConfigDict(
        env_prefix="GPFACE_", env_ignore_empty=True, frozen=True, hide_input_in_errors=True
    )

    store: Path = Field(default_factory=lambda: user_data_path("gpface") / "models")
    cache: Path = Field(default_factory=lambda: user_cache_path("gpface"))
    detector: Literal["auto", "yunet", "cascade"] = "auto"
    detector_path: Path | None = None
    min_face: int | None = Field(default=None, ge=10)
    max_pixels: PositiveInt = Field(default=limits.MAX_PIXELS, le=2 * limits.MAX_PIXELS)
    max_faces: PositiveInt = limits.MAX_FACES
