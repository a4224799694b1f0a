"""`also`, `probabilities`, and a classifier that the service has never heard of."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pytest

import gpface
from gpface import stored
from gpface.classifiers import Prediction
from gpface.stored import save_model
from gpface_store import ModelStore
from gpface_training.data.photos import read_photos
from gpface_training.evaluation.evaluate import evaluate
from tests import running
from tests.pictures import MAN, WOMAN, WOMAN_PATH, couple, write_set

SAMPLES = Path(__file__).parent.parent / "store" / "formats" / "1"


@dataclass(frozen=True)
class Fixed:
    kind = "fixed"
    classes: tuple[str, ...]
    shares: np.ndarray

    def predict(self, features):
        return Prediction(
            self.classes, np.tile(self.shares, (len(features), 1)), features[:, 0], None
        )


@pytest.fixture
def store(tmp_path, model, monkeypatch):
    monkeypatch.setenv("GPFACE_STORE", str(tmp_path / "store"))
    monkeypatch.setattr(stored, "_CLASSIFIERS", [*stored._CLASSIFIERS, Fixed])
    store, first = ModelStore(), gpface.load_model(store=SAMPLES)
    for name, recipe, classifier in [
        ("hat", model.recipe, Fixed(("cap", "none", "scarf"), np.array([0.25, 0.3, 0.45]))),
        ("renamed", model.recipe, replace(model.classifier, classes=("m", "f"))),
        ("first", first.recipe, first.classifier),
    ]:
        store.promote(name, save_model(store, name, recipe, classifier, {}))
    return store


def test_further_models_answer_as_they_would_alone(store, start):
    client = start()
    faces = client.post("/classify?also=renamed&also=first&also=hat", content=couple()).json()[
        "faces"
    ]
    for name in ("renamed", "first", "hat"):
        alone = client.post(f"/classify?model={name}", content=couple()).json()["faces"]
        for face, wanted in zip(faces, alone, strict=True):
            verdict = {key: wanted[key] for key in ("label", "probability", "uncertain")}
            assert face["also"][name] == pytest.approx(verdict, abs=0.002)
    assert (
        gpface.classify(couple(), also=["renamed", "first", "hat"]).model_dump(mode="json")["faces"]
        == faces
    )
    assert "; renamed: f " in running.gpface("classify", WOMAN_PATH, "--also", "renamed").stdout


def test_models_with_one_recipe_share_it(store):
    assert gpface.load_model("hat").recipe is gpface.load_model("renamed").recipe


def test_three_classes_go_through_the_api_the_stream_and_the_measures(store, start, tmp_path):
    client = start()
    (face,) = client.post("/classify?model=hat", content=WOMAN).json()["faces"]
    assert (face["label"], face["probabilities"]) == (
        "scarf",
        {"cap": 0.25, "none": 0.3, "scarf": 0.45},
    )
    with client.websocket_connect("/classify/stream?model=hat&also=default") as socket:
        socket.send_bytes(WOMAN)
        (face,) = socket.receive_json()["faces"]
    assert face["smoothed"] == {"label": "scarf", "probability": 0.45, "uncertain": True}
    assert face["also"]["default"]["label"] == "female"
    photos = read_photos(write_set(tmp_path / "photos", 2, scarf=WOMAN, cap=MAN))
    result = evaluate(gpface.load_model("hat"), photos, gpface.Pipeline())
    assert (result.accuracy.rate, result.calibration_error) == pytest.approx((0.5, 0.05))
    assert result.log_loss == pytest.approx(-np.log([0.45, 0.25]).mean())


@pytest.mark.parametrize(
    ("query", "status", "words"),
    [
        ("also=nameless", 404, "nameless"),
        ("&".join(["also=hat"] * 9), 422, "at most 8"),
        ("model=hat&model=default", 422, "model: Give it only once"),
        ("maxfaces=1", 422, "maxfaces: Unknown; use max_faces"),
        ("min_face=9", 422, "min_face"),
    ],
)
def test_a_wrong_query_is_refused(store, start, query, status, words):
    answer = start().post(f"/classify?{query}", content=WOMAN)
    assert answer.status_code == status and words in answer.json()["detail"]
