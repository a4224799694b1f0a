"""Puts the ASGI application together."""

import asyncio
import gc
import logging
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib.metadata import version
from pathlib import Path

from fastapi import FastAPI
from fastapi.middleware.cors import CORSMiddleware
from fastapi.responses import FileResponse
from fastapi.staticfiles import StaticFiles

from gpface.limits import NOTICE
from gpface_service.engine import Engine
from gpface_service.errors import answer_errors_as_problems
from gpface_service.logs import RequestLog
from gpface_service.routes import router
from gpface_service.settings import ServiceSettings

_PAGE = Path(__file__).parent / "page"
_PAGE_POLICY = {"Content-Security-Policy": "default-src 'self'; img-src 'self' blob: data:"}


def create_app(settings: ServiceSettings | None = None) -> FastAPI:
    logging.captureWarnings(True)
    engine = Engine(settings or ServiceSettings())

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        # What is loaded by now lives for good; a collector that walks it stalls requests.
        gc.freeze()
        following = asyncio.create_task(engine.registry.follow_store())
        yield
        following.cancel()
        engine.queue.close()

    app = FastAPI(
        title="gpface",
        version=version("gpface"),
        summary=NOTICE,
        description="Pictures are never stored or logged.",
        lifespan=lifespan,
        redoc_url=None,
    )
    app.state.engine = engine
    app.include_router(router)
    app.mount("/page", StaticFiles(directory=_PAGE))

    @app.get("/", include_in_schema=False)
    async def page() -> FileResponse:
        return FileResponse(_PAGE / "index.html", headers=_PAGE_POLICY)

    answer_errors_as_problems(app)
    if engine.settings.cors_origins:
        app.add_middleware(
            CORSMiddleware,
            allow_origins=engine.settings.cors_origins,
            allow_methods=["GET", "POST"],
            allow_headers=["Authorization", "X-Request-ID"],
            expose_headers=["Retry-After", "X-Request-ID"],
        )
    app.add_middleware(RequestLog)
    return app
