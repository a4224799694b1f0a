"""Finds faces and estimates how they appear: not who someone is, or how they identify."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from gpface.client import AsyncClient, Client
    from gpface.errors import GpfaceError
    from gpface.one_call import classify
    from gpface.pipeline import Pipeline
    from gpface.shares import estimate_shares
    from gpface.stored import load_model

__version__ = "0.2.0"
__all__ = [
    "AsyncClient",
    "Client",
    "GpfaceError",
    "Pipeline",
    "__version__",
    "classify",
    "estimate_shares",
    "load_model",
]

# Each is imported on first use, so that a client never loads OpenCV or onnxruntime.
_HOMES = {
    "AsyncClient": "client",
    "Client": "client",
    "GpfaceError": "errors",
    "Pipeline": "pipeline",
    "classify": "one_call",
    "estimate_shares": "shares",
    "load_model": "stored",
}


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module 'gpface' has no attribute {name!r}")
    return getattr(import_module(f"gpface.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
