import hashlib
from dataclasses import replace

import huggingface_hub
import pytest

from gpface import load_model
from gpface.accurate import fetch, source
from gpface.errors import BackboneUnavailableError
from gpface.stored import save_model
from gpface_store import ModelStore
from gpface_store.errors import ModelNameError
from tests.running import gpface


def test_fetching_again_keeps_a_whole_version_and_replaces_a_damaged_one(fetched):
    (first,) = (store := fetched()).versions("accurate")
    assert first in gpface("models", "fetch", "accurate", "--store", store.root).stdout
    assert store.versions("accurate") == [first]
    (store.folder("accurate") / "classifier.backbone.network.onnx").write_bytes(b"cut short")
    assert fetch.fetch_accurate(store) != first
    assert load_model("accurate", store=store.root).classes == ("male", "female")


def test_a_model_of_the_users_own_is_not_replaced(tmp_path, model):
    store = ModelStore(tmp_path)
    store.promote(
        "accurate", own := save_model(store, "accurate", model.recipe, model.classifier, {})
    )
    with pytest.raises(ModelNameError, match="of your own"):
        fetch.fetch_accurate(store)
    assert store.active_version("accurate") == own


@pytest.mark.parametrize(("content", "words"), [(None, "no file"), (b"other", "another model")])
def test_a_folder_without_the_weights_is_refused_and_nothing_is_stored(tmp_path, content, words):
    if content:
        (tmp_path / source.WEIGHTS.name).write_bytes(content)
    with pytest.raises(BackboneUnavailableError, match=words):
        gpface("models", "fetch", "accurate", "--from", tmp_path, "--store", tmp_path / "store")
    assert ModelStore(tmp_path / "store").names() == ["default"]


def test_the_hub_is_asked_for_one_revision_and_a_bad_copy_is_fetched_again(tmp_path, monkeypatch):
    (good := tmp_path / "good").write_bytes(b"whole"), (bad := tmp_path / "bad").write_bytes(b"who")

    def download(repository, name, *, revision, force_download):
        assert (repository, len(revision)) == ("google/siglip-base-patch16-224", 40)
        return good if force_download else bad

    monkeypatch.setattr(huggingface_hub, "hf_hub_download", download)
    with pytest.raises(BackboneUnavailableError, match="wrong hash"):
        source._from_hub()
    whole = replace(source.WEIGHTS, sha256=hashlib.sha256(b"whole").hexdigest())
    monkeypatch.setattr(source, "WEIGHTS", whole)
    assert source._from_hub() == good


def test_a_hub_out_of_reach_gets_advice(monkeypatch):
    def download(*_, **__):
        raise ConnectionError

    monkeypatch.setattr(huggingface_hub, "hf_hub_download", download)
    with pytest.raises(BackboneUnavailableError, match="--from"):
        source.load_backbone()
