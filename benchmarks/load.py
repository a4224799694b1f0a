"""Throughput, tail latency, start-up and memory of the service, on loopback. Needs wrk."""

import io
import os
import re
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import numpy as np
from PIL import Image

from benchmarks.pictures import vga_jpeg
from benchmarks.servers import CORES, GPFACE, Server, on_cores, serving
from benchmarks.timing import median_seconds, print_markdown, seconds
from gpface import load_model
from gpface.pipeline import Pipeline
from gpface.threads import use_one_thread_per_picture

_SECONDS = 6
_SOAK_REQUESTS = 20_000
_LIBRARIES = (
    "import cv2, fastapi, joblib, numpy, onnxruntime, PIL.Image, psutil, prometheus_client,"
    "pydantic_settings, typer, uvicorn"
)


def _under_wrk(server: Server, data: bytes) -> float:
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "body").write_bytes(data)
        Path(folder, "post.lua").write_text(
            'wrk.method = "POST"\nwrk.body = io.open("body", "rb"):read("*a")'
        )
        command = ["wrk", "-t1", "-c16", f"-d{_SECONDS}", "-s", "post.lua"]
        report = subprocess.check_output(
            [*command, f"http://127.0.0.1:{server.port}/classify"], cwd=folder, text=True
        )
    assert "Non-2xx" not in report, report
    return float(re.findall(r"Requests/sec:\s+([\d.]+)", report)[0])


def _tail_ratio(server: Server, data: bytes, rate: float) -> float:
    """Requests leave at a steady rate, answered or not, and are timed from when they were due."""

    def latency(due: float) -> float:
        time.sleep(max(0, due - time.perf_counter()))
        server.post(data)
        return time.perf_counter() - due

    with ThreadPoolExecutor(16) as pool:
        schedule = time.perf_counter() + 0.2 + np.arange(0, _SECONDS, 1 / rate)
        median, tail = np.percentile(list(pool.map(latency, schedule)), [50, 99])
    return float(tail / median)


def _megabytes(server: Server) -> int:
    return (
        int(re.findall(r"VmRSS:\s+(\d+)", Path(f"/proc/{server.pid}/status").read_text())[0])
        // 1024
    )


def _resized(data: bytes, size: tuple[int, int], format: str) -> bytes:
    Image.open(io.BytesIO(data)).resize(size, Image.Resampling.NEAREST).save(
        buffer := io.BytesIO(), format
    )
    return buffer.getvalue()


def _soak(server: Server, data: bytes) -> list[int]:
    rng = np.random.default_rng(0)
    formats = ("JPEG", "PNG", "WEBP", "JPEG")
    mix = [
        _resized(data, (4 * n, 3 * n), formats[n % 4]) for n in rng.integers(20, 130, 60).tolist()
    ]
    mix += [b"text", b""] * 10 + [data[:5000]] * 10 + [_resized(data, (4032, 3024), "JPEG")]
    levels = []
    with ThreadPoolExecutor(4) as pool:
        for picks in rng.integers(len(mix), size=(4, _SOAK_REQUESTS // 4)):
            assert max(pool.map(lambda pick: server.post(mix[pick]), picks)) < 500
            levels.append(_megabytes(server))
    return levels


def main() -> None:
    use_one_thread_per_picture()
    data = vga_jpeg()
    in_process = 1 / median_seconds(partial(Pipeline().classify, load_model(), data), 2)
    imports = min(
        seconds(partial(subprocess.run, [*on_cores(1), sys.executable, "-c", _LIBRARIES]))
        for _ in range(2)
    )
    rows = []
    os.sched_setaffinity(0, CORES[-1:])
    with serving(GPFACE) as server:
        one = _under_wrk(server, data)
        rows.append(
            [
                "Throughput under wrk",
                f"{one:.0f} a second, {one / in_process:.0%} of the rate in process",
            ]
        )
        rows.append(
            ["p99 over the median, at 70% load", f"{_tail_ratio(server, data, 0.7 * one):.1f}x"]
        )
        ready = server.seconds_to_ready
        rows.append(
            ["Start to ready", f"{ready:.2f} s, {ready / imports:.2f}x importing its libraries"]
        )
        rows.append(["Memory after 640 x 480 traffic", f"{_megabytes(server)} MB"])
    os.sched_setaffinity(0, CORES)
    with serving(GPFACE, cores=2, workers=2) as server:
        time.sleep(2)
        rows.append(
            ["Two workers on two cores, with wrk", f"{_under_wrk(server, data) / one:.2f}x one"]
        )
    with serving(GPFACE, cores=2) as server:
        rows.append(
            [
                "Memory after each 5,000 mixed requests",
                f"{_soak(server, data)} MB"[1:].replace("]", ""),
            ]
        )
    print_markdown(["Measure", "Result"], rows)


if __name__ == "__main__":
    main()
