"""Saved models: their format, their versions, and the bundled default."""

from model_store.store import ModelStore

__all__ = ["ModelStore"]
