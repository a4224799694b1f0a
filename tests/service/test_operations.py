"""The real server, in processes of its own."""

import base64
import json
import signal
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import httpx
import psutil
import pytest
from prometheus_client.parser import text_string_to_metric_families

from gpface.stored import save_model
from gpface_store import ModelStore
from tests.pictures import MAN, WOMAN, WOMAN_PATH, couple, encoded
from tests.running import COMMAND, decoders_of, gpface, has_ended, serving, wait_until
from tests.uploads import FACE


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    return ModelStore(tmp_path_factory.mktemp("store"))


@pytest.fixture(scope="module")
def server(store):
    with serving(workers=2, store=store.root, idle_seconds=1, log_level="debug") as server:
        wait_until(lambda: server.log.read_text().count("Serving model") == 2)
        yield server


def classify(server, data=WOMAN):
    """On a new connection, so that either worker may answer."""
    return (
        httpx.post(f"{server.url}/classify", content=data, timeout=60, verify=False)
        .raise_for_status()
        .json()
    )


def begin_upload(server, length, first_bytes=b""):
    connection = socket.create_connection(("127.0.0.1", server.port), timeout=30)
    head = f"POST /classify HTTP/1.1\r\nHost: x\r\nContent-Length: {length}\r\n\r\n"
    connection.sendall(head.encode() + first_bytes)
    return connection


def metric(server, name, **labels):
    families = text_string_to_metric_families(httpx.get(f"{server.url}/metrics").text)
    samples = (sample for family in families for sample in family.samples if sample.name == name)
    return sum(sample.value for sample in samples if labels.items() <= sample.labels.items())


def test_parallel_answers_equal_single_ones_and_all_workers_are_counted(server):
    pictures = [WOMAN, MAN, couple()]
    wanted = [classify(server, data) for data in pictures]
    faces = metric(server, "gpface_faces_total")
    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(classify, [server] * 30, pictures * 10)) == wanted * 10
    assert metric(server, "gpface_faces_total") == faces + 40
    stages = metric(server, "gpface_stage_seconds_count", stage="detect")
    wait_until(
        lambda: metric(server, "gpface_requests_total", route="/classify", status="200") == stages
    )


def test_an_oversized_body_is_refused_before_it_is_sent(server):
    with begin_upload(server, 26 * 2**20) as connection:
        assert connection.recv(12) == b"HTTP/1.1 413"


def test_slow_and_vanishing_clients_hold_nothing_up(server):
    stalled = [begin_upload(server, len(WOMAN), WOMAN[:100]) for _ in range(150)]
    for data in (WOMAN[:100], WOMAN) * 10:
        begin_upload(server, len(WOMAN), data).close()
    assert classify(server)["faces"][0]["label"] == "female"
    for connection in stalled:
        with connection:
            assert connection.recv(12) == b"HTTP/1.1 408"
    assert metric(server, "gpface_requests_total", status="500") == 0


def test_promotion_reaches_every_worker_and_a_damaged_version_does_not(server, store, model):
    new, broken = (
        save_model(store, "default", model.recipe, model.classifier, {"n": n}) for n in (1, 2)
    )
    (store.root / "default" / broken / "classifier.process.alpha.npy").write_bytes(b"")

    def wait_for_both_workers(message):
        seen = server.log.read_text().count(message)
        return lambda: wait_until(
            lambda: classify(server) and server.log.read_text().count(message) == seen + 2
        )

    def versions():
        return {classify(server)["model"]["version"] for _ in range(10)}

    wait = wait_for_both_workers(f"Serving model default {new}")
    gpface("models", "promote", "default", new, "--store", store.root)
    wait()
    assert versions() == {new}
    assert [metric(server, "gpface_model_active", version=v) for v in (model.version, new)] == [
        0,
        1,
    ]

    wait = wait_for_both_workers("alpha.npy is damaged")
    (store.root / "default" / "active").write_text(broken)
    wait()
    assert versions() == {new}

    wait = wait_for_both_workers(f"Serving model default {model.version}")
    gpface("models", "promote", "default", model.version, "--store", store.root)
    wait()
    assert versions() == {model.version}


def test_logs_are_json_with_request_ids_and_nothing_that_was_sent(server):
    url, as_text = f"{server.url}/classify", base64.b64encode(WOMAN).decode()
    httpx.post(url, json={"image": as_text}, headers={"x-request-id": "find-me"})
    httpx.post(url, json={"wrong": as_text})
    tiff = encoded(FACE, "TIFF", compression="tiff_lzw")
    assert (
        httpx.post(url, content=tiff[:8] + bytes(999) + tiff[1007:], timeout=60).status_code == 422
    )
    httpx.post(f"{url}?model=private", files={"file": ("private.jpg", WOMAN[:999])})
    wait_until(lambda: '"status": 404' in server.log.read_text())
    text = server.log.read_text()
    (line,) = (
        line for line in map(json.loads, text.splitlines()) if line.get("request_id") == "find-me"
    )
    assert (line["route"], line["status"]) == ("/classify", 200)
    assert as_text[:12] not in text and "JFIF" not in text and "private" not in text


def test_sigterm_finishes_a_request_in_flight():
    with serving() as server, begin_upload(server, len(WOMAN), WOMAN[:100]) as connection:
        assert "http://127.0.0.1:" in server.log.read_text()
        classify(server)
        server.process.send_signal(signal.SIGTERM)

        def port_is_closed():
            with socket.socket() as probe:
                return probe.connect_ex(("127.0.0.1", server.port))

        wait_until(port_is_closed)
        connection.sendall(WOMAN[100:])
        assert b'"label":"female"' in connection.makefile("rb").read()
        server.process.wait(30)


def test_a_client_that_leaves_a_stuck_decoder_is_not_waited_for():
    picture = encoded(FACE.convert("L").resize((3400, 4250)))
    with serving() as server:
        classify(server, picture)
        (child,) = decoders_of(server.process.pid)
        child.suspend()
        with pytest.raises(httpx.ReadTimeout):
            httpx.post(f"{server.url}/classify", content=picture, timeout=httpx.Timeout(60, read=2))
        wait_until(lambda: '"status": 499' in server.log.read_text())
        assert classify(server, picture)["faces"]
        assert has_ended(child)


def test_workers_and_their_children_stop_when_the_parent_is_killed():
    with serving(workers=2) as server:
        classify(server, encoded(FACE, "BMP"))
        family = psutil.Process(server.process.pid).children(recursive=True)
        assert len(family) >= 3
        server.process.kill()
        wait_until(lambda: all(map(has_ended, family)))


def test_serving_refuses_to_start_without_the_detector_it_was_told_to_use(monkeypatch):
    monkeypatch.setenv("GPFACE_DETECTOR_PATH", "missing.onnx")
    ended = subprocess.run(
        [*COMMAND, "serve", "--detector", "yunet"], capture_output=True, text=True
    )
    assert ended.returncode == 1
    assert "missing.onnx" in ended.stderr and "Traceback" not in ended.stderr


def test_classifying_leaves_nothing_in_the_home_folder(tmp_path):
    """onnxruntime's telemetry, unless it is turned off, keeps a device id there."""
    subprocess.run(
        [*COMMAND, "classify", WOMAN_PATH],
        env={"HOME": str(tmp_path), "GPFACE_DETECTOR": "builtin"},
        check=True,
    )
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize(
    ("module", "heavy"),
    [
        ("gpface_service.app", "torch sklearn matplotlib"),
        ("gpface_cli.main", "numpy pydantic cv2 fastapi"),
    ],
)
def test_imports_stay_light(module, heavy):
    loaded = subprocess.check_output(
        [sys.executable, "-c", f"import {module}, sys; print(*sys.modules)"], text=True
    )
    assert not set(heavy.split()) & set(loaded.split())
