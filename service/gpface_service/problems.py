"""Turns every failure into an RFC 9457 problem with a stable code."""

import logging
from http import HTTPStatus

from fastapi import FastAPI, Request, Response
from starlette.exceptions import HTTPException

from gpface.errors import GpfaceError
from gpface.results import Problem
from gpface_store.errors import UnreadableModelError

logger = logging.getLogger(__name__)

PROBLEM_JSON = "application/problem+json"
_STATUS_BY_CODE = {
    "malformed_request": 400,
    "unauthorized": 401,
    "forbidden_origin": 403,
    "unknown_model": 404,
    "upload_timeout": 408,
    "body_too_large": 413,
    "too_costly": 413,
    "too_many_faces": 413,
    "too_many_files": 413,
    "too_many_pixels": 413,
    "unsupported_picture": 415,
    "damaged_picture": 422,
    "invalid_parameter": 422,
    "wrong_model_kind": 422,
    "client_gone": 499,
    "decoder_unavailable": 503,
    "overloaded": 503,
    "unreadable_model": 503,
}
_HEADERS_BY_STATUS = {
    401: {"WWW-Authenticate": "Bearer"},
    408: {"Connection": "close"},
    503: {"Retry-After": "1"},
}


def problem_of(error: Exception) -> Problem:
    status, code, detail = 500, "internal_error", "The service failed; its log has the cause."
    if isinstance(error, GpfaceError):
        status, code, detail = _STATUS_BY_CODE[error.code], error.code, str(error)
    elif isinstance(error, HTTPException):
        status, detail = error.status_code, error.detail
        code = HTTPStatus(status).name.lower()
    if isinstance(error, UnreadableModelError):
        # The message names files on the server, which are the operator's business alone.
        logger.error("%s", error)
        detail = "This model cannot be opened; the service's log has the cause."
    title = "Client Closed Request" if status == 499 else HTTPStatus(status).phrase
    return Problem(title=title, status=status, detail=detail, code=code)


async def _respond(request: Request, error: Exception) -> Response:
    problem = problem_of(error)
    headers = getattr(error, "headers", None) or _HEADERS_BY_STATUS.get(problem.status)
    return Response(problem.model_dump_json(), problem.status, headers, PROBLEM_JSON)


def answer_errors_as_problems(app: FastAPI) -> None:
    for kind in (GpfaceError, HTTPException, Exception):
        app.add_exception_handler(kind, _respond)
