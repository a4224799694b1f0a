"""The application, in a process that is its own to tune."""

import gc
import logging
import multiprocessing
import signal
from multiprocessing.process import BaseProcess
from threading import Thread

from fastapi import FastAPI

from gpface.threads import use_one_thread_per_picture
from gpface_service.app import create_app


def create_worker() -> FastAPI:
    logging.captureWarnings(True)
    use_one_thread_per_picture()
    if parent := multiprocessing.parent_process():
        Thread(target=_stop_after, args=[parent], daemon=True).start()
    app = create_app()
    # What is loaded by now lives for good; a collector that walks it stalls requests.
    gc.freeze()
    return app


def _stop_after(parent: BaseProcess) -> None:
    parent.join()
    signal.raise_signal(signal.SIGTERM)
