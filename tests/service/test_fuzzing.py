import random
import subprocess
import sys

import pytest

from tests.pictures import encoded
from tests.running import serving
from tests.uploads import FACE, mutated


def test_schemathesis_finds_no_fault(tmp_path):
    pytest.importorskip("schemathesis")
    checks = "not_a_server_error,status_code_conformance,content_type_conformance"
    checks += ",response_schema_conformance"
    with serving() as server:
        command = [sys.executable, "-m", "schemathesis.cli", "run", f"{server.url}/openapi.json"]
        options = ["--checks", checks, "--seed", "1", "--max-examples", "25"]
        run = subprocess.run(command + options, cwd=tmp_path, capture_output=True, text=True)
    assert run.returncode == 0 and "passed" in run.stdout, run.stdout + run.stderr


def test_mutated_multipart_never_causes_a_500(start):
    client, rng = start(max_pixels=10**6), random.Random(0)
    headers = {"content-type": "multipart/form-data; boundary=b"}
    part = b'--b\r\nContent-Disposition: form-data; name="file"; filename="a"\r\n\r\n'
    original = part + encoded(FACE.resize((48, 60)), "JPEG") + b"\r\n--b--\r\n"
    bodies = (mutated(original, rng) for _ in range(200))
    statuses = {client.post("/classify", content=b, headers=headers).status_code for b in bodies}
    assert {200, 400, 422} <= statuses <= {200, 400, 413, 415, 422}
