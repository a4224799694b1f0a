"""Versions of named files, hashed and written atomically. It knows nothing about faces."""

from gpface_store.store import ModelStore
from gpface_store.version import Version

__all__ = ["ModelStore", "Version"]
