"""Frames from a video file, a camera or a stream's address: upright, and on the video's clock."""

import math
import os
import re
from collections.abc import Iterator
from datetime import datetime
from itertools import chain, count, islice
from pathlib import Path
from time import monotonic
from typing import Any, NamedTuple, Self

import cv2

from gpface.arrays import Pixels
from gpface.errors import UnreadableFileError

_SILENT_SECONDS = 10
_FFMPEG_OPTIONS = [
    *(cv2.CAP_PROP_OPEN_TIMEOUT_MSEC, 1000 * _SILENT_SECONDS),
    *(cv2.CAP_PROP_READ_TIMEOUT_MSEC, 1000 * _SILENT_SECONDS),
]
_MOST_DAMAGED_FRAMES = 100
# For a video that does not say.
_USUAL_RATE = 25.0


class Frame(NamedTuple):
    number: int
    # In seconds since the first frame.
    time: float
    # In OpenCV's order: blue, green, red.
    pixels: Pixels


class VideoSource:
    def __init__(self, source: str, most_per_second: float | None = None) -> None:
        """`source` is a path, a camera's number or device, or an address such as `rtsp://...`."""
        # FFmpeg and OpenCV would print their own complaints, and an address's password with them.
        os.environ.setdefault("OPENCV_FFMPEG_LOGLEVEL", "-8")
        cv2.utils.logging.setLogLevel(cv2.utils.logging.LOG_LEVEL_SILENT)
        self._capture, self.name, is_file, refusal = _opened(source)
        if not self._capture.isOpened():
            raise UnreadableFileError(refusal)
        self._capture.set(cv2.CAP_PROP_ORIENTATION_AUTO, 1)
        rate, frames = map(self._capture.get, (cv2.CAP_PROP_FPS, cv2.CAP_PROP_FRAME_COUNT))
        self._step = 1 / (rate if 0 < rate <= 1000 else _USUAL_RATE)
        # In seconds. None for a live source, and for a file that does not say.
        self.length = frames * self._step if frames > 0 else None
        is_live = not is_file and not self.length
        self.began = datetime.now() if is_live else None
        # A camera's frames have no times, and FFmpeg makes up those of a Motion JPEG stream.
        self._is_timed_on_arrival = is_live and (
            self._capture.getBackendName() != "FFMPEG"
            or self._capture.get(cv2.CAP_PROP_FOURCC) == cv2.VideoWriter.fourcc(*"MJPG")
        )
        # How far the video has been read, in seconds, and whether to its end.
        self.elapsed, self._is_exhausted = 0.0, False
        frames_wanted = self._read(1 / most_per_second if most_per_second else 0)
        first = list(islice(frames_wanted, 2))
        # FFmpeg takes a photo for a video of one frame, and plays a text file as a terminal would.
        is_text = self._capture.get(cv2.CAP_PROP_FOURCC) == cv2.VideoWriter.fourcc(*"ansi")
        if (self.elapsed < 1.5 * self._step and len(first) < 2) or is_text:
            self._capture.release()
            raise UnreadableFileError(refusal)
        self.frames: Iterator[Frame] = chain(_emptying(first), frames_wanted)

    @property
    def trouble(self) -> str | None:
        """Why the frames ran out, if they did so too soon."""
        if self._is_exhausted and self.began:
            return f"{self.name} stopped sending frames after {clock(self.elapsed)}."
        # A file's length may be its sound's, or an estimate.
        if self._is_exhausted and self.length and self.elapsed < 0.98 * self.length - 2:
            return (
                f"{self.name} seems to be cut short: its pictures end at {clock(self.elapsed)} "
                f"of {clock(self.length)}."
            )
        return None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._capture.release()

    def _read(self, spacing: float) -> Iterator[Frame]:
        last_slot, time, origin = -1, -self._step, 0.0
        for number in count():
            if not self._grab():
                self._is_exhausted = True
                return
            stamp = self._stamp()
            origin = origin if number else stamp
            # Some files repeat their times, or start them again.
            time = stamp - origin if stamp - origin > time else time + self._step
            self.elapsed = round(time + self._step, 3)
            slot = math.floor((time + self._step / 2) / spacing) if spacing > 0 else number
            if slot > last_slot:
                last_slot, (is_read, pixels) = slot, self._capture.retrieve()
                if is_read:
                    yield Frame(number, time, pixels)

    def _grab(self) -> bool:
        """A damaged frame fails just as the end does, but the next one may be sound."""
        deadline = monotonic() + _SILENT_SECONDS / 2
        tries = range(_MOST_DAMAGED_FRAMES)
        return any(monotonic() < deadline and self._capture.grab() for _ in tries)

    def _stamp(self) -> float:
        if self._is_timed_on_arrival:
            return monotonic()
        return self._capture.get(cv2.CAP_PROP_POS_MSEC) / 1000


def clock(seconds: float) -> str:
    minutes, rest = divmod(round(seconds), 60)
    return (
        f"{minutes // 60}:{minutes % 60:02}:{rest:02}" if minutes >= 60 else f"{minutes}:{rest:02}"
    )


def _emptying(frames: list[Frame]) -> Iterator[Frame]:
    """So that no frame is kept once it has been given out."""
    while frames:
        yield frames.pop(0)


def _opened(source: str) -> tuple[cv2.VideoCapture, str, bool, str]:
    """The capture, a name to show, whether it is a file, and what to say if it gives no video."""
    if re.match(r"[a-z][a-z0-9+]+://", source, re.IGNORECASE):
        # Without the password, and the query, which may hold a token.
        name = re.sub(r"(?<=://).*@", "", source).partition("?")[0]
        refusal = f"{name} sends no video. Check the address, the password and the network."
        return cv2.VideoCapture(source, cv2.CAP_FFMPEG, _FFMPEG_OPTIONS), name, False, refusal
    path = Path(source)
    is_number = re.fullmatch("[0-9]{1,2}", source) and not path.is_file()
    if is_number or path.is_char_device():
        name = f"Camera {source}"
        refusal = f"{name} gives no video. Is it plugged in, allowed, and not in use elsewhere?"
        return cv2.VideoCapture(int(source) if is_number else source), name, False, refusal
    if path.is_dir():
        raise UnreadableFileError(f"{source} is a folder. For photos, use gpface classify.")
    if not os.access(path, os.R_OK):
        cause = "you may not read it" if path.exists() else "there is no such file"
        raise UnreadableFileError(f"{source} cannot be read: {cause}.")
    refusal = (
        f"{source} is not a video that can be read. It may be damaged or unfinished, or in a rare "
        "format. For a photo, use gpface classify."
    )
    # Bytes that are no text would crash OpenCV, and a colon would name one of FFmpeg's protocols.
    location: Any = os.fsencode(path.absolute())
    return cv2.VideoCapture(location, cv2.CAP_FFMPEG, _FFMPEG_OPTIONS), path.name, True, refusal
