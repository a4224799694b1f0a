"""Prometheus metrics, summed over the workers where there are several."""

import os

from prometheus_client import (
    REGISTRY,
    CollectorRegistry,
    Counter,
    Gauge,
    Histogram,
    generate_latest,
    multiprocess,
)

from gpface.results import Classification, Identification
from gpface.stopwatch import Stopwatch

_SECONDS = (0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 1, 5)

REQUESTS = Counter("gpface_requests", "HTTP requests answered", ["route", "status"])
REQUEST_SECONDS = Histogram("gpface_request_seconds", "Time to answer", ["route"], buckets=_SECONDS)
STAGE_SECONDS = Histogram("gpface_stage_seconds", "Time in each stage", ["stage"], buckets=_SECONDS)
FACES = Counter("gpface_faces", "Faces classified", ["model", "version"])
UNCERTAIN = Counter("gpface_uncertain_faces", "Faces marked uncertain", ["model", "version"])
MODEL = Gauge(
    "gpface_model_active",
    "1 for the version being served",
    ["model", "version"],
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
        return generate_latest(REGISTRY)
    multiprocess.MultiProcessCollector(registry := CollectorRegistry())  # type: ignore[no-untyped-call]
    return generate_latest(registry)
