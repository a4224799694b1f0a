"""The service's settings. docs/command-line.md explains each one."""

from typing import Annotated, Literal

from pydantic import Field, PositiveFloat, PositiveInt, SecretStr, field_validator
from pydantic_settings import NoDecode

from gpface import limits
from gpface.settings import Settings


class ServiceSettings(Settings):
    model: str = limits.DEFAULT_MODEL
    host: str = "127.0.0.1"
    port: int = Field(default=8000, ge=0, le=65535)
    workers: PositiveInt = 1
    # Not one a core: a worker's peak memory grows with its threads.
    threads: PositiveInt = 2
    api_key: SecretStr | None = None
    cors_origins: Annotated[tuple[str, ...], NoDecode] = ()
    log_level: Literal["debug", "info", "warning", "error"] = "info"

    max_bytes: PositiveInt = limits.MAX_BYTES
    max_batch_files: PositiveInt = 64
    max_batch_bytes: PositiveInt = 100 * 2**20
    max_buffered_bytes: PositiveInt = 192 * 2**20
    max_streams: PositiveInt = 32
    queue_size: PositiveInt = 64
    idle_seconds: PositiveFloat = 10
    upload_seconds: PositiveFloat = 120

    @field_validator("cors_origins", mode="before")
    @classmethod
    def _split(cls, value: object) -> object:
        if isinstance(value, str):
            return [origin.rstrip("/") for origin in value.replace(",", " ").split()]
        return value
