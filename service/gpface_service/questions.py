"""Each route's query parameters, and what they ask of the pipeline."""

from typing import Annotated, Protocol, TypeVar

from pydantic import BaseModel, Field

from gpface import limits
from gpface.decoding import EncodedPicture
from gpface.model import Model
from gpface.pipeline import Pipeline
from gpface.results import Classification, Identification
from gpface.stopwatch import Stopwatch

A = TypeVar("A", bound=Classification | Identification, covariant=True)
_ModelName = Annotated[str, Field(max_length=100, description="See /models.")]
_MaxFaces = Annotated[int | None, Field(ge=1, description="Keep only the largest faces.")]


class Question(Protocol[A]):
    model: str
    max_faces: int | None

    def check(self, model: Model) -> None:
        """Raises if the model is of another kind."""

    def ask(
        self, pipeline: Pipeline, model: Model, picture: EncodedPicture, stopwatch: Stopwatch
    ) -> A: ...


class ClassifyOptions(BaseModel):
    model: _ModelName = limits.DEFAULT_MODEL
    max_faces: _MaxFaces = None
    min_probability: float = Field(
        default=limits.MIN_PROBABILITY, ge=0, le=1, description="Below this, a face is uncertain."
    )

    def check(self, model: Model) -> None:
        model.two_class()

    def ask(
        self, pipeline: Pipeline, model: Model, picture: EncodedPicture, stopwatch: Stopwatch
    ) -> Classification:
        return pipeline.classify(
            model,
            picture,
            max_faces=self.max_faces,
            min_probability=self.min_probability,
            stopwatch=stopwatch,
        )


class StreamOptions(ClassifyOptions):
    paced: bool = Field(default=False, description="Send a result only after a text `next`.")


class IdentifyOptions(BaseModel):
    model: _ModelName = limits.DEFAULT_GALLERY
    max_faces: _MaxFaces = None

    def check(self, model: Model) -> None:
        model.gallery()

    def ask(
        self, pipeline: Pipeline, model: Model, picture: EncodedPicture, stopwatch: Stopwatch
    ) -> Identification:
        return pipeline.identify(model, picture, max_faces=self.max_faces, stopwatch=stopwatch)
