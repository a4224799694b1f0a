import random
import subprocess
import sys

import pytest

from tests.pictures import WOMAN, encoded, opened
from tests.running import serving


def test_schemathesis_finds_no_fault(tmp_path):
    pytest.importorskip("schemathesis")
    checks = "not_a_server_error,status_code_conformance,content_type_conformance"
    checks += ",response_schema_conformance"
    with serving() as server:
        command = [sys.executable, "-m", "schemathesis.cli", "run", f"{server.url}/openapi.json"]
        options = ["--checks", checks, "--seed", "1", "--max-examples", "25"]
        run = subprocess.run(command + options, cwd=tmp_path, capture_output=True, text=True)
    assert run.returncode == 0 and "passed" in run.stdout, run.stdout + run.stderr


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(
    "format", ["JPEG", "PNG", "WEBP", "AVIF", "TIFF", "BMP", "GIF", "PPM", "multipart"]
)
def test_mutated_uploads_never_cause_a_500(start, format):
    client, rng = start(max_pixels=10**6), random.Random(0)
    original, headers = (
        encoded(opened(WOMAN).resize((48, 60)), format.replace("multipart", "JPEG")),
        {},
    )
    if format == "multipart":
        headers = {"content-type": "multipart/form-data; boundary=b"}
        part = b'--b\r\nContent-Disposition: form-data; name="file"; filename="a"\r\n\r\n'
        original = part + original + b"\r\n--b--\r\n"
    statuses = set()
    for _ in range(40):
        data = bytearray(original)
        for _ in range(rng.randint(1, 4)):
            data[rng.randrange(rng.choice([100, len(data)]))] = rng.randrange(256)
        body = bytes(data[: rng.choice([None, None, rng.randrange(len(data))])])
        statuses.add(client.post("/classify", content=body, headers=headers).status_code)
    assert statuses <= {200, 400, 413, 415, 422}
