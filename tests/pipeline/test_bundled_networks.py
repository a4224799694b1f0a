from importlib.resources import files

import pytest
from PIL import Image, ImageDraw

from tests.pictures import MAN, WOMAN, opened
from tests.pipeline.int8 import assert_is_safe_int8


def test_every_shipped_network_gives_one_answer_on_all_processors(model):
    detector = files("gpface.detectors").joinpath("builtin.onnx").read_bytes()
    for graph in (detector, model.recipe.locator.network.graph, model.recipe.encoder.graph):
        assert_is_safe_int8(graph)


@pytest.mark.parametrize("picture", [MAN, WOMAN], ids=["man", "woman"])
def test_the_average_candidate_is_of_middle_age(builtin, model, picture):
    age = builtin.classify(model, picture).faces[0].age
    assert 20 < age.low < age.years < age.high < 65


@pytest.mark.parametrize(
    ("picture", "label"), [(MAN, "male"), (WOMAN, "female")], ids=["man", "woman"]
)
@pytest.mark.parametrize(("gain", "around"), [(0.12, "white"), (1, (222, 200, 170))])
def test_a_bright_window_or_a_scarf_changes_no_label(builtin, model, picture, label, gain, around):
    ImageDraw.Draw(face := Image.new("L", (320, 400))).ellipse((82, 100, 238, 305), 255)
    dimmed = opened(picture).point(lambda value: gain * value)
    image = Image.composite(dimmed, Image.new("RGB", face.size, around), face)
    (found,) = builtin.classify(model, image).faces
    assert (found.label, found.uncertain) == (label, False)
