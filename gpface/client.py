"""Typed clients for a running gpface service, with time-outs and retries on 503."""

import asyncio
import time
from collections.abc import Iterable
from pathlib import Path
from random import uniform
from typing import Any, Generic, Self, TypedDict, TypeVar, Unpack

import httpx
from pydantic import BaseModel, ValidationError

from gpface.errors import GpfaceError
from gpface.limits import DEFAULT_GALLERY
from gpface.results import (
    BatchResults,
    Classification,
    Failure,
    Identification,
    ModelList,
    ModelSummary,
    Problem,
)

# A picture file's content, or the path of one on this machine.
Image = bytes | Path | str
Body = TypeVar("Body", bound=BaseModel)
Http = TypeVar("Http", httpx.Client, httpx.AsyncClient)

DEFAULT_URL = "http://127.0.0.1:8000"
_LONGEST_WAIT = 30


class Query(TypedDict, total=False):
    model: str | None
    max_faces: int | None
    min_face: int | None
    min_probability: float | None
    also: str | list[str] | None


class ServiceError(GpfaceError):
    """The service answered with an error. Failures of the connection are httpx's own."""

    def __init__(self, problem: Problem) -> None:
        super().__init__(f"{problem.status} {problem.code}: {problem.detail}")
        self.problem, self.code = problem, problem.code


class _Connection(Generic[Http]):
    _open: type[Http]

    def __init__(
        self,
        url: str = DEFAULT_URL,
        *,
        api_key: str | None = None,
        timeout: float = 30,
        retries: int = 3,
    ) -> None:
        headers = {"Authorization": f"Bearer {api_key}"} if api_key else {}
        self._http: Http = self._open(base_url=url, headers=headers, timeout=timeout)
        self._retries = retries


class Client(_Connection[httpx.Client]):
    _open = httpx.Client

    def classify(self, image: Image, **query: Unpack[Query]) -> Classification:
        return self._send(Classification, _single(image, query))

    def classify_batch(
        self, images: Iterable[Image], **query: Unpack[Query]
    ) -> list[Classification | Failure]:
        return self._send(BatchResults, _batch(images, query)).results

    def identify(self, image: Image, model: str = DEFAULT_GALLERY) -> Identification:
        return self._send(Identification, _single(image, {"model": model}, "identify"))

    def models(self) -> list[ModelSummary]:
        return self._send(ModelList, _MODELS).models

    def close(self) -> None:
        self._http.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _send(self, kind: type[Body], request: dict[str, Any]) -> Body:
        response = self._http.request(**request)
        for attempt in range(self._retries):
            if response.status_code == 503:
                time.sleep(_wait(response, attempt))
                response = self._http.request(**request)
        return _parse(kind, response)


class AsyncClient(_Connection[httpx.AsyncClient]):
    _open = httpx.AsyncClient

    async def classify(self, image: Image, **query: Unpack[Query]) -> Classification:
        return await self._send(Classification, _single(image, query))

    async def classify_batch(
        self, images: Iterable[Image], **query: Unpack[Query]
    ) -> list[Classification | Failure]:
        return (await self._send(BatchResults, _batch(images, query))).results

    async def identify(self, image: Image, model: str = DEFAULT_GALLERY) -> Identification:
        return await self._send(Identification, _single(image, {"model": model}, "identify"))

    async def models(self) -> list[ModelSummary]:
        return (await self._send(ModelList, _MODELS)).models

    async def close(self) -> None:
        await self._http.aclose()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    async def _send(self, kind: type[Body], request: dict[str, Any]) -> Body:
        response = await self._http.request(**request)
        for attempt in range(self._retries):
            if response.status_code == 503:
                await asyncio.sleep(_wait(response, attempt))
                response = await self._http.request(**request)
        return _parse(kind, response)


_MODELS = {"method": "GET", "url": "models"}


def _content(image: Image) -> bytes:
    return image if isinstance(image, bytes) else Path(image).read_bytes()


def _post(route: str, query: Query) -> dict[str, Any]:
    given = {name: value for name, value in query.items() if value is not None}
    return {"method": "POST", "url": route, "params": given}


def _single(image: Image, query: Query, route: str = "classify") -> dict[str, Any]:
    return _post(route, query) | {"content": _content(image)}


def _batch(images: Iterable[Image], query: Query) -> dict[str, Any]:
    files = [("files", _content(image)) for image in images]
    return _post("classify/batch", query) | {"files": files}


def _wait(response: httpx.Response, attempt: int) -> float:
    """At least what the service asks, and spread out so that clients do not return together."""
    asked = response.headers.get("retry-after", "")
    return min(int(asked) if asked.isdecimal() else 1, _LONGEST_WAIT) * uniform(1, 1.5 + attempt)


def _parse(kind: type[Body], response: httpx.Response) -> Body:
    if response.is_success:
        return kind.model_validate_json(response.content)
    try:
        problem = Problem.model_validate_json(response.content)
    except ValidationError:  # a proxy's own error page
        reason = response.reason_phrase
        problem = Problem(
            title=reason, status=response.status_code, detail=reason, code="http_error"
        )
    raise ServiceError(problem)
