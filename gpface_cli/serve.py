"""`gpface serve`."""

import os
from typing import Annotated

from typer import Option

from gpface_cli.options import Detector, MinFace, Store, given


def serve(
    host: Annotated[str | None, Option(show_default="127.0.0.1", help="Also GPFACE_HOST.")] = None,
    port: Annotated[int | None, Option(show_default="8000", help="Also GPFACE_PORT.")] = None,
    workers: Annotated[int | None, Option(show_default="1", help="Also GPFACE_WORKERS.")] = None,
    model: Annotated[
        str | None,
        Option(show_default="default", help="For requests that name none. Also GPFACE_MODEL."),
    ] = None,
    store: Store = None,
    detector: Detector = None,
    min_face: MinFace = None,
) -> None:
    """Start the HTTP service."""
    options = given(host=host, port=port, workers=workers, model=model, store=store)
    options |= given(detector=detector, min_face=min_face)
    os.environ.update({f"GPFACE_{name.upper()}": str(value) for name, value in options.items()})
    from gpface_service import server

    server.serve()
