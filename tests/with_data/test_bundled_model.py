"""Floors for the bundled model on real photos. docs/model-card.md has the figures themselves."""

from functools import partial

import numpy as np
import pytest

from benchmarks import detection
from benchmarks.degradation import STEPS, Trial
from gpface.client import Client
from gpface_training.data.photos import read_photos
from gpface_training.evaluation.evaluate import evaluate
from tests.running import serving


@pytest.mark.parametrize(
    ("detector", "name", "floor"),
    [("builtin", "london", 0.98), ("builtin", "lfw", 0.94), ("yunet", "london", 0.98)],
)
def test_accuracy_through_http(data_set, yunet_path, detector, name, floor):
    def central_label(result):
        def off_centre(face):
            return abs(
                complex(*face.eyes.left)
                + complex(*face.eyes.right)
                - complex(*dict(result.image).values())
            )

        return min(result.faces, key=off_centre).label if result.faces else None

    with (
        serving(detector=detector, detector_path=yunet_path) as server,
        Client(server.url) as client,
    ):
        right = [
            central_label(client.classify(p.path)) == p.label for p in read_photos(data_set(name))
        ]
    assert np.mean(right) >= floor


@pytest.mark.parametrize("name", ["lfw", "utkface"])
def test_probabilities_are_honest(data_set, pipeline, model, name):
    result = evaluate(model, read_photos(data_set(name)), pipeline)
    assert result.accuracy.rate > 0.94
    assert result.calibration_error < 0.04
    assert result.confident.rate > 0.85
    assert result.accuracy_when_confident.rate > 0.98


def test_spoilt_faces_lose_confidence_and_a_mirror_changes_only_a_toss_up(data_set, builtin, model):
    trial = Trial(builtin, model, read_photos(data_set("lfw"))[::4])
    assert all(probability < 0.51 for probability in trial.changed_by_a_mirror())
    for fault, levels in STEPS.values():
        mild, severe = trial.measure(fault, levels[0]), trial.measure(fault, levels[-1])
        assert severe["Not uncertain"] < mild["Not uncertain"] / 2
        assert severe["Sure but wrong"] < 0.04


@pytest.fixture
def classify(pipeline, model):
    return partial(pipeline.classify, model)


def test_eyes_are_within_three_per_cent_of_their_distance(data_set, classify):
    assert detection.eye_error(classify, data_set("london")) < 0.03


def test_faces_in_groups_are_found(data_set, classify):
    found = detection.found_in_groups(classify, data_set("groups"))
    assert len(found) == 43 and sum(found) >= 41


@pytest.mark.parametrize(
    ("name", "least", "most"), [("fairface448", 0.96, 1), ("masked", 0.75, 1), ("animals", 0, 0.1)]
)
def test_people_are_found_and_animals_are_not(data_set, classify, name, least, most):
    assert least <= detection.share_found(classify, detection.files_of(data_set(name))) <= most


@pytest.mark.parametrize("degrees", [45, 90, 180])
def test_turned_photos_are_classified(data_set, classify, degrees):
    assert detection.right_when_turned(classify, data_set("lfw"), degrees, every=4) > 0.9


def test_every_format_sample_is_read_and_one_photo_has_one_answer(data_set, builtin, model):
    results = {
        p.name: builtin.classify(model, p.read_bytes()) for p in data_set("formats").iterdir()
    }
    assert len(results) == 32
    for prefix in ("Portrait_", "hopper."):
        first, *others = (results[name] for name in sorted(results) if name.startswith(prefix))
        for other in others:
            assert (other.image, len(other.faces)) == (first.image, len(first.faces))
            for face, wanted in zip(other.faces, first.faces, strict=True):
                assert face.score == pytest.approx(wanted.score, abs=0.25)
                assert dict(face.box) == pytest.approx(
                    dict(wanted.box), abs=0.05 * wanted.box.width
                )
    assert len(results["hopper.jpg"].faces) == 1
    assert results["arrow.heic"].image.height > results["arrow.heic"].image.width
