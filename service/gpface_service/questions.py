"""Each route's query parameters, and what they ask of the pipeline."""

from collections.abc import Sequence
from typing import Annotated, ClassVar, Protocol, TypeVar

from pydantic import Field

from gpface import limits
from gpface.decoding import EncodedPicture
from gpface.model import FeatureModel, GalleryModel, Model
from gpface.options import ClassifyOptions, SearchOptions
from gpface.pipeline import Pipeline
from gpface.results import Classification, Identification
from gpface.stopwatch import Stopwatch

A = TypeVar("A", bound=Classification | Identification, covariant=True)
_ModelName = Annotated[str, Field(max_length=100, description="See /models.")]
_WHICH_MODEL = "See /models. Left out, it is the one that the operator chose."
# In the order of a question's `model_names`.
Models = Sequence[FeatureModel]


class Question(Protocol[A]):
    kind: ClassVar[type[FeatureModel]]

    @property
    def max_faces(self) -> int | None: ...

    def model_names(self) -> list[str]: ...

    def ask(
        self, pipeline: Pipeline, models: Models, picture: EncodedPicture, stopwatch: Stopwatch
    ) -> A: ...


class ClassifyQuery(ClassifyOptions):
    kind: ClassVar[type[FeatureModel]] = Model
    model: _ModelName = Field(default=limits.DEFAULT_MODEL, description=_WHICH_MODEL)
    also: list[_ModelName] = Field(
        default=[],
        max_length=limits.MAX_FURTHER_MODELS,
        description="Further models to ask about the same faces. It may repeat.",
    )

    def model_names(self) -> list[str]:
        return [self.model, *self.also]

    def ask(
        self, pipeline: Pipeline, models: Models, picture: EncodedPicture, stopwatch: Stopwatch
    ) -> Classification:
        options = {name: getattr(self, name) for name in ClassifyOptions.model_fields}
        return pipeline.classify(
            models[0], picture, also=models[1:], stopwatch=stopwatch, **options
        )


class StreamQuery(ClassifyQuery):
    paced: bool = Field(default=False, description="Send a result only after a text `next`.")


class IdentifyQuery(SearchOptions):
    kind: ClassVar[type[FeatureModel]] = GalleryModel
    model: _ModelName = limits.DEFAULT_GALLERY

    def model_names(self) -> list[str]:
        return [self.model]

    def ask(
        self, pipeline: Pipeline, models: Models, picture: EncodedPicture, stopwatch: Stopwatch
    ) -> Identification:
        options = {name: getattr(self, name) for name in SearchOptions.model_fields}
        return pipeline.identify(models[0], picture, stopwatch=stopwatch, **options)
