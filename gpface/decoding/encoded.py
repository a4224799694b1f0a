"""Chooses where a picture is decoded."""

from threading import Event

from gpface.decoding.allowance import FULL, Allowance, OverAllowanceError
from gpface.decoding.children import decode_in_child
from gpface.decoding.formats import check_size, failing_as_damaged, format_of, pixel_limit
from gpface.decoding.jpeg import Jpeg
from gpface.decoding.png import Png
from gpface.limits import MAX_PIXELS
from gpface.picture import Picture, finest_level

_READ_HERE: dict[str, type[Jpeg | Png]] = {"JPEG": Jpeg, "PNG": Png}


class EncodedPicture:
    """A file of an accepted format. Setting `abandoned` stops a child that is decoding it."""

    def __init__(
        self,
        data: bytes,
        max_pixels: int = MAX_PIXELS,
        allowance: Allowance = FULL,
        abandoned: Event | None = None,
    ) -> None:
        self._format = format_of(data)
        self._data, self._max_pixels = data, max_pixels
        self._allowance, self._abandoned = allowance, abandoned

    def decode(self) -> Picture:
        if len(self._data) > self._allowance.file_bytes:
            raise OverAllowanceError
        with failing_as_damaged():
            picture = self._decode_here()
        return picture or self._decode_in_child()

    def allow_search(self, pixels: float) -> None:
        if pixels > self._allowance.search_pixels:
            raise OverAllowanceError

    def _decode_here(self) -> Picture | None:
        if self._format not in _READ_HERE:
            return None
        file = _READ_HERE[self._format](self._data)
        check_size(self._format, *file.size, self._max_pixels)
        most = self._allowance.pixels if file.is_quick else self._allowance.child_pixels
        if file.size[0] * file.size[1] > most:
            raise OverAllowanceError
        return file.picture() if file.is_plain else None

    def _decode_in_child(self) -> Picture:
        if most := min(self._allowance.child_pixels, pixel_limit(self._format, self._max_pixels)):
            size, pixels = decode_in_child(self._data, most, self._allowance, self._abandoned)
            check_size(self._format, *size, self._max_pixels)
            if pixels is not None:
                return Picture(pixels, size, finest_level(*size))
        raise OverAllowanceError
