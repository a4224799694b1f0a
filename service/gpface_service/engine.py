"""Answers questions about pictures within a worker's capacity. Knows nothing of HTTP requests."""

from functools import partial

from gpface_store import ModelStore
from joblib import cpu_count

from gpface.errors import GpfaceError, TooManyFacesError
from gpface.model import Model
from gpface.pipeline import Pipeline
from gpface.results import Failure
from gpface.stopwatch import Stopwatch
from gpface.threads import use_one_thread_per_picture
from gpface_service import metrics
from gpface_service.capacity import ByteBudget, PixelBudget, Places, WorkQueue
from gpface_service.errors import RequestError, problem_of
from gpface_service.questions import A, Question
from gpface_service.registry import Registry
from gpface_service.settings import ServiceSettings
from gpface_service.uploads import too_large


class Engine:
    def __init__(self, settings: ServiceSettings) -> None:
        use_one_thread_per_picture()
        self.settings = settings
        self.pipeline = Pipeline(settings)
        self.registry = Registry(ModelStore(settings.store))
        # At least two, so that one huge picture does not hold up the rest.
        threads = settings.threads or max(2, cpu_count() // settings.workers)
        self.queue = WorkQueue(threads, settings.queue_size)
        # A frame that is still arriving is in uvicorn's hands, outside our budget of bytes.
        self.streams = Places(settings.max_streams)
        self.buffers = ByteBudget(settings.max_buffered_bytes)
        self._pixels = PixelBudget(settings.max_pixels)

    async def admit(self, question: Question[A]) -> Model:
        """Every refusal that needs no picture, so that it can come before the upload."""
        if (question.max_faces or 0) > self.settings.max_faces:
            raise TooManyFacesError(f"max_faces is over the limit of {self.settings.max_faces}.")
        self.queue.check_room()
        question.check(model := await self.registry.get(question.model))
        return model

    async def answer(self, question: Question[A], model: Model, data: bytes) -> A:
        with self.queue.place():
            return await self.queue.run(partial(self._answer, question, model, data))

    async def answer_each(
        self, question: Question[A], model: Model, pictures: list[bytes]
    ) -> list[A | Failure]:
        """One job at a time, so that single requests get their turn between a batch's pictures."""
        results: list[A | Failure] = []
        with self.queue.place():
            for data in pictures:
                try:
                    results.append(
                        await self.queue.run(partial(self._answer, question, model, data))
                    )
                except GpfaceError as error:
                    results.append(Failure(error=problem_of(error)))
        return results

    def _answer(self, question: Question[A], model: Model, data: bytes) -> A:
        if not data:
            raise RequestError("malformed_request", "No picture was sent: the upload is empty.")
        if len(data) > self.settings.max_bytes:
            raise too_large(self.settings.max_bytes)
        picture = self.pipeline.open(data)
        with self._pixels.hold(picture.pixel_count):
            result = question.ask(self.pipeline, model, picture, stopwatch := Stopwatch())
        metrics.record(result, stopwatch)
        return result
