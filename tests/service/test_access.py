import base64

import pytest
from starlette.testclient import WebSocketDenialResponse

from tests.pictures import WOMAN

KEY = "open sesame?>"
BEARER = {"authorization": f"Bearer {KEY}"}


def stream_status(client, query="", **options):
    try:
        with client.websocket_connect(f"/classify/stream{query}", **options):
            return 101
    except WebSocketDenialResponse as denial:
        return denial.status_code


def test_a_key_may_end_in_a_letter_whose_last_byte_looks_like_a_space(start):
    key = "ключ-\u0445"
    header = {"authorization": f"Bearer {key}".encode()}
    assert start(api_key=key).get("/models", headers=header).is_success


def test_a_key_guards_everything_that_classifies_or_lists(start):
    client = start(api_key=KEY)
    guarded = [
        ("POST", "/classify"),
        ("POST", "/classify/batch"),
        ("POST", "/identify"),
        ("GET", "/models"),
    ]
    for method, path in guarded:
        for headers in ({}, {"authorization": "Bearer wrong"}, {"authorization": KEY}):
            response = client.request(method, f"{path}?model=nope&max_faces=0", headers=headers)
            assert (response.status_code, response.headers["www-authenticate"]) == (401, "Bearer")
    assert client.post("/classify", content=WOMAN, headers=BEARER).is_success
    assert all(client.get(path).is_success for path in ("/", "/healthz", "/readyz", "/metrics"))

    as_protocol = "bearer." + base64.urlsafe_b64encode(KEY.encode()).decode().rstrip("=")
    assert stream_status(client) == stream_status(client, subprotocols=["bearer.d3Jvbmc"]) == 401
    assert stream_status(client, headers=dict(BEARER)) == 101
    assert stream_status(client, subprotocols=["gpface", as_protocol]) == 101


@pytest.mark.parametrize(
    ("origins", "allowed"), [("", False), ("https://a.example, https://b.example/", True)]
)
def test_other_origins_need_the_setting(start, origins, allowed):
    client, origin = start(cors_origins=origins), {"origin": "https://b.example"}
    assert (
        "access-control-allow-origin" in client.get("/models", headers=origin).headers
    ) == allowed
    assert stream_status(client, headers=origin) == (101 if allowed else 403)
    assert stream_status(client, headers={"origin": "https://c.example"}) == 403
    assert stream_status(client, headers={"origin": "http://testserver"}) == 101


def test_a_stream_with_bad_parameters_is_refused(client):
    assert stream_status(client, "?model=nope") == 404
    assert stream_status(client, "?max_faces=0") == 422


def test_a_request_id_is_echoed_only_if_it_is_plain(client):
    def answered(given):
        return client.get("/healthz", headers={"x-request-id": given}).headers["x-request-id"]

    assert answered("trace-1") == "trace-1"
    assert answered('"<b>').isalnum()


def test_streams_beyond_the_limit_are_refused(start):
    client = start(max_streams=1)
    with client.websocket_connect("/classify/stream"):
        assert stream_status(client) == 503
