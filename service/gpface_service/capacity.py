"""The bounds on a worker: bytes buffered, jobs waiting and streams open."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from gpface_service.errors import overloaded

SMALL_BYTES = 2**20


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
            # The last sixteenth is kept for small uploads.
            limit = self._limit - (self._limit // 16 if mine + count > SMALL_BYTES else 0)
            if count > 0 and self._held > mine and self._held + count > limit:
                raise overloaded()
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
            raise overloaded()

    @contextmanager
    def place(self) -> Iterator[None]:
        self.check_room()
        self.length += 1
        try:
            yield
        finally:
            self.length -= 1
