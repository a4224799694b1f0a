"""`import gpface`, as a Python user meets it."""

import io
import re
import subprocess
import sys

import cv2
import numpy as np
import pytest
from fastapi.testclient import TestClient
from PIL import Image

import gpface
from gpface_service.app import create_app
from gpface_store import ModelStore
from tests import running
from tests.pictures import WOMAN, WOMAN_PATH, encoded, opened

RGB = np.asarray(opened(WOMAN))


@pytest.fixture(scope="module")
def over_http():
    with TestClient(create_app()) as client:
        return client.post("/classify", content=WOMAN).json()


def turned_with_a_tag():
    (exif := Image.Exif())[274] = 6
    return Image.open(io.BytesIO(encoded(opened(WOMAN).rotate(90, expand=True), exif=exif)))


FORMS = {
    "text path": lambda: str(WOMAN_PATH),
    "path": lambda: WOMAN_PATH,
    "bytes": lambda: WOMAN,
    "bytearray": lambda: bytearray(WOMAN),
    "file": lambda: io.BytesIO(WOMAN),
    "unloaded image": lambda: Image.open(io.BytesIO(WOMAN)),
    "RGBA image": lambda: opened(WOMAN).convert("RGBA"),
    "turned image": turned_with_a_tag,
    "array": lambda: RGB,
    "strided array": lambda: np.asfortranarray(RGB),
    "RGBA array": lambda: np.asarray(opened(WOMAN).convert("RGBA")),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_answer_of_the_service(over_http, form):
    assert gpface.classify(FORMS[form]()).model_dump(mode="json") == over_http


def test_an_opencv_frame_and_a_grey_array(over_http):
    frame = cv2.cvtColor(RGB, cv2.COLOR_RGB2BGR)
    assert gpface.classify(frame, channels="bgr").model_dump(mode="json") == over_http
    assert np.array_equal(frame[..., ::-1], RGB)
    grey = opened(WOMAN).convert("L")
    assert gpface.classify(np.asarray(grey)) == gpface.classify(encoded(grey))


@pytest.mark.parametrize(
    ("image", "options", "words"),
    [
        (RGB / 255, {}, "float64; give uint8"),
        (RGB[:0], {}, "empty"),
        (np.array([]), {}, "uint8"),
        (RGB.transpose(2, 0, 1), {}, "channels last"),
        (RGB[None], {}, "height x width"),
        (np.zeros((1, 70_000), np.uint8), {}, "65535 a side"),
        (None, {}, "NoneType is not a picture"),
        ([WOMAN], {}, "list is not a picture"),
        (io.StringIO("text"), {}, "binary mode"),
        (io.TextIOWrapper(io.BytesIO(WOMAN), "utf-8"), {}, "binary mode"),
        (Image.open(io.BytesIO(WOMAN[:3000])), {}, "damaged"),
        (b"", {}, "not a JPEG"),
        ("missing.jpg", {}, "No such file"),
        (WOMAN, {"max_faces": 0}, "max_faces.*equal to 1"),
        (WOMAN, {"max_faces": 1.5}, "max_faces.*integer"),
        (WOMAN, {"min_probability": 90}, "min_probability.*equal to 1"),
        (WOMAN, {"min_probability": float("nan")}, "min_probability"),
        (WOMAN, {"min_face": 3}, "min_face.*equal to 10"),
        (WOMAN, {"channels": "hsv"}, "'rgb' or 'bgr'"),
        (WOMAN, {"model": "nameless"}, "no active model"),
        (WOMAN, {"model": None}, "A model is a name"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_input_says_what_is_wanted(image, options, words):
    with pytest.raises(gpface.GpfaceError, match=words):
        gpface.classify(image, **options)


def test_a_bad_variable_is_named(monkeypatch):
    monkeypatch.setenv("GPFACE_DETECTOR", "other")
    with pytest.raises(gpface.GpfaceError, match=r"GPFACE_DETECTOR.*'builtin'"):
        gpface.classify(WOMAN)


def test_a_pipeline_takes_an_opened_model_or_a_stored_version():
    for model in (gpface.load_model("default"), ModelStore().load("default")):
        assert gpface.Pipeline().classify(model, WOMAN) == gpface.classify(WOMAN)


@pytest.mark.parametrize(
    ("statement", "heavy"),
    [
        ("import gpface; gpface.__version__", "numpy pydantic httpx PIL"),
        ("from gpface import AsyncClient, Client, GpfaceError", "cv2 onnxruntime numpy"),
        ("import gpface; gpface.Pipeline()", "onnx huggingface_hub httpx fastapi"),
    ],
)
def test_only_what_is_used_is_loaded(statement, heavy):
    code = f"{statement}; import sys; print(*sys.modules)"
    assert not set(heavy.split()) & set(
        subprocess.check_output([sys.executable, "-c", code], text=True).split()
    )


def test_the_command_prints_the_version():
    assert running.gpface("--version").stdout == f"gpface {gpface.__version__}\n"
    assert re.fullmatch(r"\d+\.\d+\.\d+", gpface.__version__)
