"""Puts the ASGI application together."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

from fastapi import FastAPI, Response
from fastapi.middleware.cors import CORSMiddleware
from fastapi.responses import FileResponse
from fastapi.staticfiles import StaticFiles
from starlette.types import Scope

from gpface import __version__
from gpface.limits import NOTICE
from gpface.model import Model
from gpface_service.engine import Engine
from gpface_service.logs import RequestLog
from gpface_service.openapi import add_other_models
from gpface_service.problems import answer_errors_as_problems
from gpface_service.routes import picture_router, router
from gpface_service.settings import ServiceSettings

_PAGE, _REFERENCE = (Path(__file__).parent / name for name in ("page", "reference"))
# Else, after an upgrade, a browser may mix old scripts with new ones.
_CHECK_FIRST = {"Cache-Control": "no-cache"}
_PAGE_POLICY = _CHECK_FIRST | {
    "Content-Security-Policy": "default-src 'self'; img-src 'self' blob: data:"
}
_LARGE_FRAMES_AT_ONCE = 2


class _PageFiles(StaticFiles):
    async def get_response(self, path: str, scope: Scope) -> Response:
        response = await super().get_response(path, scope)
        response.headers.update(_CHECK_FIRST)
        return response


def create_app(settings: ServiceSettings | None = None) -> FastAPI:
    engine = Engine(settings or ServiceSettings())
    engine.registry.load(engine.settings.model).expecting(Model)

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[dict[str, object]]:
        following = asyncio.create_task(engine.registry.follow_store())
        # For the connections, which can reach this state but not the app.
        yield {"settings": engine.settings, "frame_turns": asyncio.Semaphore(_LARGE_FRAMES_AT_ONCE)}
        following.cancel()
        engine.lanes.close()

    app = FastAPI(
        title="gpface",
        version=__version__,
        summary=NOTICE,
        description="Pictures are never stored or logged.",
        lifespan=lifespan,
        docs_url=None,
        redoc_url=None,
    )
    app.state.engine = engine
    app.include_router(picture_router)
    app.include_router(router)
    app.mount("/page", _PageFiles(directory=_PAGE))
    app.mount("/reference", StaticFiles(directory=_REFERENCE))
    app.mount("/swagger", StaticFiles(packages=[("fastapi_swagger", "resources")]))

    @app.get("/", include_in_schema=False)
    async def page() -> FileResponse:
        return FileResponse(_PAGE / "index.html", headers=_PAGE_POLICY)

    @app.get("/docs", include_in_schema=False)
    async def reference() -> FileResponse:
        return FileResponse(_REFERENCE / "index.html", headers=_PAGE_POLICY)

    add_other_models(app)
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
