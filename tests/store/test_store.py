import errno
import json
import os
import re
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from gpface.stored import load_model, save_model
from gpface_store import ModelStore
from gpface_store.errors import (
    ModelInUseError,
    ModelNameError,
    UnknownModelError,
    UnreadableModelError,
)
from gpface_store.store import BUNDLED
from tests.pictures import WOMAN
from tests.running import gpface


@pytest.fixture
def store(tmp_path):
    return ModelStore(tmp_path)


def save(store, model, name="mine", **training):
    return save_model(store, name, model.recipe, model.classifier, training)


def test_a_saved_model_answers_the_same(store, model, builtin):
    version = save(store, model, note="kept")
    with pytest.raises(UnknownModelError):
        store.load("mine")
    store.promote("mine", version)
    assert builtin.classify(store.load("mine"), WOMAN).faces == builtin.classify(model, WOMAN).faces
    assert store.manifest("mine")["training"] == {"note": "kept"}
    assert store.names() == ["default", "mine"]


def test_the_bundled_model_is_small_and_holds_no_pixels(model):
    assert sum(path.stat().st_size for path in BUNDLED.rglob("*")) < 15e6
    assert model.recipe.name == "encoder"


def test_default_can_be_replaced_and_rolled_back(store, model):
    store.promote("default", version := save(store, model, "default"))
    assert store.load().version == version != model.version
    store.promote("default", model.version)
    assert store.load().version == model.version


@pytest.mark.parametrize(
    "file", ["manifest.json", "classifier.process.alpha.npy", "recipe.encoder.onnx"]
)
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
    assert np.array_equal(
        load_model("mine", store=store.root).classifier.process.alpha,
        model.classifier.process.alpha,
    )


@pytest.mark.parametrize("version", ["", " ", ".", "..", "active", "0" * 12])
def test_only_a_stored_version_can_be_promoted(store, model, version):
    store.promote("mine", first := save(store, model))
    with pytest.raises(UnknownModelError, match="has no version"):
        store.promote("mine", version)
    assert store.active_version("mine") == first


@pytest.mark.parametrize(
    "fields",
    [{}, {"classifier": None, "recipe": {"kind": "encoder"}}, {"recipe": {"kind": "future"}}],
)
def test_files_that_are_no_model_are_refused(store, fields):
    with pytest.raises(UnreadableModelError, match=r"holds no model|'future'.*Upgrade"):
        gpface("models", "promote", "mine", store.save("mine", fields, {}), "--store", store.root)
    assert not (store.root / "mine" / "active").exists()


def test_removing_takes_a_version_or_a_model_and_nothing_else(store, model):
    old, active, other = (save(store, model, run=run) for run in range(3))
    store.promote("mine", active)
    (notes := store.root / "mine" / "notes.txt").write_text("the user's own")
    with pytest.raises(ModelInUseError, match="Promote another"):
        store.remove("mine", active)
    assert old in gpface("models", "remove", "mine", old, "--store", store.root).stdout
    assert (store.versions("mine"), store.active_version("mine")) == (
        sorted([active, other]),
        active,
    )
    gpface("models", "remove", "mine", "--store", store.root)
    assert (store.names(), list(notes.parent.iterdir())) == (["default"], [notes])
    for arguments in (["mine"], ["../mine"], ["default", ""]):
        with pytest.raises(UnknownModelError):
            store.remove(*arguments)


def test_removing_a_default_of_ones_own_brings_the_bundled_one_back(store, model):
    store.promote("default", save(store, model, "default"))
    with pytest.raises(ModelInUseError, match="bundled"):
        store.remove("default", model.version)
    store.remove("default")
    assert store.load().version == model.version
    with pytest.raises(ModelInUseError, match="bundled"):
        store.remove("default")
