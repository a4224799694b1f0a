"""What the benchmarks share. Imports only the standard library, so the rival can use it too."""

import statistics
import time
from collections.abc import Callable, Sequence
from typing import TypeVar

T = TypeVar("T")


def median_seconds(job: Callable[[], object], budget: float = 0.6, least: int = 3) -> float:
    job()
    times: list[float] = []
    while len(times) < least or sum(times) < budget:
        times.append(seconds(job))
    return statistics.median(times)


def seconds(job: Callable[[], object]) -> float:
    return timed(job)[0]


def timed(job: Callable[[], T]) -> tuple[float, T]:
    started = time.perf_counter()
    result = job()
    return time.perf_counter() - started, result


def print_markdown(header: Sequence[str], rows: Sequence[Sequence[object]]) -> None:
    for cells in (header, ["---"] * len(header), *rows):
        print("|", " | ".join(map(str, cells)), "|")
    print(flush=True)
