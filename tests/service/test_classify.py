import base64
import tempfile

import numpy as np
import pytest
from PIL import Image
from scipy.stats import norm

from tests.pictures import BLANK, MAN, WOMAN, WOMAN_PATH, couple, encoded, png_claiming
from tests.uploads import with_scans

BASE64 = base64.b64encode(WOMAN).decode()


def assert_problem(response, status, code):
    assert (response.status_code, response.json()["code"]) == (status, code)
    assert response.headers["content-type"] == "application/problem+json"
    assert response.json().keys() == {"type", "title", "status", "detail", "code"}


def test_the_answer_follows_the_contract(client, model):
    answer = client.post("/classify", content=WOMAN).json()
    (face,) = answer.pop("faces")
    assert answer == {
        "model": {"name": "default", "version": model.version},
        "detector": "builtin",
        "image": {"width": 320, "height": 400},
    }
    assert (face.pop("also"), face.pop("second_opinion")) == ({}, False)
    assert face.pop("age").keys() == {"years", "low", "high"}
    assert face.pop("pose").keys() == {"yaw", "pitch", "roll"}
    probabilities = {"male": 1 - face["probability"], "female": face["probability"]}
    assert face.pop("probabilities") == pytest.approx(probabilities)
    assert face.keys() == {"box", "eyes", "label", "probability", "uncertain", "score", "variance"}
    assert (face["label"], face["uncertain"]) == ("female", False)
    epsilon = model.classifier.process.epsilon
    wanted = epsilon + (1 - 2 * epsilon) * norm.cdf(face["score"] / face["variance"] ** 0.5)
    assert face["probability"] == pytest.approx(wanted)


@pytest.mark.parametrize(
    "request_",
    [
        {"files": {"file": ("写真 é.txt", WOMAN, "text/plain")}},
        {"files": {"file": WOMAN}, "data": {"note": "ignored"}},
        {"content": WOMAN, "headers": {"content-type": "application/x-www-form-urlencoded"}},
        {"content": WOMAN, "headers": {"content-type": "application/json"}},
        {"content": iter([WOMAN[:99], WOMAN[99:]])},
        {"json": {"image": BASE64}},
        {"json": {"image": f"data:image/png;base64,{BASE64}"}},
        {"json": {"image": base64.encodebytes(WOMAN).decode().replace("\n", "\r\n")}},
        {"json": {"image": base64.urlsafe_b64encode(WOMAN).decode().rstrip("=")}},
        {"content": f'{{"image": "{BASE64}"}}', "headers": {"content-type": "text/plain"}},
    ],
)
def test_every_way_of_sending_gives_the_python_answer(client, builtin, model, request_):
    wanted = builtin.classify(model, WOMAN).model_dump(mode="json")
    assert client.post("/classify", **request_).json() == wanted


def test_no_face_is_an_empty_list(client):
    assert client.post("/classify", content=BLANK).json()["faces"] == []


def test_query_parameters(client):
    (face,) = client.post("/classify?max_faces=1&min_probability=1", content=couple()).json()[
        "faces"
    ]
    assert (face["label"], face["uncertain"]) == ("female", True)


@pytest.mark.parametrize(
    ("query", "request_", "status", "code"),
    [
        ("", {}, 400, "malformed_request"),
        ("", {"json": {"picture": BASE64}}, 400, "malformed_request"),
        ("", {"json": [1]}, 400, "malformed_request"),
        ("", {"json": {"image": str(WOMAN_PATH)}}, 400, "malformed_request"),
        ("", {"json": {"image": "http://127.0.0.1/a.jpg"}}, 400, "malformed_request"),
        ("", {"files": {"photo": WOMAN}}, 400, "malformed_request"),
        ("", {"files": [("file", WOMAN), ("file", MAN)]}, 400, "malformed_request"),
        (
            "",
            {"content": b"x", "headers": {"content-type": "multipart/form-data"}},
            400,
            "malformed_request",
        ),
        (
            "",
            {"content": b"x", "headers": {"content-type": "multipart/form-data; boundary=b"}},
            400,
            "malformed_request",
        ),
        ("", {"content": b"just some text"}, 415, "unsupported_picture"),
        ("", {"content": WOMAN[:3000]}, 422, "damaged_picture"),
        ("", {"content": png_claiming(20_000, 20_000)}, 413, "too_many_pixels"),
        ("", {"content": with_scans(200)}, 413, "too_costly"),
        ("", {"json": {"image": BASE64, "more": [0] * 10_000}}, 400, "malformed_request"),
        ("?model=nope", {"content": WOMAN}, 404, "unknown_model"),
        ("?model=../default", {"content": WOMAN}, 404, "unknown_model"),
        ("?max_faces=0", {"content": WOMAN}, 422, "invalid_parameter"),
        ("?max_faces=257", {"content": WOMAN}, 413, "too_many_faces"),
        ("?min_probability=nan", {"content": WOMAN}, 422, "invalid_parameter"),
        ("/nowhere", {}, 404, "not_found"),
    ],
)
def test_errors_are_problems(client, query, request_, status, code):
    assert_problem(client.post(f"/classify{query}", **request_), status, code)


def test_the_size_limit_is_on_the_picture_in_every_form(start):
    client = start(max_bytes=len(WOMAN))
    for data in (WOMAN, WOMAN + b"\0", WOMAN * 30):
        forms = {"content": data}, {"content": iter([data])}, {"files": {"file": data}}
        for form in (*forms, {"json": {"image": base64.encodebytes(data).decode()}}):
            response = client.post("/classify", **form)
            assert response.json().get("code") == (None if data == WOMAN else "body_too_large")


def test_a_large_upload_never_touches_the_disk(client, monkeypatch):
    monkeypatch.setattr(tempfile, "TemporaryFile", lambda *_, **__: pytest.fail("spooled"))
    large = encoded(Image.fromarray(np.zeros((1000, 1000, 3), np.uint8)), "BMP")
    assert client.post("/classify", files={"file": large}).status_code == 200


def test_a_batch_has_a_result_or_an_error_for_each_picture_in_order(start):
    client = start(max_bytes=100_000, max_batch_files=6)
    files = [("files", data) for data in (MAN, b"text", WOMAN, b"", WOMAN * 20, BLANK)]
    results = client.post("/classify/batch", files=files).json()["results"]
    assert [
        r["error"]["code"] if "error" in r else [f["label"] for f in r["faces"]] for r in results
    ] == [["male"], "unsupported_picture", ["female"], "malformed_request", "body_too_large", []]
    assert_problem(client.post("/classify/batch", files=files * 2), 413, "too_many_files")
    assert_problem(client.post("/classify/batch", content=WOMAN), 400, "malformed_request")


@pytest.mark.parametrize(
    ("ending", "status"),
    [
        (b"\r\n--b--\r\n", 200),
        (b"\r\n--b--", 200),
        (b"\r\n--b\r\n", 400),
        (b"\r\n", 400),
        (b"", 400),
    ],
)
def test_a_batch_needs_its_closing_boundary(client, ending, status):
    part = b'--b\r\nContent-Disposition: form-data; name="files"; filename="a"\r\n\r\n' + WOMAN
    headers = {"content-type": "multipart/form-data; boundary=b"}
    response = client.post(
        "/classify/batch", content=part + b"\r\n" + part + ending, headers=headers
    )
    assert response.status_code == status


def test_identify_is_inactive_until_people_are_enrolled(client):
    assert_problem(client.post("/identify", content=WOMAN), 404, "unknown_model")
    assert_problem(client.post("/identify?model=default", content=WOMAN), 422, "wrong_model_kind")


def test_probes_models_and_description(client, model):
    assert client.get("/healthz").json() == {"status": "ok"}
    assert client.get("/readyz").json() == {"status": "ok", "detector": "builtin"}
    (listed,) = client.get("/models").json()["models"]
    assert (listed["name"], listed["version"]) == ("default", model.version)
    description = client.get("/openapi.json").json()
    assert "how they identify" in description["info"]["summary"]
    assert len(description["paths"]["/classify"]["post"]["requestBody"]["content"]) == 3
