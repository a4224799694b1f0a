"""Classifies pictures within a worker's capacity. Knows nothing of HTTP requests."""

from functools import partial

from joblib import cpu_count
from pydantic import BaseModel, Field

from gpface import limits
from gpface.errors import GpfaceError, TooManyFacesError
from gpface.model import Model
from gpface.pipeline import Pipeline
from gpface.results import Classification, Failure
from gpface.stopwatch import Stopwatch
from gpface.threads import use_one_thread_per_picture
from model_store import ModelStore
from service import metrics
from service.capacity import ByteBudget, PixelBudget, WorkQueue
from service.errors import RequestError, problem_of
from service.registry import Registry
from service.settings import ServiceSettings
from service.uploads import too_large


class Options(BaseModel):
    model: str = Field(default=limits.DEFAULT_MODEL, max_length=100, description="See /models.")
    max_faces: int | None = Field(default=None, ge=1, description="Keep only the largest faces.")
    min_probability: float = Field(
        default=limits.MIN_PROBABILITY, ge=0, le=1, description="Below this, a face is uncertain."
    )


class Engine:
    def __init__(self, settings: ServiceSettings) -> None:
        use_one_thread_per_picture()
        self.settings = settings
        self.pipeline = Pipeline(settings)
        self.registry = Registry(ModelStore(settings.store))
        # At least two, so that one huge picture does not hold up the rest.
        threads = settings.threads or max(2, cpu_count() // settings.workers)
        self.queue = WorkQueue(threads, settings.queue_size)
        self.buffers = ByteBudget(settings.max_buffered_bytes)
        self._pixels = PixelBudget(settings.max_pixels)

    async def admit(self, options: Options) -> Model:
        """Every refusal that needs no picture, so that it can come before the upload."""
        if (options.max_faces or 0) > self.settings.max_faces:
            raise TooManyFacesError(f"max_faces is over the limit of {self.settings.max_faces}.")
        self.queue.check_room()
        return await self.registry.get(options.model)

    async def classify(self, model: Model, data: bytes, options: Options) -> Classification:
        with self.queue.place():
            return await self.queue.run(partial(self._classify, model, data, options))

    async def classify_each(
        self, model: Model, pictures: list[bytes], options: Options
    ) -> list[Classification | Failure]:
        """One job at a time, so that single requests get their turn between a batch's pictures."""
        results: list[Classification | Failure] = []
        with self.queue.place():
            for data in pictures:
                try:
                    results.append(
                        await self.queue.run(partial(self._classify, model, data, options))
                    )
                except GpfaceError as error:
                    results.append(Failure(error=problem_of(error)))
        return results

    def _classify(self, model: Model, data: bytes, options: Options) -> Classification:
        if not data:
            raise RequestError("malformed_request", "No picture was sent: the upload is empty.")
        if len(data) > self.settings.max_bytes:
            raise too_large(self.settings.max_bytes)
        picture = self.pipeline.open(data)
        with self._pixels.hold(picture.pixel_count):
            result = self.pipeline.classify(
                model,
                picture,
                max_faces=options.max_faces,
                min_probability=options.min_probability,
                stopwatch=(stopwatch := Stopwatch()),
            )
        metrics.record(result, stopwatch)
        return result
