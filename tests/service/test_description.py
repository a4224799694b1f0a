"""/openapi.json and /docs, as other people's tools read them."""

import importlib
import io
import shutil
import subprocess
from base64 import b64encode

import pytest

from tests.browser import chromium_page
from tests.pictures import MAN, WOMAN
from tests.running import serving


@pytest.fixture(scope="module")
def server():
    with serving(api_key="secret") as server:
        yield server


@pytest.mark.skipif(
    not shutil.which("openapi-python-client"), reason="openapi-python-client is not on PATH"
)
def test_a_generated_client_is_clean_and_typed(server, tmp_path, monkeypatch):
    (config := tmp_path / "config.json").write_text('{"post_hooks": []}')
    command = ["openapi-python-client", "generate", "--url", f"{server.url}/openapi.json"]
    command += ["--meta", "none", "--config", config, "--output-path", tmp_path / "generated"]
    subprocess.run([*command, "--fail-on-warning"], check=True)
    monkeypatch.syspath_prepend(tmp_path)
    package, models, types, classify, batch = (
        importlib.import_module(f"generated{name}")
        for name in (
            "",
            ".models",
            ".types",
            ".api.default.classify",
            ".api.default.classify_batch",
        )
    )
    client, stranger = (package.AuthenticatedClient(server.url, key) for key in ("secret", "wrong"))

    def file(data):
        return types.File(io.BytesIO(data), "photo")

    as_json = models.JsonUpload(b64encode(WOMAN).decode())
    for body in (file(WOMAN), models.ClassifyFilesBody(file(WOMAN)), as_json):
        assert classify.sync(client=client, body=body).faces[0].label == "female"
    problems = [
        classify.sync(client=client, body=file(b"text")),
        classify.sync(client=client, body=file(WOMAN), max_faces=0),
        classify.sync(client=client, body=file(WOMAN), model="nope"),
        classify.sync(client=stranger, body=file(WOMAN)),
    ]
    assert [problem.status for problem in problems] == [415, 422, 404, 401]
    both = models.ClassifyBatchBody([file(MAN), file(b"text")])
    good, bad = batch.sync(client=client, body=both).results
    assert (good.faces[0].label, bad.error.code) == ("male", "unsupported_picture")
    assert {"FrameResult", "FrameFailure"} <= set(models.__all__)


def test_the_reference_works_offline_and_behind_a_prefix(server):
    prefix, asked = f"{server.url}/behind/proxy", []

    def proxy(route):
        asked.append(route.request.url)
        route.continue_(url=route.request.url.replace(prefix, server.url))

    with chromium_page() as page:
        page.set_default_timeout(120_000)
        page.route("**/*", proxy)
        page.goto(f"{prefix}/docs")
        page.get_by_text("/healthz").click()
        page.get_by_role("button", name="Try it out").click()
        with page.expect_response("**/healthz") as answer:
            page.get_by_role("button", name="Execute").click()
        assert answer.value.ok
    assert asked[-1] == f"{prefix}/healthz"
    assert all(url.startswith(prefix) for url in asked)
