"""Everything that learns from data. Needs the `train` extra."""

from training.gp.classifier import EPClassifier
from training.sparse.classifier import SparsePathClassifier
from training.sparse.path import sparse_path

__all__ = ["EPClassifier", "SparsePathClassifier", "sparse_path"]
