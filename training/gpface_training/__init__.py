"""Everything that learns from data. Needs the `train` extra."""

from gpface_training.gp.classifier import EPClassifier
from gpface_training.sparse.classifier import SparsePathClassifier
from gpface_training.sparse.path import sparse_path

__all__ = ["EPClassifier", "SparsePathClassifier", "sparse_path"]
