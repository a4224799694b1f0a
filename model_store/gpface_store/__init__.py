"""Saved models: their format, their versions, and the bundled default."""

from gpface_store.store import ModelStore

__all__ = ["ModelStore"]
