"""Everything that learns or reports. The estimators need the `train` extra."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from gpface_training.gp.classifier import EPClassifier
    from gpface_training.sparse.classifier import SparsePathClassifier
    from gpface_training.sparse.path import sparse_path

__all__ = ["EPClassifier", "SparsePathClassifier", "sparse_path"]

_HOMES = {
    "EPClassifier": "gp.classifier",
    "SparsePathClassifier": "sparse.classifier",
    "sparse_path": "sparse.path",
}


def __getattr__(name: str) -> Any:
    """Imported on first use, so that the reports work without the extra."""
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
