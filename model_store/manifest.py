"""The JSON file that describes one version of a model. docs/store.md documents it."""

from typing import Any, Literal

from pydantic import BaseModel

from gpface.alignment import Window
from gpface.recipes import RecipeName

FORMAT = 1


class Header(BaseModel):
    """The one field that every format, also a future one, has."""

    format: int


class Hyperparameters(BaseModel):
    v0: float
    v1: float
    v2: float
    inverse_scales: list[float]
    discrete: tuple[int, ...]
    epsilon: float


class StoredRecipe(BaseModel):
    """The networks are named by their entries in `Manifest.files`, which holds their hashes."""

    name: RecipeName
    window: Window
    locator: str
    encoder: str | None


class Manifest(Header):
    classifier: Literal["gaussian_process"] = "gaussian_process"
    created: str
    classes: tuple[str, str]
    hyperparameters: Hyperparameters
    recipe: StoredRecipe
    files: dict[str, str]
    training: dict[str, Any]
