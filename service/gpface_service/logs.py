"""One JSON object a line, and a request id on every answer. Nothing from a body is logged."""

import json
import logging
import re
import time
import traceback
import uuid
from contextvars import ContextVar
from datetime import UTC, datetime
from typing import Any

from starlette.datastructures import Headers
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from gpface_service import metrics

logger = logging.getLogger("gpface_service.requests")

_request_id: ContextVar[str | None] = ContextVar("request_id", default=None)
_SAFE_ID = re.compile(r"[\w.-]{1,64}", re.ASCII)
_PROBES = ("/healthz", "/readyz", "/metrics")


class JsonFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        line = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "message": record.getMessage(),
            **getattr(record, "fields", {}),
        }
        if request_id := _request_id.get():
            line["request_id"] = request_id
        if record.exc_info and record.exc_info[0]:
            # An exception's message could quote an upload; its type and place cannot.
            line["exception"] = record.exc_info[0].__name__
            line["traceback"] = "".join(traceback.format_tb(record.exc_info[2]))
        return json.dumps(line)


def log_config(level: str) -> dict[str, Any]:
    """Only our own loggers follow `level`: at debug, libraries would print what they receive."""
    ours = {name: {"level": level.upper()} for name in ("gpface", "gpface_service")}
    return {
        "version": 1,
        "disable_existing_loggers": False,
        "formatters": {"json": {"()": JsonFormatter}},
        "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "json"}},
        "root": {"handlers": ["stderr"], "level": "WARNING"},
        "loggers": ours | {"python_multipart": {"level": "CRITICAL"}},
    }


class RequestLog:
    """Middleware that names, counts, times and logs each request."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            return await self._app(scope, receive, send)
        given = Headers(scope=scope).get("x-request-id", "")
        request_id = given if _SAFE_ID.fullmatch(given) else uuid.uuid4().hex
        _request_id.set(request_id)
        status, started = 500, time.perf_counter()

        async def send_with_id(message: Message) -> None:
            nonlocal status
            if message["type"].endswith(("response.start", "accept")):
                status = message.get("status", 101)
                headers = message.get("headers") or ()
                message["headers"] = [*headers, (b"x-request-id", request_id.encode())]
            await send(message)

        try:
            await self._app(scope, receive, send_with_id)
        finally:
            seconds = time.perf_counter() - started
            # The route's pattern, since the path itself is the caller's text.
            route = getattr(scope.get("route"), "path", "other")
            metrics.REQUESTS.labels(route, status).inc()
            if status != 101:
                metrics.REQUEST_SECONDS.labels(route).observe(seconds)
            fields = {"route": route, "status": status, "ms": round(1000 * seconds, 1)}
            level = logging.DEBUG if route in _PROBES else logging.INFO
            logger.log(level, "request", extra={"fields": fields})
