"""The HTTP and WebSocket routes."""

import asyncio
from collections.abc import Callable, Coroutine
from functools import partial
from typing import Any, Literal, TypeVar

from fastapi import APIRouter, Request, Response, Security, WebSocket
from fastapi.routing import APIRoute
from fastapi.security import HTTPBearer
from prometheus_client import CONTENT_TYPE_LATEST
from pydantic import BaseModel, Field
from starlette.requests import HTTPConnection

from gpface.errors import GpfaceError, InvalidParameterError
from gpface.options import SearchOptions
from gpface.results import BatchResults, Classification, Failure, Identification, ModelList
from gpface_service import access, metrics, openapi
from gpface_service.engine import Engine
from gpface_service.errors import client_gone
from gpface_service.preview import preview_of
from gpface_service.problems import problem_of
from gpface_service.questions import A, ClassifyQuery, IdentifyQuery, Question, StreamQuery
from gpface_service.stream import Stream
from gpface_service.uploads import Upload

T = TypeVar("T")
Options = TypeVar("Options", bound=SearchOptions)
SUBPROTOCOL = "gpface"
# Most work is done within this time, and so never pays for watching its client.
_USUAL_SECONDS = 0.01


class Health(BaseModel):
    status: Literal["ok"] = "ok"


class Readiness(Health):
    detector: str


class Limits(BaseModel):
    max_bytes: int = Field(description="Of one picture.")


def _engine(connection: HTTPConnection) -> Engine:
    engine: Engine = connection.app.state.engine
    return engine


def _options(kind: type[Options], connection: HTTPConnection) -> Options:
    """By hand, because FastAPI's reading of a query model is a sixth of a request's overhead."""
    query, given = connection.query_params, dict[str, str | list[str]]()
    for name in query:
        values = query.getlist(name)
        if name != "also" and name in kind.model_fields and len(values) > 1:
            raise InvalidParameterError(f"{name}: Give it only once")
        given[name] = values if name == "also" else values[0]
    if issubclass(kind, ClassifyQuery):
        given.setdefault("model", _engine(connection).settings.model)
    return kind.checked(given)


class _ApiKey(HTTPBearer):
    async def __call__(self, request: HTTPConnection) -> None:
        access.check_key(request, _engine(request).settings)


class _PictureRoute(APIRoute):
    """Checks the key and calls the endpoint. That is quicker than solving FastAPI's dependencies.

    The dependencies and the return type serve only to describe the route.
    """

    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        async def handle(request: Request) -> Response:
            access.check_key(request, _engine(request).settings)
            answer: BaseModel = await self.endpoint(request)
            return Response(answer.model_dump_json(), media_type="application/json")

        return handle


_new_router = partial(APIRouter, generate_unique_id_function=lambda route: route.name)
picture_router, router = _new_router(route_class=_PictureRoute), _new_router()
_GUARDED = [Security(_ApiKey(scheme_name="ApiKey", description="Only if GPFACE_API_KEY is set."))]


@picture_router.post(
    "/classify",
    dependencies=_GUARDED,
    responses=openapi.problems(),
    openapi_extra=openapi.one_picture(ClassifyQuery),
)
async def classify(request: Request) -> Classification:
    """Find each face, and estimate how it appears. The picture is not kept."""
    return await _answer_upload(request, _options(ClassifyQuery, request))


@picture_router.post(
    "/classify/batch",
    dependencies=_GUARDED,
    responses=openapi.problems(400, 401, 404, 408, 413, 422, 500, 503),
    openapi_extra=openapi.many_pictures(ClassifyQuery),
)
async def classify_batch(request: Request) -> BatchResults:
    """A result or an error for each picture, in order."""
    engine, options = _engine(request), _options(ClassifyQuery, request)
    models = await engine.admit(options)
    with engine.buffers.account() as take_bytes:
        pictures = await Upload(request, engine.settings, take_bytes).batch()
        results = await _while_connected(request, engine.answer_each(options, models, pictures))
    return BatchResults(
        results=[
            Failure(error=problem_of(result)) if isinstance(result, GpfaceError) else result
            for result in results
        ]
    )


@picture_router.post(
    "/identify",
    dependencies=_GUARDED,
    responses=openapi.problems(),
    openapi_extra=openapi.one_picture(IdentifyQuery),
)
async def identify(request: Request) -> Identification:
    """Match faces to people whom the operator has enrolled. 404 until someone is.

    Enrolment needs each person's consent. This is not fit for access control.
    """
    return await _answer_upload(request, _options(IdentifyQuery, request))


@router.post(
    "/preview",
    dependencies=_GUARDED,
    response_class=Response,
    responses=openapi.JPEG | openapi.problems(400, 401, 408, 413, 415, 422, 500, 503),
    openapi_extra=openapi.one_picture(),
)
async def preview(request: Request) -> Response:
    """The picture upright, as a JPEG of at most 1,280 pixels a side. It is not kept."""
    engine = _engine(request)
    if request.query_params:
        raise InvalidParameterError("A preview takes no parameters.")
    engine.queue.check_room()
    with engine.buffers.account() as take_bytes:
        picture = await Upload(request, engine.settings, take_bytes).picture()
        jpeg = await _while_connected(request, preview_of(engine, picture))
    return Response(jpeg, media_type="image/jpeg", headers={"Cache-Control": "no-store"})


@router.websocket("/classify/stream")
async def classify_stream(socket: WebSocket) -> None:
    engine = _engine(socket)
    access.check_origin(socket, engine.settings)
    access.check_key(socket, engine.settings)
    options = _options(StreamQuery, socket)
    await engine.admit(options)
    with engine.streams.place():
        await socket.accept(SUBPROTOCOL if SUBPROTOCOL in socket.scope["subprotocols"] else None)
        await Stream(socket, engine, options).serve()


@router.get("/models", dependencies=_GUARDED, responses=openapi.problems(401, 500))
def models(request: Request) -> ModelList:
    """The models that `?model=` can name, with the version that answers."""
    engine = _engine(request)
    return ModelList(models=engine.catalogue.summaries(), default=engine.settings.model)


@router.get("/limits", dependencies=_GUARDED, responses=openapi.problems(401, 500))
async def limits(request: Request) -> Limits:
    """For a browser, which sends a whole upload before it reads a refusal."""
    return Limits(max_bytes=_engine(request).settings.max_bytes)


@router.get("/healthz")
async def health() -> Health:
    """The process is alive."""
    return Health()


@router.get("/readyz")
async def readiness(request: Request) -> Readiness:
    """The detector and the default model are loaded. The port opens only once they are."""
    return Readiness(detector=_engine(request).pipeline.detector.name)


@router.get("/metrics", response_class=Response, responses=openapi.TEXT)
def prometheus_metrics() -> Response:
    return Response(metrics.exposition(), media_type=CONTENT_TYPE_LATEST)


async def _answer_upload(request: Request, question: Question[A]) -> A:
    engine = _engine(request)
    models = await engine.admit(question)
    with engine.buffers.account() as take_bytes:
        picture = await Upload(request, engine.settings, take_bytes).picture()
        return await _while_connected(request, engine.answer(question, models, picture))


async def _while_connected(request: Request, work: Coroutine[Any, Any, T]) -> T:
    """Drop the work if the client leaves. With the body read, that is all `receive` can report."""
    watching: asyncio.TimerHandle | asyncio.Task[None]

    async def notice_leaving() -> None:
        await request.receive()
        patience.reschedule(0)

    def watch() -> None:
        nonlocal watching
        watching = asyncio.create_task(notice_leaving())

    watching = asyncio.get_running_loop().call_later(_USUAL_SECONDS, watch)
    try:
        async with asyncio.timeout(None) as patience:
            return await work
    except TimeoutError:
        raise client_gone() from None
    finally:
        watching.cancel()
