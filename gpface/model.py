"""A trained model: everything between a detector's proposal and a label."""

from dataclasses import dataclass

from gpface.gaussian_process import GaussianProcess
from gpface.recipes import Recipe


@dataclass(frozen=True)
class Model:
    name: str
    version: str
    # The label of a negative score, then of a positive one.
    classes: tuple[str, str]
    recipe: Recipe
    process: GaussianProcess
