import asyncio
import subprocess
import sys

import httpx
import pytest

from gpface import client as client_module
from gpface.client import AsyncClient, Client, ServiceError
from gpface.results import Failure
from tests.pictures import MAN, ROOT, WOMAN, WOMAN_PATH
from tests.running import serving


@pytest.fixture(scope="module")
def server():
    with serving(api_key="secret") as server:
        yield server


@pytest.fixture(params=[Client, AsyncClient])
def call(request):
    """Calls one method of a new client of either kind."""

    def call(url, method, *arguments, query=None, **options):
        if request.param is Client:
            with Client(url, **options) as client:
                return getattr(client, method)(*arguments, **query or {})

        async def run():
            async with AsyncClient(url, **options) as client:
                return await getattr(client, method)(*arguments, **query or {})

        return asyncio.run(run())

    return call


def test_answers_are_typed(server, call):
    key, query = {"api_key": "secret"}, {"min_probability": 1, "max_faces": None, "model": None}
    (face,) = call(server.url, "classify", WOMAN_PATH, query=query, **key).faces
    assert (face.label, face.uncertain) == ("female", True)
    good, bad = call(server.url, "classify_batch", [MAN, b"text"], **key)
    assert good.faces[0].label == "male"
    assert isinstance(bad, Failure) and bad.error.status == 415
    assert [model.name for model in call(server.url, "models", **key)] == ["default"]
    with pytest.raises(ServiceError, match="401 unauthorized"):
        call(server.url, "classify", WOMAN)


@pytest.mark.parametrize(
    ("statuses", "succeeds"), [([503, 503, 200], True), ([503] * 3, False), ([502], False)]
)
def test_only_503_is_retried_and_only_so_often(call, monkeypatch, statuses, succeeds):
    answers = [
        httpx.Response(s, headers={"retry-after": "0"}, json={"models": [], "default": "default"})
        for s in statuses
    ]

    async def answer_later(*_):
        return answers.pop(0)

    monkeypatch.setattr(httpx.HTTPTransport, "handle_request", lambda *_: answers.pop(0))
    monkeypatch.setattr(httpx.AsyncHTTPTransport, "handle_async_request", answer_later)
    if succeeds:
        assert call(client_module.DEFAULT_URL, "models", retries=2) == []
    else:
        with pytest.raises(ServiceError, match=str(statuses[-1])):
            call(client_module.DEFAULT_URL, "models", retries=2)
    assert answers == []


@pytest.mark.parametrize(
    "example", [[sys.executable, "client.py"], [sys.executable, "stream.py"], ["sh", "curl.sh"]]
)
def test_the_examples_work(server, monkeypatch, example):
    monkeypatch.setenv("GPFACE_URL", server.url)
    monkeypatch.setenv("GPFACE_API_KEY", "secret")
    printed = subprocess.check_output([example[0], ROOT / "examples" / example[1]], text=True)
    assert "female" in printed and "error" not in printed
