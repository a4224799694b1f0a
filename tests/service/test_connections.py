"""What only a real socket shows: upgrade offers, silent clients and large frames."""

import json
import shutil
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress

import httpx
import psutil
import pytest
from websockets.sync.client import connect

from tests.pictures import WOMAN, WOMAN_PATH
from tests.running import H2C_OFFER, serving, wait_until

JAVA = """
import java.net.URI;
import java.net.http.*;
import java.nio.file.Path;

class Classify {
    public static void main(String[] arguments) throws Exception {
        var picture = HttpRequest.BodyPublishers.ofFile(Path.of(arguments[1]));
        var request = HttpRequest.newBuilder(URI.create(arguments[0])).POST(picture).build();
        var client = HttpClient.newHttpClient();
        System.out.print(client.send(request, HttpResponse.BodyHandlers.ofString()).body());
    }
}
"""
HEALTH = b"GET /healthz HTTP/1.1\r\nHost: x\r\n\r\n"


@pytest.fixture(scope="module")
def server():
    with serving() as server:
        yield server


@pytest.fixture(scope="module")
def impatient():
    with serving(idle_seconds=2) as server:
        yield server


def stream_to(server):
    return connect(f"ws://127.0.0.1:{server.port}/classify/stream", open_timeout=60)


def test_a_body_that_offers_http2_is_read(server):
    with httpx.Client(base_url=server.url, headers=H2C_OFFER, timeout=60) as client:
        for body in (WOMAN, iter([WOMAN]), WOMAN.ljust(2**20, b"\0")):
            assert client.post("/classify", content=body).json()["faces"][0]["label"] == "female"
    assert "upgrade" not in server.log.read_text().lower()


@pytest.mark.skipif(not shutil.which("javac"), reason="no JDK is on PATH")
def test_javas_own_client_is_answered(server, tmp_path):
    (source := tmp_path / "Classify.java").write_text(JAVA)
    answer = subprocess.check_output(["java", source, f"{server.url}/classify", WOMAN_PATH])
    assert json.loads(answer)["faces"][0]["label"] == "female"


def test_a_connection_without_a_whole_head_is_closed_but_an_idle_stream_is_not(impatient):
    with ExitStack() as stack:
        stream = stack.enter_context(stream_to(impatient))
        silent, halfway, second = (
            stack.enter_context(socket.create_connection(("127.0.0.1", impatient.port), 30))
            for _ in range(3)
        )
        halfway.sendall(HEALTH[:20])
        second.sendall(HEALTH)
        answer = b""
        while not answer.endswith(b"}"):
            answer += second.recv(1000)
        second.sendall(HEALTH[:20])
        assert [connection.recv(1) for connection in (silent, halfway, second)] == [b""] * 3
        stream.send(WOMAN)
        assert json.loads(stream.recv(60))["faces"]


def test_streams_that_stall_in_large_frames_give_up_their_turns(impatient):
    with stream_to(impatient) as one, stream_to(impatient) as two, stream_to(impatient) as third:
        for stalled in (one, two):
            stalled.socket.sendall(b"\x82\xff" + (2**24).to_bytes(8) + bytes(2**23))
        third.send(WOMAN.ljust(2**21, b"\0"))
        assert json.loads(third.recv(60))["faces"]
        for stalled in (one, two):
            stalled.socket.close()


@pytest.mark.skipif(sys.platform != "linux", reason="other systems keep freed memory resident")
def test_idle_streams_do_not_keep_their_last_frames(server):
    frame, count = WOMAN.ljust(16 * 2**20, b"\0"), 12
    worker = psutil.Process(server.process.pid)
    before = worker.memory_info().rss
    with ExitStack() as stack, ThreadPoolExecutor(4) as pool:
        streams = [stack.enter_context(stream_to(server)) for _ in range(count)]
        answers = pool.map(lambda stream: stream.send(frame) or stream.recv(60), streams)
        assert all(json.loads(answer)["faces"] for answer in answers)
        wait_until(lambda: worker.memory_info().rss - before < count * len(frame) / 2, seconds=10)


def answers_to(server, *pieces):
    """All that comes back until the server closes the connection."""
    answer = b""
    with socket.create_connection(("127.0.0.1", server.port), 30) as connection, suppress(OSError):
        for piece in pieces:
            connection.sendall(piece)
        while more := connection.recv(2**16):
            answer += more
    return answer


def test_an_offer_of_http2_keeps_the_query_the_headers_and_the_next_request(server):
    head = (
        b"POST /classify?min_probability=1 HTTP/1.1\r\nHost: x\r\nX-Request-ID: offered\r\n"
        b"Connection: Upgrade\r\nUpgrade: h2c\r\nContent-Length: %d\r\n\r\n" % len(WOMAN)
    )
    last = HEALTH.replace(b"Host", b"Connection: close\r\nHost")
    answer = answers_to(server, head[:-9], head[-9:] + WOMAN + last)
    assert answer.count(b"HTTP/1.1 200") == 2
    assert b"x-request-id: offered" in answer
    assert b'"uncertain":true' in answer


@pytest.mark.parametrize(
    "start",
    [
        b"GET /",
        b"GET /healthz HTTP/1.1\r\nHost: ",
        b"POST /classify HTTP/1.1\r\nHost: x\r\nTransfer-Encoding: chunked\r\n\r\n0\r\nTrailer: ",
    ],
)
def test_a_head_without_an_end_is_cut_off(server, start):
    with socket.create_connection(("127.0.0.1", server.port), 30) as connection:
        connection.sendall(start)
        with pytest.raises(ConnectionError):
            connection.sendall(b"a" * 2**26)


def test_a_few_requests_may_be_sent_ahead_but_not_thousands(server):
    last = HEALTH.replace(b"Host", b"Connection: close\r\nHost")
    assert answers_to(server, HEALTH * 9 + last).count(b"200 OK") == 10
    assert answers_to(server, HEALTH * 2000 + last).count(b"200 OK") < 100


def test_a_request_for_a_tunnel_is_refused(server):
    request = b"CONNECT 127.0.0.1:%d HTTP/1.1\r\nHost: x\r\n\r\n" % server.port
    assert answers_to(server, request).startswith(b"HTTP/1.1 400")
