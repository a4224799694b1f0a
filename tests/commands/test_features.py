"""`--features auto`, with stand-ins for the networks, whose sight of a band is known."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from onnx import TensorProto, helper

from gpface.alignment import Window
from gpface.classifiers.second_opinion import SecondOpinion
from gpface.errors import GpfaceError
from gpface.network import Network
from gpface.recipes import BackboneRecipe
from gpface.stored import load_model, save_model
from gpface_training import choosing, held_out
from gpface_training.data import recipes
from gpface_training.data.extraction import Extraction
from gpface_training.data.photos import Photo
from tests.pictures import MAN, variation
from tests.running import gpface

FOREHEAD, CHIN = -0.45, 0.4


def looking_at(centre_y, name, model):
    """Its features are the mean brightness of each row of a small window."""
    nodes = [
        helper.make_node("Cast", ["pixels"], ["floats"], to=TensorProto.FLOAT),
        helper.make_node("ReduceMean", ["floats"], ["rows"], axes=[1, 2], keepdims=0),
    ]
    ends = (
        [helper.make_tensor_value_info("pixels", TensorProto.UINT8, [4, 4, 3])],
        [helper.make_tensor_value_info("rows", TensorProto.FLOAT, [4])],
    )
    versions = {"opset_imports": [helper.make_opsetid("", 13)], "ir_version": 8}
    graph = helper.make_model(helper.make_graph(nodes, "rows", *ends), **versions)
    window = Window(4, 4, span=0.1, centre_y=centre_y)
    return BackboneRecipe(name, model.recipe.locator, window, 0, Network(graph.SerializeToString()))


@pytest.fixture
def bands(tmp_path):
    for at in range(32):
        (folder := tmp_path / "bands" / ("plain", "banded")[at % 2]).mkdir(
            parents=True, exist_ok=True
        )
        (folder / f"{at}.jpg").write_bytes(variation(MAN, at, marked=at % 2))
    return tmp_path / "bands"


@pytest.fixture
def networks(store, model, monkeypatch):
    def install(encoder, backbone=None):
        monkeypatch.setattr(
            recipes, "bundled_recipe", lambda: looking_at(encoder, "encoder", model)
        )
        if backbone:
            process, large = model.classifier.process, looking_at(backbone, "backbone", model)
            both = SecondOpinion(model.classes, process, 0.9, large, np.eye(1), process)
            store.promote("accurate", save_model(store, "accurate", model.recipe, both, {}))

    return install


@pytest.mark.parametrize(
    ("encoder", "backbone", "chosen"),
    [(CHIN, FOREHEAD, "backbone"), (FOREHEAD, CHIN, "encoder"), (FOREHEAD, FOREHEAD, "encoder")],
)
def test_the_better_network_is_kept_and_a_tie_goes_to_the_quick_one(
    bands, networks, builtin, encoder, backbone, chosen
):
    networks(encoder, backbone)
    (bands / "plain" / "broken.jpg").write_bytes(MAN[:900])
    run = gpface("train", bands, "--name", "bands")
    assert f"Features: {chosen} (error in trials: encoder " in run.stdout
    assert "Files skipped: 1." in run.stdout and len(run.stderr.splitlines()) == 1
    (face,) = builtin.classify(load_model("bands"), variation(MAN, 999, marked=True)).faces
    assert face.label == "banded"


def test_a_large_set_is_tried_on_a_sample_and_trained_whole(bands, networks, monkeypatch):
    networks(CHIN, FOREHEAD)
    monkeypatch.setattr(choosing, "_TRIAL_PHOTOS", 20)
    gpface("train", bands, "--name", "bands")
    assert load_model("bands").classifier.process.support.shape == (32, 4)


def test_a_better_crop_is_named_but_neither_chosen_nor_cached(bands, networks, store, tmp_path):
    networks(CHIN)
    run = gpface("train", bands, "--name", "bands")
    assert "--features crop-a did clearly better, with an error of 0.0%" in run.stderr
    (version,) = store.versions("bands")
    assert store.manifest("bands", version)["recipe"]["name"] == "encoder"
    assert max(entry.stat().st_size for entry in tmp_path.glob("cache/features/*/*")) < 100


def test_the_backbone_is_used_on_request_once_fetched(bands, networks):
    with pytest.raises(GpfaceError, match="gpface models fetch accurate"):
        gpface("train", bands, "--name", "bands", "--features", "backbone")
    networks(FOREHEAD, FOREHEAD)
    gpface("train", bands, "--name", "bands", "--features", "backbone")
    assert load_model("bands").recipe.name == "backbone"
    with pytest.raises(GpfaceError, match="would lose its second opinion"):
        gpface("train", bands, "--name", "more", "--extend", "accurate")


def test_a_trial_that_is_clearly_behind_stops_after_one_fold(monkeypatch):
    labels, rng = np.arange(100) % 2, np.random.default_rng(0)
    photos = [Photo(Path(f"{at}.jpg"), "ab"[label], "") for at, label in enumerate(labels)]
    noise = Extraction(photos, rng.normal(size=(100, 3)), [], [])
    telling = replace(noise, features=noise.features + 9 * labels[:, None])
    good, bad = (held_out.held_out_processes(one, ("a", "b")) for one in (telling, noise))
    assert held_out.held_out_unless_behind(telling, bad).error == good.error == 0

    fits, fit = [], held_out.fit_processes
    monkeypatch.setattr(held_out, "fit_processes", lambda *given: fits.append(1) or fit(*given))
    assert held_out.held_out_unless_behind(noise, good) is None
    assert len(fits) == 1
