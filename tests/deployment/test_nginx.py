"""Real replicas behind nginx, with the committed configuration and loopback addresses."""

import json
import re
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import httpx
import pytest
from websockets.sync.client import connect

from tests.deployment.name_server import name_server
from tests.pictures import ROOT, WOMAN
from tests.running import H2C_OFFER, background, free_port, serving, wait_until

BROWSER = {"origin": "https://a.example"}


def nginx_version():
    printed = shutil.which("nginx") and subprocess.getoutput("nginx -v").partition("nginx/")[2]
    return [int(number) for number in re.findall(r"\d+", printed or "")]


pytestmark = [
    pytest.mark.skipif(nginx_version() < [1, 27, 3], reason="no nginx from 1.27.3 is on PATH"),
    pytest.mark.skipif(sys.platform != "linux", reason="needs several loopback addresses"),
]


@contextmanager
def proxying(folder, addresses, replica_port):
    with name_server(addresses) as name_port:
        port, text = free_port(), (ROOT / "deploy" / "nginx.conf").read_text()
        changes = {
            "/tmp/": f"{folder}/",
            "127.0.0.11": f"127.0.0.1:{name_port}",
            "gpface:8000": f"gpface:{replica_port}",
            "listen 8080": f"listen 127.0.0.1:{port}",
        }
        for old, new in changes.items():
            text = text.replace(old, new)
        (folder / "nginx.conf").write_text(text)
        # Root would change to a group that not every system has. Other users stay as they are.
        overrides = "daemon off; user root;"
        command = ["nginx", "-e", "stderr", "-c", folder / "nginx.conf", "-g", overrides]
        with (
            (folder / "log").open("w") as log,
            background(command, stderr=log),
            httpx.Client(base_url=f"http://127.0.0.1:{port}", timeout=60) as client,
        ):
            wait_until(lambda: client.get("/readyz").is_success)
            yield client


@pytest.fixture
def cluster(tmp_path):
    with (
        serving() as first,
        serving(host="127.0.0.2", port=first.port) as second,
        proxying(tmp_path, [first.host, second.host], first.port) as client,
    ):
        yield client, first, second


def test_a_replica_is_followed_to_its_new_address(tmp_path):
    with serving() as old, proxying(tmp_path, addresses := [old.host], old.port) as client:
        old.process.kill()
        with serving(host="127.0.0.2", port=old.port) as new:
            assert client.get("/readyz").status_code == 503
            addresses[:] = [new.host]
            wait_until(lambda: client.get("/readyz").is_success)


@pytest.mark.parametrize("stop", ["terminate", "kill"])
def test_stopping_a_replica_under_load_loses_no_request(cluster, stop):
    client, first, second = cluster

    def send(number):
        if number == 60:
            getattr(first.process, stop)()
        return client.post("/classify", content=WOMAN).json()["faces"][0]["label"]

    with ThreadPoolExecutor(6) as pool:
        assert list(pool.map(send, range(200))) == ["female"] * 200
    first.process.wait(30)
    assert all('"route": "/classify"' in replica.log.read_text() for replica in (first, second))


def test_streams_limits_and_large_uploads_pass_through(cluster, tmp_path):
    client, *replicas = cluster
    origin = str(client.base_url)
    with connect(f"{origin.replace('http', 'ws')}/classify/stream", origin=origin) as socket:
        socket.send(WOMAN)
        assert json.loads(socket.recv())["faces"][0]["label"] == "female"
    padded = WOMAN + bytes(20 * 2**20)
    for body in (padded, iter([padded])):
        assert client.post("/classify", content=body).is_success
    assert "temporary file" not in (tmp_path / "log").read_text()
    offered = client.post("/classify", content=WOMAN, headers=H2C_OFFER)
    assert offered.json()["faces"][0]["label"] == "female"
    too_large = client.post("/classify", content=padded * 2, headers=BROWSER)
    for replica in replicas:
        replica.process.kill()
    refused = client.post("/classify", content=WOMAN, headers=BROWSER | {"x-request-id": "mine"})
    assert (too_large.json()["code"], refused.json()["code"]) == ("body_too_large", "overloaded")
    assert (refused.status_code, refused.headers["retry-after"]) == (503, "1")
    assert (len(too_large.headers["x-request-id"]), refused.headers["x-request-id"]) == (32, "mine")
    for answer in (too_large, refused):
        assert answer.headers["access-control-allow-origin"] == BROWSER["origin"]
        assert "X-Request-ID" in answer.headers["access-control-expose-headers"]
