import shutil

import numpy as np
import pytest
from fastapi.testclient import TestClient

from benchmarks import own_photos, strangers
from gpface_service.app import create_app
from gpface_service.settings import ServiceSettings
from gpface_store import ModelStore
from gpface_training.data.extraction import extract
from gpface_training.data.photos import read_photos
from gpface_training.data.recipes import bundled_recipe
from gpface_training.galleries import STRANGERS_ACCEPTED
from tests.pictures import WOMAN
from tests.running import gpface


def test_enrolled_people_are_named_and_strangers_are_unknown(data_set, tmp_path):
    orl = data_set("orl")
    for person in range(1, 13):
        shutil.copytree(
            orl / f"s{person}",
            tmp_path / "people" / f"S{person}",
            ignore=shutil.ignore_patterns("10.pgm"),
        )
    gpface("enrol", tmp_path / "people", "--store", tmp_path / "store")
    with TestClient(create_app(ServiceSettings(store=tmp_path / "store"))) as client:
        labels = [
            client.post("/identify", content=(orl / f"s{person}" / "10.pgm").read_bytes()).json()[
                "faces"
            ][0]["label"]
            for person in range(1, 41)
        ]
        assert (
            client.post("/classify?model=people", content=WOMAN).json()["code"]
            == "wrong_model_kind"
        )
    assert sum(label == f"S{person}" for person, label in enumerate(labels[:12], 1)) >= 7
    assert labels[12:].count("unknown") == 28


def test_galleries_of_any_size_keep_strangers_out_and_name_their_people(data_set, builtin):
    found = extract(read_photos(data_set("orl")), builtin, bundled_recipe("edges"))
    for people, photos, least_named in [(4, 3, 0.45), (20, 7, 0.85)]:
        outcomes = [strangers.outcome(found, people, photos, seed) for seed in range(4)]
        named, misnamed, accepted = np.mean(outcomes, 0)
        assert named > least_named and misnamed < 0.01 and accepted < STRANGERS_ACCEPTED


def test_smiles_and_age_bands_are_learned_from_few_photos(data_set, model):
    for photos, size, floor in [
        (read_photos(data_set("london"), "expression"), 120, 0.84),
        (own_photos.age_bands(data_set("ages")), 300, 0.85),
    ]:
        right = own_photos.row(photos, size, 2, [model.recipe])[-1].partition("%")[0]
        assert float(right) / 100 > floor


def test_an_appearance_model_from_asf_files(data_set, tmp_path):
    printed = gpface(
        "appearance", data_set("imm"), "--store", tmp_path, "--modes", tmp_path / "modes.png"
    ).stdout
    assert "120 faces, 73 landmarks" in printed


def test_the_build_command_at_a_tiny_size(data_set, yunet_path, builtin, tmp_path, monkeypatch):
    pytest.importorskip("torch")
    monkeypatch.setenv("GPFACE_DETECTOR_PATH", str(yunet_path))
    data_set("portraits"), data_set("scenes")
    gpface(
        "build",
        data_set("fairface32").parent,
        "--work",
        tmp_path,
        "--tiny",
        "--store",
        tmp_path / "store",
    )
    rebuilt = ModelStore(tmp_path / "store").load("rebuilt")
    (face,) = builtin.classify(rebuilt, (tmp_path / "average-woman.jpg").read_bytes()).faces
    assert face.eyes.left == pytest.approx((124, 169), abs=15)
    assert 0.5 <= face.probability < 1
