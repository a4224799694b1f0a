import errno
import json
import os
import re
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from gpface_store import ModelStore
from gpface_store.errors import ModelNameError, UnknownModelError, UnreadableModelError
from gpface_store.store import BUNDLED

from tests.pictures import WOMAN


@pytest.fixture
def store(tmp_path):
    return ModelStore(tmp_path)


def save(store, model, name="mine", classes=None, **training):
    return store.save(name, classes or model.classes, model.recipe, model.classifier, training)


def test_a_saved_model_answers_the_same(store, model, cascade):
    version = save(store, model, note="kept")
    with pytest.raises(UnknownModelError):
        store.load("mine")
    store.promote("mine", version)
    assert cascade.classify(store.load("mine"), WOMAN).faces == cascade.classify(model, WOMAN).faces
    assert store.manifest("mine").training == {"note": "kept"}
    assert store.names() == ["default", "mine"]


def test_the_bundled_model_is_small_and_holds_no_pixels(model):
    assert sum(path.stat().st_size for path in BUNDLED.rglob("*")) < 15e6
    assert model.recipe.name == "encoder"


def test_default_can_be_replaced_and_rolled_back(store, model):
    store.promote("default", version := save(store, model, "default"))
    assert store.load().version == version != model.version
    store.promote("default", model.version)
    assert store.load().version == model.version


@pytest.mark.parametrize("file", ["manifest.json", "alpha.npy", "encoder.onnx"])
@pytest.mark.parametrize(
    "damage",
    [
        lambda data: data[: len(data) // 2],
        lambda data: data.replace(b"1", b"0"),
        lambda _: b"",
        None,
    ],
    ids=["truncated", "altered", "empty", "missing"],
)
def test_damage_is_refused_by_file_name(store, model, file, damage):
    path = store.root / "mine" / (version := save(store, model)) / file
    path.write_bytes(damage(path.read_bytes())) if damage else path.unlink()
    with pytest.raises(UnreadableModelError, match=re.escape(str(path))):
        store.promote("mine", version)
    assert not (store.root / "mine" / "active").exists()


def test_a_newer_format_is_refused(store, model):
    path = store.root / "mine" / (version := save(store, model)) / "manifest.json"
    path.write_text(json.dumps({"format": 99, "anything": "else"}))
    with pytest.raises(UnreadableModelError, match=r"manifest\.json is in format 99.*Upgrade"):
        store.load("mine", version)


def test_a_damaged_pointer_is_not_taken_for_the_bundled_model(store):
    (store.root / "default").mkdir()
    (store.root / "default" / "active").write_bytes(b"\xff..")
    with pytest.raises(UnreadableModelError, match="active is damaged"):
        store.load()


@pytest.mark.parametrize("name", ["", "..", "../up", "a/b", ".hidden", "a\n", "a\0", "x" * 300])
def test_names_stay_inside_the_store(store, model, name):
    with pytest.raises(ModelNameError):
        save(store, model, name)
    with pytest.raises(UnknownModelError):
        store.load(name)


@pytest.mark.parametrize("failure", [OSError(errno.ENOSPC, "full"), KeyboardInterrupt()])
def test_a_full_disk_or_an_interruption_leaves_the_store_as_it_was(
    store, model, monkeypatch, failure
):
    store.promote("mine", first := save(store, model))
    second = save(store, model, run=2)
    before = sorted(store.root.rglob("*"))

    def fail(_):
        raise failure

    monkeypatch.setattr(os, "fsync", fail)
    for step in (lambda: save(store, model, run=3), lambda: store.promote("mine", second)):
        with pytest.raises(type(failure)):
            step()
    assert sorted(store.root.rglob("*")) == before
    assert store.load("mine").version == first


def test_runs_at_once_all_land_whole(store, model):
    def run(_):
        store.promote("mine", version := save(store, model))
        return version

    with ThreadPoolExecutor(4) as pool:
        versions = set(pool.map(run, range(8)))
    assert set(store.versions("mine")) == versions
    assert np.array_equal(store.load("mine").classifier.alpha, model.classifier.alpha)


@pytest.mark.parametrize("version", ["", " ", ".", "..", "active", "0" * 12])
def test_only_a_stored_version_can_be_promoted(store, model, version):
    store.promote("mine", first := save(store, model))
    with pytest.raises(UnknownModelError, match="has no version"):
        store.promote("mine", version)
    assert store.active_version("mine") == first
