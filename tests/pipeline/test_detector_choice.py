import threading
from dataclasses import replace

import huggingface_hub
import numpy as np
import onnx
import pytest
from onnx import helper, numpy_helper

from gpface.detectors import yunet_file
from gpface.detectors.loading import load_detector
from gpface.errors import DetectorUnavailableError
from gpface.settings import Settings
from gpface_store.version import sha256
from tests.running import gpface


def stand_in():
    """YuNet's ports and declared shapes. It sees a face in each cell whose pixels are all white."""
    nodes, weights, outputs = [], [], []
    for stride in (8, 16, 32):
        heads = {"cls": [0.0], "obj": [0.0], "bbox": [0.5, 0.5, 0, 0]}
        heads["kps"] = [0.3, 0.3, 0.7, 0.3, 0.5, 0.5, 0.35, 0.7, 0.65, 0.7]
        for head, bias in heads.items():
            name, shape = f"{head}_{stride}", (len(bias), 3, stride, stride)
            filters = np.full(shape, (len(bias) == 1 and stride == 32) / (255 * 3 * stride**2))
            arrays = {
                "w": np.float32(filters),
                "b": np.float32(bias),
                "s": np.array([1, -1, len(bias)]),
            }
            weights += [numpy_helper.from_array(array, name + key) for key, array in arrays.items()]
            nodes += [
                helper.make_node(
                    "Conv", ["input", name + "w", name + "b"], [name + "c"], strides=[stride] * 2
                ),
                helper.make_node("Transpose", [name + "c"], [name + "t"], perm=[0, 2, 3, 1]),
                helper.make_node("Reshape", [name + "t", name + "s"], [name]),
            ]
            outputs.append(
                helper.make_tensor_value_info(name, 1, [1, (640 // stride) ** 2, len(bias)])
            )
    port = helper.make_tensor_value_info("input", 1, [1, 3, 640, 640])
    graph = helper.make_graph(nodes, "stand-in", [port], outputs, weights)
    return helper.make_model(
        graph, ir_version=8, opset_imports=[helper.make_opsetid("", 17)]
    ).SerializeToString()


@pytest.fixture
def file(tmp_path, monkeypatch):
    (path := tmp_path / "yunet.onnx").write_bytes(graph := stand_in())
    monkeypatch.setattr(yunet_file, "YUNET", replace(yunet_file.YUNET, sha256=sha256(graph)))
    monkeypatch.setenv("GPFACE_CACHE", str(tmp_path / "cache"))
    return path


@pytest.fixture
def hub(monkeypatch):
    return lambda download: monkeypatch.setattr(huggingface_hub, "hf_hub_download", download)


@pytest.mark.parametrize("choice", ["auto", "builtin"])
def test_the_built_in_detector_is_the_default_and_asks_no_hub(hub, choice):
    asked = []
    hub(lambda *names, **_: asked.append(names))
    assert (load_detector(Settings(detector=choice)).name, asked) == ("builtin", [])


def test_a_named_file_is_used_at_any_size(file):
    detector = load_detector(Settings(detector="auto", detector_path=file))
    pixels = np.zeros((70, 100, 3), np.uint8)
    pixels[32:64, 64:96] = 255
    (found,) = detector.upright.detect(pixels, 0.9)
    assert detector.name == "yunet"
    assert found.box == pytest.approx([64, 32, 32, 32])
    assert found.points[0] == pytest.approx(73.6 + 41.6j)


def test_the_conversion_is_done_once_and_again_if_its_copy_is_damaged(file, tmp_path, monkeypatch):
    settings, parsed, parse = (
        Settings(detector="yunet", detector_path=file),
        [],
        onnx.load_from_string,
    )
    monkeypatch.setattr(onnx, "load_from_string", lambda graph: parsed.append(1) or parse(graph))
    for _ in range(2):
        load_detector(settings)
    assert len(parsed) == 1
    (copy,) = (tmp_path / "cache").rglob("*.onnx")
    copy.write_bytes(copy.read_bytes()[:-9])
    for _ in range(2):
        load_detector(settings)
    assert len(parsed) == 2


def test_the_hub_is_asked_for_one_revision_and_a_bad_copy_is_fetched_again(hub, file, tmp_path):
    (bad := tmp_path / "bad").write_bytes(b"cut short")

    def download(repository, name, *, revision, force_download):
        assert (repository, len(revision)) == ("opencv/face_detection_yunet", 40)
        return file if force_download else bad

    hub(download)
    assert load_detector(Settings(detector="yunet")).name == "yunet"
    gpface("fetch-detector", tmp_path / "saved.onnx")
    assert (tmp_path / "saved.onnx").read_bytes() == file.read_bytes()


def test_a_hub_that_hangs_is_given_up_with_advice(hub, file, monkeypatch):
    monkeypatch.setattr(yunet_file, "_DOWNLOAD_SECONDS", 0.05)
    released = threading.Event()
    hub(lambda *_, **__: released.wait())
    with pytest.raises(DetectorUnavailableError, match="GPFACE_DETECTOR_PATH"):
        load_detector(Settings(detector="yunet"))
    released.set()


def test_yunet_refuses_a_missing_or_different_file_and_auto_falls_back(tmp_path, caplog):
    settings = Settings(detector="yunet", detector_path=tmp_path / "yunet.onnx")
    with pytest.raises(DetectorUnavailableError, match=r"yunet\.onnx"):
        load_detector(settings)
    settings.detector_path.write_bytes(b"something else")
    with pytest.raises(DetectorUnavailableError, match="hash"):
        load_detector(settings)
    assert load_detector(settings.model_copy(update={"detector": "auto"})).name == "builtin"
    assert "hash" in caplog.text
