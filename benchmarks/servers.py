"""Starts gpface or the rival on loopback, on chosen cores."""

import http.client
import os
import socket
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

GPFACE = [sys.executable, "-m", "gpface_cli"]
RIVAL = [os.environ.get("RIVAL_PYTHON", ".venv/rival/bin/python"), "-m", "benchmarks.rival"]
# As gpface does for itself, so that the rival's onnxruntime sends nothing either.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
CORES = sorted(os.sched_getaffinity(0))


@dataclass(frozen=True)
class Server:
    port: int
    pid: int
    seconds_to_ready: float

    def connect(self) -> http.client.HTTPConnection:
        return http.client.HTTPConnection("127.0.0.1", self.port, timeout=600)

    def post(self, picture: bytes, path: str = "/classify") -> int:
        """The status of the answer, on a connection of its own."""
        with closing(self.connect()) as connection:
            connection.request("POST", path, picture)
            (response := connection.getresponse()).read()
        return response.status


def run_gpface(words: str, folder: Path) -> None:
    """In `folder`, which is also its store and its cache."""
    environment = os.environ | {"GPFACE_STORE": str(folder), "GPFACE_CACHE": str(folder)}
    command = [*GPFACE, *words.split()]
    subprocess.run(command, cwd=folder, env=environment, capture_output=True, check=True)


def on_cores(count: int) -> list[str]:
    return ["taskset", "-c", ",".join(map(str, CORES[:count]))]


@contextmanager
def serving(command: list[str], cores: int = 1, **settings: object) -> Iterator[Server]:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        settings["port"] = port = listener.getsockname()[1]
    environment = os.environ | {
        f"GPFACE_{key.upper()}": str(value) for key, value in settings.items()
    }
    started = time.perf_counter()
    with subprocess.Popen(
        [*on_cores(cores), *command, "serve"], env=environment, stderr=subprocess.DEVNULL
    ) as process:
        try:
            while not _is_ready(port):
                if process.poll() is not None:
                    raise RuntimeError(f"{command} did not start. Is GPFACE_DETECTOR_PATH set?")
                time.sleep(0.02)
            yield Server(port, process.pid, time.perf_counter() - started)
        finally:
            process.terminate()


def _is_ready(port: int) -> bool:
    with suppress(OSError):
        (connection := http.client.HTTPConnection("127.0.0.1", port)).request("GET", "/readyz")
        return connection.getresponse().status == 200
    return False
