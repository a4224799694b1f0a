"""Gets YuNet's file, from a path or the hub, and converts it once."""

import threading
from concurrent.futures import Future
from contextlib import suppress
from pathlib import Path

from gpface.detectors.yunet import accepting_any_size
from gpface.errors import DetectorUnavailableError
from gpface.hub import HubFile
from gpface_store.version import sha256

YUNET = HubFile(
    "opencv/face_detection_yunet",
    "3cc26e7f1014a5ee5d74a42acee58bafc9d0a310",
    "face_detection_yunet_2023mar.onnx",
    "8f2383e4dd3cfbb4553ea8718107fc0423210dc964f9f4280604804ed2552fa4",
)
_DOWNLOAD_SECONDS = 30.0
_ADVICE = (
    f"To use YuNet, download {YUNET.name} from {YUNET.page} and set GPFACE_DETECTOR_PATH to it."
)


def load_yunet(path: Path | None, cache: Path) -> bytes:
    """A graph that takes any size. Converting imports `onnx`, which is slow, so it is cached."""
    original = read_yunet(path) if path else None
    # A copy is named by its own hash, so one that is damaged or half written is passed over.
    folder = cache / "yunet" / YUNET.sha256[:12]
    for copy in folder.glob("*.onnx"):
        with suppress(OSError):
            if sha256(graph := copy.read_bytes()) == copy.stem:
                return graph
    graph = accepting_any_size(original or read_yunet(None))
    with suppress(OSError):
        folder.mkdir(parents=True, exist_ok=True)
        (folder / f"{sha256(graph)}.onnx").write_bytes(graph)
    return graph


def read_yunet(path: Path | None, download_seconds: float | None = None) -> bytes:
    """YuNet's file, from `path` or else from the hub, checked against its hash."""
    source = path or "the Hugging Face hub"
    try:
        graph = path.read_bytes() if path else _download(download_seconds or _DOWNLOAD_SECONDS)
    except Exception as error:
        reason = f"YuNet could not be read from {source} ({type(error).__name__})."
        raise DetectorUnavailableError(f"{reason} {_ADVICE}") from error
    if sha256(graph) != YUNET.sha256:
        raise DetectorUnavailableError(
            f"What {source} holds is not YuNet: its hash differs. {_ADVICE}"
        )
    return graph


def _download(seconds: float) -> bytes:
    """Empty if the hub gives another file."""
    result: Future[bytes] = Future()

    def download() -> None:
        try:
            result.set_result(path.read_bytes() if (path := YUNET.download()) else b"")
        except Exception as error:
            result.set_exception(error)

    # The hub's client retries for minutes; a daemon thread holds up neither start-up nor exit.
    threading.Thread(target=download, daemon=True).start()
    return result.result(seconds)
