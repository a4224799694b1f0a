"""Runs the real command, as users do."""

import os
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import httpx
import psutil
from typer.testing import CliRunner

from gpface_cli.main import app

COMMAND = [sys.executable, "-m", "gpface_cli"]
# As Java's client and `curl --http2` send it.
H2C_OFFER = {
    "Connection": "Upgrade, HTTP2-Settings",
    "Upgrade": "h2c",
    "HTTP2-Settings": "AAMAAABkAAQCAAAAAAIAAAAA",
}


def gpface(*arguments):
    """In this process. What the command raises is raised here."""
    words = [str(argument) for argument in arguments]
    return CliRunner().invoke(app, words, catch_exceptions=False, env={"COLUMNS": "200"})


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def wait_until(condition, seconds=90):
    deadline = time.monotonic() + seconds
    while True:
        with suppress(httpx.TransportError):
            if outcome := condition():
                return outcome
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.05)


def has_ended(process):
    """An orphan stays a zombie until init collects it."""
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def decoders_of(pid=None):
    children = (child for child in psutil.Process(pid).children() if not has_ended(child))
    return [child for child in children if "gpface.decoding.child" in child.cmdline()]


@contextmanager
def background(command, **options):
    with subprocess.Popen([str(word) for word in command], **options) as process:
        try:
            yield process
        finally:
            process.terminate()


@dataclass
class Server:
    port: int
    process: subprocess.Popen
    log: Path
    host: str

    @property
    def url(self):
        return f"http://{self.host}:{self.port}"


@contextmanager
def serving(command=COMMAND, cwd=None, **settings):
    settings = {"port": free_port()} | settings
    environment = os.environ | {
        f"GPFACE_{key.upper()}": str(value) for key, value in settings.items()
    }
    with (
        tempfile.NamedTemporaryFile() as log,
        background([*command, "serve"], env=environment, stderr=log, cwd=cwd) as process,
    ):
        server = Server(
            settings["port"], process, Path(log.name), settings.get("host", "127.0.0.1")
        )
        wait_until(
            lambda: (
                process.poll() is not None
                or httpx.get(f"{server.url}/readyz", verify=False).is_success
            )
        )
        assert process.poll() is None, server.log.read_text()
        yield server
