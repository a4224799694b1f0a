"""Runs the application under uvicorn, with one worker or several."""

import logging.config
import os
import tempfile
from contextlib import ExitStack

import uvicorn

from gpface.detectors.loading import load_detector
from gpface.stored import load_model
from gpface_service.http_connection import HttpConnection
from gpface_service.logs import log_config
from gpface_service.settings import ServiceSettings
from gpface_service.stream_connection import StreamConnection

logger = logging.getLogger(__name__)

_SHUTDOWN_SECONDS = 25
# Longer than a proxy keeps an idle connection, so that it never reuses one that we are closing.
_KEEP_ALIVE_SECONDS = 75
# On a busy machine, uvicorn's five seconds kill each worker before it has started.
_WORKER_SILENCE_SECONDS = 60


def serve() -> None:
    """Settings come from the environment, which is how they reach the workers."""
    settings = ServiceSettings()
    logging.config.dictConfig(logs := log_config(settings.log_level))
    with ExitStack() as stack:
        if settings.workers > 1:
            # Fail once, here, and have every worker use the same detector.
            load_model(settings.model, store=settings.store)
            os.environ["GPFACE_DETECTOR"] = load_detector(settings).name
            folder = stack.enter_context(tempfile.TemporaryDirectory(prefix="gpface-metrics-"))
            os.environ["PROMETHEUS_MULTIPROC_DIR"] = folder
        logger.info("Starting on http://%s:%d", settings.host, settings.port)
        uvicorn.run(
            "gpface_service.worker:create_worker",
            factory=True,
            host=settings.host,
            port=settings.port,
            workers=settings.workers,
            log_config=logs,
            http=HttpConnection,
            ws=StreamConnection,
            access_log=False,
            server_header=False,
            ws_max_size=settings.max_bytes,
            ws_per_message_deflate=False,
            timeout_keep_alive=_KEEP_ALIVE_SECONDS,
            timeout_worker_healthcheck=_WORKER_SILENCE_SECONDS,
            timeout_graceful_shutdown=_SHUTDOWN_SECONDS,
        )
