"""Separate threads for cheap and for costly pictures, so that a cheap one never waits for them."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from threading import Event
from typing import TypeVar

from gpface.decoding import FULL, MODEST, SLIGHT, Allowance, OverAllowanceError
from gpface.haste import SlowWorkError, refuse_slow_work_on_this_thread
from gpface_service.capacity import Places

T = TypeVar("T")
# Takes what it may spend on decoding, and an event that is set once nobody waits for it.
Job = Callable[[Allowance, Event], T]


class _Lane:
    def __init__(self, allowance: Allowance, threads: int, places: int, *, quick: bool) -> None:
        self._allowance, self._places = allowance, Places(places)
        start = refuse_slow_work_on_this_thread if quick else None
        self.executor = ThreadPoolExecutor(threads, "gpface", start)

    async def run(self, job: Job[T]) -> T:
        loop, abandoned = asyncio.get_running_loop(), Event()
        with self._places.place():
            try:
                return await loop.run_in_executor(self.executor, job, self._allowance, abandoned)
            finally:
                abandoned.set()


class Lanes:
    """A job starts in the cheapest lane, and moves on if it needs more.

    Each lane's allowance, times its threads, bounds the memory that it takes.
    """

    def __init__(self, threads: int, places: int) -> None:
        self._cheap = (
            _Lane(SLIGHT, threads, places, quick=True),
            _Lane(MODEST, max(2, threads // 2), places, quick=True),
        )
        # Neither second opinions nor costly pictures may fill the whole queue.
        self._patient = _Lane(MODEST, max(1, threads // 2), places - places // 8, quick=False)
        self._costly = _Lane(FULL, max(1, threads // 4), places - places // 8, quick=False)

    async def run(self, job: Job[T]) -> T:
        """Cancelling drops a job that has not begun, and stops the child of one that has."""
        with suppress(SlowWorkError):
            return await self._first_that_suffices(job, *self._cheap)
        return await self._first_that_suffices(job, self._patient)

    async def _first_that_suffices(self, job: Job[T], *lanes: _Lane) -> T:
        for lane in lanes:
            with suppress(OverAllowanceError):
                return await lane.run(job)
        return await self._costly.run(job)

    def close(self) -> None:
        for lane in (*self._cheap, self._patient, self._costly):
            lane.executor.shutdown(cancel_futures=True)
