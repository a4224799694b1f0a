"""The program that a child runs: files in on one pipe, pixels out on the other."""

import faulthandler
import os
import signal
import sys
from queue import SimpleQueue
from threading import Thread
from typing import IO

import cv2
from PIL import Image

from gpface.decoding.formats import format_of
from gpface.decoding.messages import READY, REPLY, REQUEST, receive, send
from gpface.decoding.readers import READERS
from gpface.limits import MAX_SIDE
from gpface.picture import finest_level

# Ends a child that is orphaned while a decoder holds the interpreter's lock.
_LAST_RESORT_SECONDS = 300


def main() -> None:
    replies = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    _confine()
    requests: SimpleQueue[tuple[bytes, int]] = SimpleQueue()
    Thread(target=_listen, args=[requests], daemon=True).start()
    send(replies, READY)
    while True:
        _answer(replies, *requests.get())


def _confine() -> None:
    # What decoders print can quote the file, and would break the service's JSON logs.
    for stream in (sys.stdout, sys.stderr):
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
    # These may go to a whole group, in which the parent still has pictures to finish.
    for stop in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop, signal.SIG_IGN)
    if sys.platform != "win32":
        import resource

        # No core dump and no temporary file, as either would put the picture on disk.
        for limit in (resource.RLIMIT_CORE, resource.RLIMIT_FSIZE):
            resource.setrlimit(limit, (0, 0))
    Image.MAX_IMAGE_PIXELS = None
    cv2.setNumThreads(1)


def _listen(requests: SimpleQueue[tuple[bytes, int]]) -> None:
    """The pipe closes when the parent ends, however it ends."""
    try:
        while True:
            length, most_pixels = REQUEST.unpack(receive(sys.stdin.buffer, REQUEST.size))
            requests.put((receive(sys.stdin.buffer, length), most_pixels))
    finally:
        os._exit(0)


def _answer(replies: IO[bytes], data: bytes, most_pixels: int) -> None:
    faulthandler.dump_traceback_later(_LAST_RESORT_SECONDS, exit=True)
    try:
        reply = _reply(data, most_pixels)
    except Exception:
        reply = [REPLY.pack(0, 0, 0, 0)]
    faulthandler.cancel_dump_traceback_later()
    send(replies, *reply)


def _reply(data: bytes, most_pixels: int) -> list[bytes | memoryview]:
    file = READERS[format_of(data)](data)
    width, height = file.size
    if width * height > most_pixels or max(width, height) > MAX_SIDE:
        return [REPLY.pack(width, height, 0, 0)]
    pixels = file.pixels(finest_level(width, height))
    return [REPLY.pack(width, height, pixels.shape[1], pixels.shape[0]), pixels.data.cast("B")]


if __name__ == "__main__":
    main()
