"""The JSON file that describes one version of a model. docs/store.md documents it."""

from typing import Any, Literal

from pydantic import BaseModel, Field

from gpface.alignment import Window

FORMAT = 1


class Header(BaseModel):
    """The one field that every format, also a future one, has."""

    format: int


class StoredProcess(BaseModel):
    kind: Literal["gaussian_process"] = "gaussian_process"
    v0: float
    v1: float
    v2: float
    inverse_scales: list[float]
    discrete: tuple[int, ...]
    epsilon: float


class StoredSparse(BaseModel):
    kind: Literal["sparse"] = "sparse"
    bias: float
    slope: float


class StoredGallery(BaseModel):
    kind: Literal["gallery"] = "gallery"
    threshold: float


class StoredCrop(BaseModel):
    kind: Literal["encoder", "pixels"]
    name: str
    window: Window


class StoredAppearance(BaseModel):
    kind: Literal["appearance"] = "appearance"
    name: str
    detected: bool


Role = Literal["two-class", "gallery", "appearance"]
StoredClassifier = StoredProcess | StoredSparse | StoredGallery | None
StoredRecipe = StoredCrop | StoredAppearance


class Manifest(Header):
    created: str
    classes: tuple[str, ...]
    classifier: StoredClassifier = Field(discriminator="kind")
    recipe: StoredRecipe = Field(discriminator="kind")
    # The SHA-256 of every other file, networks included.
    files: dict[str, str]
    training: dict[str, Any]

    @property
    def role(self) -> Role:
        if self.classifier is None:
            return "appearance"
        return "gallery" if self.classifier.kind == "gallery" else "two-class"
