"""Floors for the bundled model on real photos. docs/model-card.md has the figures themselves."""

from xml.etree import ElementTree

import numpy as np
import pytest
from gpface_training.appearance.landmark_files import read_landmarks
from gpface_training.data.photos import read_photos
from gpface_training.evaluation.evaluate import evaluate

from benchmarks.degradation import STEPS, Trial
from gpface.client import Client
from tests.running import serving


@pytest.mark.parametrize(
    ("detector", "name", "floor"),
    [("yunet", "london", 0.98), ("yunet", "lfw", 0.94), ("cascade", "london", 0.97)],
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


def test_spoilt_faces_lose_confidence_and_a_mirror_changes_only_a_toss_up(data_set, yunet, model):
    trial = Trial(yunet, model, read_photos(data_set("lfw"))[::4])
    assert all(probability < 0.51 for probability in trial.changed_by_a_mirror())
    for fault, levels in STEPS.values():
        mild, severe = trial.measure(fault, levels[0]), trial.measure(fault, levels[-1])
        assert severe["Not uncertain"] < mild["Not uncertain"] / 2
        assert severe["Sure but wrong"] < 0.04


def test_eyes_are_within_five_per_cent_of_their_distance(data_set, pipeline, model):
    errors = []
    for path in data_set("london").glob("images/*.pts"):
        pupils = np.sort_complex(read_landmarks(path, 675, 675)[:2])
        eyes = pipeline.classify(model, path.with_suffix(".jpg").read_bytes()).faces[0].eyes
        errors.append(
            abs(pupils - [complex(*eyes.left), complex(*eyes.right)]).mean()
            / abs(pupils[1] - pupils[0])
        )
    assert len(errors) == 102 and np.mean(errors) < 0.05


def test_faces_in_groups_are_found(data_set, yunet, model):
    found = []
    for image in (
        i
        for table in data_set("groups").glob("*.xml")
        for i in ElementTree.parse(table).iter("image")
    ):
        faces = yunet.classify(model, (data_set("groups") / image.get("file")).read_bytes()).faces
        eyes = np.array([np.add(face.eyes.left, face.eyes.right) / 2 for face in faces])
        for box in image.iter("box"):
            left, top, width, height = (
                int(box.get(key)) for key in ("left", "top", "width", "height")
            )
            found.append(
                ((eyes > (left, top)) & (eyes < (left + width, top + height))).all(1).any()
            )
    assert len(found) == 43 and sum(found) >= 41


def test_every_format_sample_is_read_and_one_photo_has_one_answer(data_set, yunet, model):
    results = {p.name: yunet.classify(model, p.read_bytes()) for p in data_set("formats").iterdir()}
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
