import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from fastapi.testclient import TestClient
from PIL import Image

from gpface import load_model
from gpface.accurate.blueprint import Blueprint
from gpface.recipes import BackboneRecipe
from gpface_service.app import create_app
from gpface_service.settings import ServiceSettings
from gpface_store.errors import UnknownModelError
from tests.accurate.made_up import doubtful_face
from tests.pictures import WOMAN, encoded, opened


@pytest.fixture(scope="module")
def doubtful(builtin, model):
    return doubtful_face(builtin, model)


def test_the_blueprint_belongs_to_the_bundled_model(model):
    assert Blueprint.read().base == model.version


@pytest.mark.parametrize(("female", "label"), [(True, "female"), (False, "male")])
def test_only_a_doubtful_face_gets_the_backbones_answer(
    fetched, builtin, model, doubtful, female, label
):
    both = Image.new("RGB", (640, 400))
    both.paste(opened(WOMAN)), both.paste(doubtful, (320, 0))
    accurate = load_model("accurate", store=fetched(female).root)
    (sure, unsure), (kept, asked) = (
        sorted(builtin.classify(one, both).faces, key=lambda face: face.box.x)
        for one in (model, accurate)
    )
    assert kept == sure and not kept.second_opinion and not unsure.second_opinion
    assert (asked.second_opinion, asked.label, asked.age) == (True, label, unsure.age)
    assert asked.probability > unsure.probability
    further = builtin.classify(model, doubtful, also=[accurate]).faces[0].also["accurate"]
    assert further.label == label


def test_the_operator_chooses_the_model_for_requests_that_name_none(fetched, doubtful):
    with TestClient(create_app(ServiceSettings(store=fetched().root, model="accurate"))) as client:
        for query, name in (("", "accurate"), ("?model=default", "default")):
            answer = client.post(f"/classify{query}", content=encoded(doubtful)).json()
            assert answer["model"]["name"] == name
            assert answer["faces"][0]["second_opinion"] == (name == "accurate")
        with client.websocket_connect("/classify/stream") as stream:
            stream.send_bytes(encoded(doubtful))
            assert stream.receive_json()["faces"][0]["second_opinion"]
        assert client.get("/models").json()["default"] == "accurate"


def test_a_service_does_not_start_without_its_model():
    with pytest.raises(UnknownModelError, match="gpface models fetch accurate"):
        create_app(ServiceSettings(model="accurate"))


def test_slow_second_opinions_hold_up_no_other_request(fetched, doubtful, monkeypatch):
    features, begun, released = BackboneRecipe.features, threading.Event(), threading.Event()

    def held(*arguments):
        found = features(*arguments)
        begun.set()
        assert released.wait(60)
        return found

    monkeypatch.setattr(BackboneRecipe, "features", held)
    app = create_app(ServiceSettings(store=fetched().root, model="accurate", threads=1))
    with TestClient(app) as client, ThreadPoolExecutor(4) as pool:
        slow = [pool.submit(client.post, "/classify", content=encoded(doubtful)) for _ in range(4)]
        try:
            assert begun.wait(60)
            large = opened(WOMAN).resize((3200, 4000))
            for quick in (WOMAN, encoded(opened(WOMAN), "WEBP"), encoded(large.convert("L"))):
                assert client.post("/classify", content=quick).json()["faces"]
            assert not any(future.done() for future in slow)
        finally:
            released.set()
        assert all(future.result().json()["faces"][0]["second_opinion"] for future in slow)
