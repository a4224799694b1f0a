"""Chooses a detector, and fetches YuNet."""

import hashlib
import logging
import threading
from concurrent.futures import Future
from pathlib import Path

from gpface.detectors import Detector
from gpface.detectors.cascade import Cascade
from gpface.detectors.yunet import YuNet
from gpface.errors import DetectorUnavailableError
from gpface.settings import Settings

logger = logging.getLogger(__name__)

REPOSITORY = "opencv/face_detection_yunet"
FILE_NAME = "face_detection_yunet_2023mar.onnx"
SHA256 = "8f2383e4dd3cfbb4553ea8718107fc0423210dc964f9f4280604804ed2552fa4"
_DOWNLOAD_SECONDS = 5.0
_ADVICE = (
    f"To use YuNet, download {FILE_NAME} from https://huggingface.co/{REPOSITORY} "
    "and set GPFACE_DETECTOR_PATH to it."
)


def load_detector(settings: Settings) -> Detector:
    if settings.detector == "cascade":
        return Cascade()
    try:
        return YuNet(read_yunet(settings.detector_path))
    except DetectorUnavailableError as error:
        if settings.detector == "yunet":
            raise
        logger.warning("Using OpenCV's cascade, which misses more faces. %s", error)
        return Cascade()


def read_yunet(path: Path | None, download_seconds: float | None = None) -> bytes:
    """YuNet's graph, from `path` or else from the hub, checked against its hash."""
    try:
        path = path or _download(download_seconds or _DOWNLOAD_SECONDS)
        graph = path.read_bytes()
    except Exception as error:
        source = path or "the Hugging Face hub"
        reason = f"YuNet could not be read from {source} ({type(error).__name__})."
        raise DetectorUnavailableError(f"{reason} {_ADVICE}") from error
    if hashlib.sha256(graph).hexdigest() != SHA256:
        raise DetectorUnavailableError(f"{path} is not YuNet: its hash differs. {_ADVICE}")
    return graph


def _download(seconds: float) -> Path:
    import huggingface_hub

    if isinstance(cached := huggingface_hub.try_to_load_from_cache(REPOSITORY, FILE_NAME), str):
        return Path(cached)
    result: Future[str] = Future()

    def download() -> None:
        try:
            result.set_result(huggingface_hub.hf_hub_download(REPOSITORY, FILE_NAME))
        except Exception as error:
            result.set_exception(error)

    # The hub's client retries for minutes; a daemon thread holds up neither start-up nor exit.
    threading.Thread(target=download, daemon=True).start()
    return Path(result.result(seconds))
