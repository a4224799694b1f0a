import threading

import huggingface_hub
import pytest

from gpface.detectors import loading
from gpface.errors import DetectorUnavailableError
from gpface.settings import Settings


@pytest.fixture
def hub(monkeypatch):
    monkeypatch.setattr(huggingface_hub, "try_to_load_from_cache", lambda *_: None)
    return lambda download: monkeypatch.setattr(huggingface_hub, "hf_hub_download", download)


def test_yunet_comes_from_the_hub_by_name(hub, yunet_path):
    hub(lambda *name: {("opencv/face_detection_yunet", yunet_path.name): str(yunet_path)}[name])
    assert loading.load_detector(Settings(detector="auto")).name == "yunet"


def test_auto_falls_back_and_says_how_to_get_yunet_when_the_hub_hangs(hub, monkeypatch, caplog):
    monkeypatch.setattr(loading, "_DOWNLOAD_SECONDS", 0.05)
    released = threading.Event()
    hub(lambda *_: released.wait())
    assert loading.load_detector(Settings(detector="auto")).name == "cascade"
    assert "GPFACE_DETECTOR_PATH" in caplog.text
    released.set()


def test_yunet_refuses_a_missing_or_different_file(tmp_path):
    settings = Settings(detector="yunet", detector_path=tmp_path / "yunet.onnx")
    with pytest.raises(DetectorUnavailableError, match=r"yunet\.onnx"):
        loading.load_detector(settings)
    settings.detector_path.write_bytes(b"something else")
    with pytest.raises(DetectorUnavailableError, match="hash"):
        loading.load_detector(settings)
