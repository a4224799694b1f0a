"""The bounds on a worker: bytes buffered, jobs waiting, streams open, and pixels being decoded."""

import asyncio
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import TypeVar

from gpface_service.errors import RequestError

T = TypeVar("T")


def _overloaded() -> RequestError:
    return RequestError("overloaded", "The service is busy. Try again shortly.")


class ByteBudget:
    """Counts bytes as they arrive, so that a slow client holds only what it has sent."""

    def __init__(self, limit: int) -> None:
        self._limit, self._held = limit, 0

    @contextmanager
    def account(self) -> Iterator[Callable[[int], None]]:
        """Gives a function that takes bytes from the budget (or, if negative, returns them)."""
        mine = 0

        def take(count: int) -> None:
            nonlocal mine
            if count > 0 and self._held > mine and self._held + count > self._limit:
                raise _overloaded()
            mine += count
            self._held += count

        try:
            yield take
        finally:
            self._held -= mine


class Places:
    """A fixed number of places, and a refusal beyond them."""

    def __init__(self, size: int) -> None:
        self._size = size
        self.length = 0

    def check_room(self) -> None:
        if self.length >= self._size:
            raise _overloaded()

    @contextmanager
    def place(self) -> Iterator[None]:
        self.check_room()
        self.length += 1
        try:
            yield
        finally:
            self.length -= 1


class WorkQueue(Places):
    """Runs jobs on threads, which leaves the event loop free for probes and uploads."""

    def __init__(self, threads: int, size: int) -> None:
        super().__init__(size)
        self._executor = ThreadPoolExecutor(threads, "gpface")

    async def run(self, job: Callable[[], T]) -> T:
        """Call with a place held. Cancelling drops a job that has not begun."""
        return await asyncio.get_running_loop().run_in_executor(self._executor, job)

    def close(self) -> None:
        self._executor.shutdown(cancel_futures=True)


class PixelBudget:
    """Makes large pictures take turns, since decoding needs memory for every pixel."""

    # Pictures up to this size are not counted; the threads already bound their number.
    _SMALL = 2_500_000

    def __init__(self, limit: int) -> None:
        self._free = limit
        self._changed = threading.Condition()

    @contextmanager
    def hold(self, pixels: int) -> Iterator[None]:
        pixels = pixels if pixels > self._SMALL else 0
        with self._changed:
            self._changed.wait_for(lambda: self._free >= pixels)
            self._free -= pixels
        try:
            yield
        finally:
            with self._changed:
                self._free += pixels
                self._changed.notify_all()
