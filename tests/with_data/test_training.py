import shutil

import pytest
from fastapi.testclient import TestClient

from gpface_service.app import create_app
from gpface_service.settings import ServiceSettings
from gpface_store import ModelStore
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
    assert sum(label == f"S{person}" for person, label in enumerate(labels[:12], 1)) >= 6
    assert labels[12:].count("unknown") >= 25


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
