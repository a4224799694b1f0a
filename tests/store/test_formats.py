"""Models of every released format keep opening, and keep their answers.

Each `default` is a model that was once bundled. The others are made up: random numbers,
and networks without weights. Never regenerate them; a new format gets a new folder. The answers
below are those of the release that wrote each format.
"""

from pathlib import Path

import cv2
import numpy as np
import pytest
from sklearn.datasets import load_sample_images

from gpface.alignment import Similarity
from gpface.detectors import Proposal
from gpface.images import picture_of
from gpface.pipeline import Pipeline
from gpface.stored import opened, save_model
from gpface_store import ModelStore
from gpface_store.version import FORMAT
from gpface_training import framing
from tests.pictures import WOMAN

FORMATS = Path(__file__).parent / "formats"
# OpenCV 4 rounds the positions that it samples to a 32nd of a pixel.
TOLERANCE = 0.04 if cv2.__version__.startswith("4.") else 0.002
MADE_UP_PLACE = [85, 99, 151, 207, 126.8, 175.7, 196.3, 178.4]
ANSWERS = {
    "default": (
        "female",
        [0.99969, 1.13664, 0.11043],
        [81, 88, 158, 215, 122, 172.1, 198.2, 171.6],
    ),
    "process": ("no", [0.84294, -0.51248, 0.18855], MADE_UP_PLACE),
    "sparse": ("yes", [0.93369, 1.3224], MADE_UP_PLACE),
    "gallery": ("c", [2.05433], MADE_UP_PLACE),
    "processes": ("c", [0.35209, 1.93817, 0.54388], MADE_UP_PLACE),
    "sparse-classes": ("c", [0.53786, 0.23743], MADE_UP_PLACE),
    "second-opinion": ("yes", [0.84098, 0.55813, 0.22783], MADE_UP_PLACE),
    "likeness": ("c", [0.00443], MADE_UP_PLACE),
}
MADE_UP = ["process", "sparse", "gallery"]
# Kinds that came after format 1.
LATER = ["processes", "sparse-classes", "second-opinion", "likeness"]


class OneProposal:
    """The detector is a setting and no part of a model, so it is held still here."""

    name = "fixed"
    sees_colour = looks_closer = False

    def propose(self, pixels):
        height, width = pixels.shape[:2]
        return [
            Proposal(Similarity(complex(width / 2, 0.54 * height), (0.6 + 3j / 128) * width), 30)
        ]


@pytest.fixture
def still(monkeypatch):
    """With the framing of new models moved, which no stored model may notice."""
    for points in (framing.TEMPLATE.points, framing.OUTLINE):
        points += 0.125
    monkeypatch.setattr(pipeline := Pipeline(), "detector", OneProposal())
    yield pipeline
    for points in (framing.TEMPLATE.points, framing.OUTLINE):
        points -= 0.125


def answer(pipeline, stored):
    (face,) = (pipeline.identify if stored.name in ("gallery", "likeness") else pipeline.classify)(
        stored, WOMAN
    ).faces
    numbers = [getattr(face, name, None) for name in ("probability", "score", "variance")]
    place = [*dict(face.box).values(), *face.eyes.left, *face.eyes.right]
    return face.label, [number for number in numbers if number is not None], place


@pytest.mark.parametrize(
    ("format", "name"),
    [("1", "default"), *((f, n) for f in "12" for n in MADE_UP), *(("2", n) for n in LATER)],
)
def test_a_stored_model_keeps_its_answer_from_file_to_result(still, format, name):
    label, numbers, place = answer(still, ModelStore(FORMATS / format).load(name))
    assert (label, numbers) == (ANSWERS[name][0], pytest.approx(ANSWERS[name][1], abs=TOLERANCE))
    assert place[:4] == pytest.approx(ANSWERS[name][2][:4], abs=1)
    assert place[4:] == pytest.approx(ANSWERS[name][2][4:], abs=0.11)


@pytest.mark.parametrize("format", "12")
def test_an_appearance_model_keeps_its_parameters(still, format):
    recipe = opened(ModelStore(FORMATS / format).load("appearance")).recipe
    picture = picture_of(WOMAN, 10**6)
    features = recipe.features(picture, still.finder(recipe).find(picture))
    assert features[0, :3] == pytest.approx([-0.23536, -0.56219, 0.40983], abs=TOLERANCE)


def test_the_second_bundled_model_keeps_its_answer_and_gives_no_age(builtin):
    (face,) = builtin.classify(ModelStore(FORMATS / "2").load("default"), WOMAN).faces
    assert (face.probability, face.score, face.variance) == pytest.approx(
        (0.9997, 1.02, 0.09), abs=0.015
    )
    assert face.age is None


def test_the_third_bundled_model_keeps_its_answer_and_its_age(builtin):
    stored = ModelStore(FORMATS / "2").load("default", "5a43caba51ae")
    (face,) = builtin.classify(stored, WOMAN).faces
    assert (face.probability, face.score, face.variance) == pytest.approx(
        (0.9996, 0.99, 0.086), abs=0.015
    )
    assert dict(face.age) == pytest.approx({"years": 50, "low": 37, "high": 64}, abs=1)


def test_the_first_bundled_model_answers_the_same_behind_any_detector(pipeline):
    _, numbers, _ = answer(pipeline, ModelStore(FORMATS / "1").load("default"))
    assert numbers == pytest.approx(ANSWERS["default"][1], abs=0.02)


@pytest.mark.parametrize("name", [*MADE_UP, *LATER, "appearance"])
def test_saving_writes_the_current_format(tmp_path, name):
    """This fails when a part gains, loses or renames a field, which needs a new format."""
    sample = ModelStore(FORMATS / str(FORMAT)).load(name)
    model, store = opened(sample), ModelStore(tmp_path)
    head = getattr(model, "classifier", getattr(model, "gallery", None))
    version = save_model(store, name, model.recipe, head, sample.manifest["training"])
    assert store.manifest(name, version) | {"created": 0} == sample.manifest | {"created": 0}


def test_the_first_bundled_model_no_longer_takes_scenery_for_faces(pipeline):
    first = ModelStore(FORMATS / "1").load("default")
    for image in load_sample_images().images:
        assert [pipeline.classify(first, np.rot90(image, turns)).faces for turns in range(4)] == [
            []
        ] * 4
