"""How long work tells its caller what is going on."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from typing import Protocol

from gpface_training.data.photos import Photo

# Called each time a step is done.
Progress = Callable[[], None]


class Observer(Protocol):
    def stage(self, description: str, steps: int | None = None) -> AbstractContextManager[Progress]:
        """Entered for as long as one part of the work takes."""

    def skipped(self, photos: Sequence[tuple[Photo, str]]) -> None:
        """These photos are left out, each for the reason given."""
