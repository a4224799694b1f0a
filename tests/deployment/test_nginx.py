"""Two real replicas behind nginx, with the committed configuration and loopback addresses."""

import json
import shutil
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest
from websockets.sync.client import connect

from tests.pictures import ROOT, WOMAN
from tests.running import background, free_port, serving, wait_until

pytestmark = pytest.mark.skipif(not shutil.which("nginx"), reason="nginx is not on PATH")


@pytest.fixture
def cluster(tmp_path):
    with serving() as first, serving() as second:
        port, text = free_port(), (ROOT / "deploy" / "nginx.conf").read_text()
        (replica,) = (line for line in text.splitlines() if "server gpface:8000" in line)
        replicas = (
            replica.replace("gpface:8000", f"127.0.0.1:{one.port}") for one in (first, second)
        )
        text = text.replace(replica, "\n".join(replicas)).replace(
            "listen 8080", f"listen 127.0.0.1:{port}"
        )
        (tmp_path / "nginx.conf").write_text(text.replace("/tmp/", f"{tmp_path}/"))
        command = ["nginx", "-e", "stderr", "-c", tmp_path / "nginx.conf", "-g", "daemon off;"]
        with (
            (tmp_path / "log").open("w") as log,
            background(command, stderr=log),
            httpx.Client(base_url=f"http://127.0.0.1:{port}", timeout=60) as client,
        ):
            wait_until(lambda: client.get("/readyz").is_success)
            yield client, first, second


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
    assert client.post("/classify", content=padded * 2).json()["code"] == "body_too_large"
    for replica in replicas:
        replica.process.kill()
    refused = client.post("/classify", content=WOMAN)
    assert (refused.status_code, refused.json()["code"], refused.headers["retry-after"]) == (
        503,
        "overloaded",
        "1",
    )
