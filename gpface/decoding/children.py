"""Starts the child processes that decode, watches what they use, and keeps idle ones for reuse."""

import os
import subprocess
import sys
import weakref
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from threading import Event, Thread

import psutil

from gpface.arrays import Pixels
from gpface.decoding.allowance import Allowance, OverAllowanceError
from gpface.decoding.formats import damaged
from gpface.decoding.messages import READY, REPLY, REQUEST, receive, receive_pixels, send
from gpface.errors import DecoderUnavailableError
from gpface.limits import KEPT_PIXELS

# A picture's size, and its pixels unless there are more than were asked for.
Decoded = tuple[tuple[int, int], Pixels | None]

# Not multiprocessing: it would import the user's __main__, and daemonic workers may not use it.
_COMMAND = [sys.executable, "-P", "-W", "ignore", "-m", "gpface.decoding.child"]
_ENVIRONMENT = {
    "OPENBLAS_NUM_THREADS": "1",
    # Else glibc learns to keep freed blocks of up to 32 MB.
    "MALLOC_MMAP_THRESHOLD_": str(2**22),
    "MALLOC_TRIM_THRESHOLD_": str(2**23),
}
_WATCH_SECONDS = 0.01
# Four times the usual size, so that the two processes take turns less often.
_PIPE_BYTES = 2**18


class _Child:
    def __init__(self) -> None:
        inherited = {name: value for name, value in os.environ.items() if "GPFACE_" not in name}
        path = {"PYTHONPATH": os.pathsep.join(map(str, sys.path))}
        pipe, environment = subprocess.PIPE, inherited | _ENVIRONMENT | path
        try:
            process = subprocess.Popen(
                _COMMAND, stdin=pipe, stdout=pipe, env=environment, pipesize=_PIPE_BYTES
            )
            self.stop = weakref.finalize(self, _stop, process)
            assert process.stdin and process.stdout
            receive(process.stdout, len(READY))
        except (OSError, EOFError) as error:
            raise DecoderUnavailableError("The process that decodes could not start.") from error
        self._process, self._requests, self._replies = process, process.stdin, process.stdout
        self._usage = psutil.Process(process.pid)

    def decode(
        self, data: bytes, most_pixels: int, allowance: Allowance, abandoned: Event | None
    ) -> Decoded:
        """Raises ChildProcessError if the child dies of itself."""
        try:
            with self._watched(allowance, abandoned):
                send(self._requests, REQUEST.pack(len(data), most_pixels), data)
                width, height, columns, rows = REPLY.unpack(receive(self._replies, REPLY.size))
                if rows * columns > KEPT_PIXELS:
                    raise ChildProcessError
                pixels = receive_pixels(self._replies, rows, columns)
        except BaseException:
            self.stop()
            raise
        _idle.append(self)
        if not width * height:
            raise damaged()
        return (width, height), pixels if pixels.size else None

    @contextmanager
    def _watched(self, allowance: Allowance, abandoned: Event | None) -> Iterator[None]:
        done, killed = Event(), Event()

        def watch(first: float) -> None:
            last, stuck = first, 0.0
            with suppress(psutil.NoSuchProcess):
                while not done.wait(_WATCH_SECONDS):
                    # The clock counts only while the child is stuck, not while it is merely slowed.
                    seconds = self._seconds()
                    last, stuck = seconds, 0 if seconds > last else stuck + _WATCH_SECONDS
                    if (
                        (abandoned and abandoned.is_set())
                        or seconds - first + stuck > allowance.child_seconds
                        or self._usage.memory_info().rss > allowance.child_memory
                    ):
                        killed.set()
                        return self._process.kill()

        try:
            (watcher := Thread(target=watch, args=[self._seconds()], daemon=True)).start()
            try:
                yield
            finally:
                done.set()
                watcher.join()
        except (OSError, EOFError, psutil.NoSuchProcess):
            if not killed.is_set():
                raise ChildProcessError from None
        if killed.is_set():
            raise OverAllowanceError

    def _seconds(self) -> float:
        times = self._usage.cpu_times()
        return times.user + times.system


def _stop(process: subprocess.Popen[bytes]) -> None:
    with suppress(OSError), process:
        process.kill()
    process.wait()


# As many as were ever busy at once, which the caller's threads bound.
_idle: list[_Child] = []
if sys.platform != "win32":
    os.register_at_fork(after_in_child=_idle.clear)


def decode_in_child(
    data: bytes, most_pixels: int, allowance: Allowance, abandoned: Event | None
) -> Decoded:
    # An earlier picture may be what killed a used child, so only a new one's death is blamed.
    with suppress(IndexError, ChildProcessError):
        return _idle.pop().decode(data, most_pixels, allowance, abandoned)
    try:
        return _Child().decode(data, most_pixels, allowance, abandoned)
    except ChildProcessError:
        raise damaged() from None
