"""A picture whose levels are read from its file only when they are asked for."""

from collections.abc import Callable

from gpface.arrays import Pixels
from gpface.decoding.formats import failing_as_damaged
from gpface.picture import Picture, finest_level

# A JPEG can be decoded at an eighth of its size, and no smaller.
_MOST_HALVINGS = 3


class LazyPicture(Picture):
    def __init__(self, read_halved: Callable[[int], Pixels], size: tuple[int, int]) -> None:
        self._read_halved, self._levels = read_halved, {}
        self.width, self.height = size
        self._finest = finest_level(*size)

    def at_hand(self) -> Picture:
        if not self._levels:
            return self
        finest = min(self._levels)
        picture = Picture(self._levels[finest], (self.width, self.height), finest)
        picture._levels = self._levels
        return picture

    def _make_level(self, halvings: int) -> Pixels:
        if halvings > _MOST_HALVINGS or any(level < halvings for level in self._levels):
            return super()._make_level(halvings)
        with failing_as_damaged():
            return self._read_halved(halvings)
