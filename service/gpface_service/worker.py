"""The application, in a process that is its own to tune."""

import ctypes
import gc
import logging
import multiprocessing
import platform
import signal
import time
from multiprocessing.process import BaseProcess
from threading import Thread

from fastapi import FastAPI

from gpface.threads import use_one_thread_per_picture
from gpface_service.app import create_app

_TRIM_SECONDS = 1
_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3
# Smaller blocks are worth reusing: a phone's JPEG needs several.
_RETURNED_AT_ONCE = 14 * 2**20


def create_worker() -> FastAPI:
    logging.captureWarnings(True)
    use_one_thread_per_picture()
    if parent := multiprocessing.parent_process():
        Thread(target=_stop_after, args=[parent], daemon=True).start()
    if platform.libc_ver()[0] == "glibc":
        Thread(target=_give_memory_back, daemon=True).start()
    app = create_app()
    # What is loaded by now lives for good; a collector that walks it stalls requests.
    gc.freeze()
    return app


def _give_memory_back() -> None:
    """glibc keeps what each thread has freed, which after large pictures is hundreds of MB."""
    glibc = ctypes.CDLL(None)
    glibc.mallopt(_M_MMAP_THRESHOLD, _RETURNED_AT_ONCE)
    glibc.mallopt(_M_TRIM_THRESHOLD, 2 * _RETURNED_AT_ONCE)
    while True:
        time.sleep(_TRIM_SECONDS)
        glibc.malloc_trim(0)


def _stop_after(parent: BaseProcess) -> None:
    parent.join()
    signal.raise_signal(signal.SIGTERM)
