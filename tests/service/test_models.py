"""A store that changes under a running service."""

import shutil

import pytest

from gpface.stored import save_model
from gpface_store import ModelStore
from tests.pictures import WOMAN
from tests.running import wait_until


@pytest.fixture
def version(tmp_path, model):
    """The folder of the active version of a model named `kiosk`."""
    store = ModelStore(tmp_path)
    version = save_model(store, "kiosk", model.recipe, model.classifier, {})
    store.promote("kiosk", version)
    return tmp_path / "kiosk" / version


def status(client):
    return client.post("/classify?model=kiosk", content=WOMAN).status_code


def damage(client):
    return {model["name"]: model["damaged"] for model in client.get("/models").json()["models"]}


def test_a_deleted_model_stops_answering(start, tmp_path, version):
    client = start(store=tmp_path)
    assert status(client) == 200
    shutil.rmtree(version.parent)
    wait_until(lambda: status(client) == 404)
    assert damage(client) == {"default": False}


@pytest.mark.parametrize("file", ["recipe.encoder.onnx", "manifest.json", "../active"])
def test_a_damaged_model_is_marked_until_it_is_mended(start, tmp_path, version, file):
    client, sound = start(store=tmp_path), (version / file).read_bytes()
    assert damage(client) == {"default": False, "kiosk": False}
    (version / file).write_bytes(b"junk")
    assert (damage(client), status(client)) == ({"default": False, "kiosk": True}, 503)
    (version / file).write_bytes(sound)
    assert (damage(client), status(client)) == ({"default": False, "kiosk": False}, 200)
