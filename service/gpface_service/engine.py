"""Answers questions about pictures within a worker's capacity. Knows nothing of HTTP requests."""

from collections.abc import Callable
from functools import partial
from threading import Event
from typing import TypeVar

from gpface.decoding import Allowance, EncodedPicture
from gpface.errors import GpfaceError, TooManyFacesError
from gpface.pipeline import Pipeline
from gpface.results import Classification, Identification
from gpface.stopwatch import Stopwatch
from gpface_service import metrics
from gpface_service.capacity import ByteBudget, Places
from gpface_service.catalogue import Catalogue
from gpface_service.errors import RequestError, malformed, too_large
from gpface_service.lanes import Lanes
from gpface_service.questions import A, Models, Question
from gpface_service.registry import Registry
from gpface_service.settings import ServiceSettings
from gpface_store import ModelStore

R = TypeVar("R", bound=Classification | Identification)
# It may be begun more than once, so it must change nothing until it has succeeded.
Work = Callable[[EncodedPicture, Stopwatch], R]


class Engine:
    def __init__(self, settings: ServiceSettings) -> None:
        self.settings = settings
        self.pipeline = Pipeline(settings)
        self.registry = Registry(store := ModelStore(settings.store))
        self.catalogue = Catalogue(store, self.registry)
        self.lanes = Lanes(settings.threads, settings.queue_size)
        self.queue = Places(settings.queue_size)
        self.streams = Places(settings.max_streams)
        self.buffers = ByteBudget(settings.max_buffered_bytes)

    async def admit(self, question: Question[A]) -> Models:
        """Every refusal that needs no picture, so that it can come before the upload."""
        if (question.max_faces or 0) > self.settings.max_faces:
            raise TooManyFacesError(f"max_faces is over the limit of {self.settings.max_faces}.")
        self.queue.check_room()
        names = question.model_names()
        return [(await self.registry.get(name)).expecting(question.kind) for name in names]

    async def answer(self, question: Question[A], models: Models, data: bytes) -> A:
        return await self.work_on(data, partial(question.ask, self.pipeline, models))

    async def work_on(self, data: bytes, work: Work[R]) -> R:
        with self.queue.place():
            return await self.lanes.run(partial(self._answer, work, data))

    async def answer_each(
        self, question: Question[A], models: Models, pictures: list[bytes]
    ) -> list[A | GpfaceError]:
        """One job at a time, so that single requests get their turn between a batch's pictures."""
        results: list[A | GpfaceError] = []
        work = partial(question.ask, self.pipeline, models)
        with self.queue.place():
            for data in pictures:
                try:
                    results.append(await self.lanes.run(partial(self._answer, work, data)))
                except GpfaceError as error:
                    # A copy, since the traceback holds on to the pixels.
                    results.append(RequestError(error.code, str(error)))
        return results

    def picture_in(self, data: bytes, allowance: Allowance, abandoned: Event) -> EncodedPicture:
        if not data:
            raise malformed("No picture was sent: the upload is empty.")
        if len(data) > self.settings.max_bytes:
            raise too_large(self.settings.max_bytes)
        return EncodedPicture(data, self.settings.max_pixels, allowance, abandoned)

    def _answer(self, work: Work[R], data: bytes, allowance: Allowance, abandoned: Event) -> R:
        result = work(self.picture_in(data, allowance, abandoned), stopwatch := Stopwatch())
        metrics.record(result, stopwatch)
        return result
