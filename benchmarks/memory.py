"""A worker's memory, with its children's, under the costliest traffic that the limits permit."""

import io
import statistics
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from pathlib import Path
from threading import Barrier, Event

import numpy as np
import pillow_heif
import psutil
from PIL import Image
from websockets.sync.client import connect

from benchmarks.pictures import crowd, vga_jpeg
from benchmarks.servers import GPFACE, Server, serving
from benchmarks.timing import print_markdown, timed
from gpface.limits import MAX_BYTES

Traffic = list[Callable[[], object]]
_STREAMS, _FRAGMENT = 32, 2**20


def _flat(
    format: str, mode: str, size: tuple[int, int] = (12_000, 9000), **options: object
) -> bytes:
    Image.new(mode, size, "grey").save(buffer := io.BytesIO(), format, **options)
    return buffer.getvalue()


def _post(server: Server, data: bytes, statuses: tuple[int, ...] = (200, 413, 503)) -> None:
    assert server.post(data) in statuses


def _streams(server: Server, frame: bytes, sockets: ExitStack, paced: int = 0) -> Traffic:
    """Each sends one frame, and then idles. A paced one leaves its frame in the upload budget."""

    url = f"ws://127.0.0.1:{server.port}/classify/stream"
    frame, all_open = frame.ljust(MAX_BYTES, b"\0"), Barrier(_STREAMS, timeout=60)

    def stream(is_paced: bool) -> None:
        socket = sockets.enter_context(
            connect(f"{url}?paced={is_paced}", open_timeout=None, ping_interval=None)
        )
        all_open.wait()
        socket.send(frame[at : at + _FRAGMENT] for at in range(0, len(frame), _FRAGMENT))
        if not is_paced:
            socket.recv()

    return [partial(stream, number < paced) for number in range(_STREAMS)]


def _amid(server: Server, costly: list[bytes], lesser: list[bytes]) -> Traffic:
    """Keeps every thread busy with the lesser pictures until the costly ones are answered."""
    done = Event()

    def send_costly() -> None:
        try:
            for data in costly:
                _post(server, data)
        finally:
            done.set()

    def keep_sending(data: bytes) -> None:
        while not done.is_set():
            _post(server, data)

    return [send_costly, *(partial(keep_sending, data) for data in lesser)]


def _megabytes(server: Server) -> int:
    """Resident sizes, so libraries that the processes share count several times."""
    processes, total = [server.pid], 0
    for listing in Path(f"/proc/{server.pid}/task").glob("*/children"):
        processes += map(int, listing.read_text().split())
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            total += psutil.Process(process).memory_info().rss
    return total // 2**20


@contextmanager
def _sampling(sample: Callable[[], float], pause: float) -> Iterator[list[float]]:
    samples: list[float] = []
    done = Event()

    def repeat() -> None:
        while not done.wait(pause):
            samples.append(sample())

    with ThreadPoolExecutor(1) as pool:
        sampler = pool.submit(repeat)
        try:
            yield samples
        finally:
            done.set()
        sampler.result()


def _small_request_seconds(server: Server, data: bytes) -> float:
    return timed(partial(_post, server, data, (200,)))[0]


def _under(server: Server, traffic: Traffic, small: bytes) -> list[str]:
    wait = partial(_small_request_seconds, server, small)
    usual = statistics.median(wait() for _ in range(9))
    with ExitStack() as stack:
        sizes = stack.enter_context(_sampling(partial(_megabytes, server), 0.02))
        waits = stack.enter_context(_sampling(wait, 0.2))
        with ThreadPoolExecutor(len(traffic)) as pool:
            list(pool.map(lambda send: send(), traffic))
    time.sleep(2)
    median, worst = np.percentile(waits, [50, 100]) * 1000
    return [
        f"{max(sizes)}",
        f"{_megabytes(server)}",
        f"{1000 * usual:.0f} / {median:.0f} / {worst:.0f}",
    ]


def main() -> None:
    pillow_heif.register_heif_opener()
    small = vga_jpeg()
    png = _flat("PNG", "L", compress_level=1)
    costliest = [
        # This one is stopped at the cap on a child's memory.
        _flat("JPEG", "CMYK", progressive=True),
        _flat("PNG", "RGBA", compress_level=1),
        _flat("HEIF", "RGB", tile_size=512, enc_params={"preset": "ultrafast"}),
        _flat("TIFF", "RGBA", compression="tiff_adobe_deflate"),
        _flat("WEBP", "RGBA", (8320, 6240), method=0),
        _flat("AVIF", "RGB", (8320, 6240), speed=10),
    ]
    lesser = [crowd(2000, 1500), crowd(4160, 3120)] * 2
    with serving(GPFACE, cores=2) as server, ExitStack() as sockets:

        def posts(pictures: list[bytes]) -> Traffic:
            return [partial(_post, server, data) for data in pictures]

        mixes = {
            "Twelve 108 MP PNGs": posts([png] * 12),
            "The costliest picture of each format": posts(costliest),
            "32 streams, each with a 25 MB frame": _streams(server, small, sockets),
            "Every lane and the upload budget full": [
                *_streams(server, small, sockets, paced=7),
                *_amid(server, costliest[:1], lesser),
            ],
        }
        rows = []
        for name, traffic in mixes.items():
            rows.append([name, *_under(server, traffic, small)])
            sockets.close()
    header = ["At once", "Peak, MB", "Afterwards, MB", "Small JPEG, ms: alone / median / worst"]
    print_markdown(header, rows)


if __name__ == "__main__":
    main()
