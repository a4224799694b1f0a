"""The app inside somebody else's program."""

import os
import subprocess
import sys

PROGRAM = """
import gc, logging, warnings
import cv2, prometheus_client, threadpoolctl
from PIL import Image, ImageFile, PngImagePlugin

def state():
    Image.init()
    return (
        Image.MAX_IMAGE_PIXELS, ImageFile.LOAD_TRUNCATED_IMAGES, PngImagePlugin.MAX_TEXT_CHUNK,
        sorted(Image.OPEN), cv2.getNumThreads(), gc.get_freeze_count(), warnings.showwarning,
        [pool["num_threads"] for pool in threadpoolctl.threadpool_info()],
        [metric.name for metric in prometheus_client.REGISTRY.collect()],
        list(logging.root.handlers),
    )

cv2.setNumThreads(3)
before = state()
from fastapi.testclient import TestClient
from gpface_service.app import create_app
with TestClient(create_app()) as client:
    assert client.post("/classify", content=b"P5 1 1 255 x").is_success
    assert state() == before
"""


def test_making_and_using_an_app_changes_no_setting_of_the_process():
    assert subprocess.run([sys.executable, "-c", PROGRAM]).returncode == 0


def test_an_empty_variable_does_not_turn_telemetry_on():
    program = "import os, gpface.network; print(os.environ['ORT_DISABLE_TELEMETRY'])"
    environment = os.environ | {"ORT_DISABLE_TELEMETRY": ""}
    assert subprocess.check_output([sys.executable, "-c", program], env=environment) == b"1\n"
