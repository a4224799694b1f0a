"""Prometheus metrics, summed over the workers where there are several."""

import os
from functools import partial

from prometheus_client import (
    CollectorRegistry,
    Counter,
    Gauge,
    GCCollector,
    Histogram,
    PlatformCollector,
    ProcessCollector,
    generate_latest,
    multiprocess,
)

from gpface.results import Classification, Identification
from gpface.stopwatch import Stopwatch

_SECONDS = (0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 1, 5)

# Not the library's global one, which belongs to the program that imports us.
_OURS = CollectorRegistry()
for _collector in (GCCollector, PlatformCollector, ProcessCollector):
    _collector(registry=_OURS)
_counter = partial(Counter, registry=_OURS)
_timer = partial(Histogram, registry=_OURS, buckets=_SECONDS)

REQUESTS = _counter("gpface_requests", "HTTP requests answered", ["route", "status"])
REQUEST_SECONDS = _timer("gpface_request_seconds", "Time to answer", ["route"])
STAGE_SECONDS = _timer("gpface_stage_seconds", "Time in each stage", ["stage"])
FACES = _counter("gpface_faces", "Faces classified", ["model", "version"])
UNCERTAIN = _counter("gpface_uncertain_faces", "Faces marked uncertain", ["model", "version"])
MODEL = Gauge(
    "gpface_model_active",
    "1 for the version being served",
    ["model", "version"],
    registry=_OURS,
    multiprocess_mode="mostrecent",
)


def record(result: Classification | Identification, stopwatch: Stopwatch) -> None:
    for stage, seconds in stopwatch.seconds.items():
        STAGE_SECONDS.labels(stage).observe(seconds)
    if isinstance(result, Identification):
        return
    model = result.model.name, result.model.version
    FACES.labels(*model).inc(len(result.faces))
    UNCERTAIN.labels(*model).inc(sum(face.uncertain for face in result.faces))


def exposition() -> bytes:
    if "PROMETHEUS_MULTIPROC_DIR" not in os.environ:
        return generate_latest(_OURS)
    multiprocess.MultiProcessCollector(registry := CollectorRegistry())  # type: ignore[no-untyped-call]
    return generate_latest(registry)
