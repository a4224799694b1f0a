"""Everything that learns from data. Needs the `train` extra."""

from training.gp.classifier import EPClassifier

__all__ = ["EPClassifier"]
