import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from PIL import Image, ImageDraw, ImageOps
from sklearn.datasets import load_sample_images

from gpface.alignment import Similarity, Window, crop
from gpface.detectors.search import search_scale
from gpface.errors import InvalidParameterError, TooManyFacesError
from gpface.picture import Picture
from gpface.pipeline import Pipeline
from gpface.settings import Settings
from gpface_training.framing import TEMPLATE
from tests.pictures import BLANK, MAN, WOMAN, couple, encoded, opened, scene

# Where the example pictures were cut to have their eyes.
EYES = (TEMPLATE.points[:2] + 0.05j) * 200 + (160 + 200j)


@given(
    st.complex_numbers(max_magnitude=1e3), st.complex_numbers(min_magnitude=1, max_magnitude=1e3)
)
def test_a_similarity_is_recovered_from_its_points(centre, axis):
    fitted = TEMPLATE.fit(Similarity(centre, axis).to_picture(TEMPLATE.points))
    assert (fitted.centre, fitted.axis) == pytest.approx((centre, axis), abs=1e-9)


@given(st.floats(16, 150), st.floats(-3, 3))
def test_a_crop_puts_each_point_where_the_similarity_says(size, roll):
    placement, rows_and_columns = (
        Similarity(150 + 140j, size * np.exp(1j * roll)),
        np.mgrid[:281, :301] + 0.5,
    )
    spot = placement.to_picture(0.2 - 0.1j)
    distance = abs(rows_and_columns[1] + 1j * rows_and_columns[0] - spot)
    pixels = crop(
        Picture((255 * np.exp(-((distance / size / 0.1) ** 2))).astype(np.uint8)),
        placement,
        Window(40, 40, 1),
    )
    centre = [np.average(axis + 0.5, weights=pixels) for axis in np.mgrid[:40, :40]]
    assert centre == pytest.approx([16, 28], abs=0.15)


def test_faces_come_largest_first_with_their_eyes(pipeline, model):
    woman, man = pipeline.classify(model, couple()).faces
    assert (woman.label, man.label) == ("female", "male")
    assert woman.score > 0 > man.score
    assert not woman.uncertain and not man.uncertain
    assert_allclose([complex(*woman.eyes.left), complex(*woman.eyes.right)], EYES + 300, atol=4.5)
    assert pipeline.classify(model, couple(), max_faces=1).faces[0].box == woman.box


@pytest.mark.parametrize(
    "image",
    [
        opened(MAN).rotate(25, fillcolor="white"),
        opened(MAN).rotate(-25, fillcolor="white"),
        opened(MAN).crop((80, 120, 240, 290)),
        opened(MAN).crop((80, 120, 240, 290)).resize((1600, 1700)),
        opened(MAN).crop((60, 110, 260, 310)).resize((32, 32)),
        scene((640, 480), (MAN, -95, 0, 320)),
    ],
    ids=[
        "tilted",
        "tilted back",
        "fills the frame",
        "fills a large frame",
        "thumbnail",
        "at the edge",
    ],
)
def test_awkward_faces_are_found_and_boxed_inside_the_picture(pipeline, model, image):
    (face,) = pipeline.classify(model, encoded(image, "BMP")).faces
    assert face.label == "male"
    assert 0 <= face.box.x < face.box.x + face.box.width <= image.width
    assert 0 <= face.box.y < face.box.y + face.box.height <= image.height


def test_pictures_without_faces_have_none(pipeline, model):
    rng = np.random.default_rng(0)
    ImageDraw.Draw(text := Image.new("L", (640, 480), 255)).text(
        (5, 5), "Lorem 0o0 ipsum dolor\n" * 9, font_size=48
    )
    noise = [
        Image.fromarray(rng.integers(0, 256, (n, n, 3), np.uint8)).resize((300, 300))
        for n in (12, 60, 300)
    ]
    scenery = map(Image.fromarray, load_sample_images().images)
    for image in (opened(BLANK), text, *noise, *scenery):
        assert pipeline.classify(model, encoded(image, "BMP")).faces == []


@pytest.mark.parametrize("width", [640, 641])
def test_a_mirror_image_gets_the_same_score(pipeline, model, width):
    image = scene((width, 400), (WOMAN, 37, 11, 200)).rotate(9, fillcolor="grey")
    (one,), (other,) = (
        pipeline.classify(model, encoded(i)).faces for i in (image, ImageOps.mirror(image))
    )
    assert other.score == pytest.approx(one.score, abs=0.01)
    assert other.eyes.left[0] == pytest.approx(width - one.eyes.right[0], abs=0.2)


def test_both_detectors_lead_to_the_same_crop(builtin, yunet, model):
    for one, other in zip(
        *(p.classify(model, couple()).faces for p in (builtin, yunet)), strict=True
    ):
        assert one.eyes.left + one.eyes.right == pytest.approx(
            other.eyes.left + other.eyes.right, abs=1
        )


def test_min_face_sets_the_smallest_face(pipeline, model):
    picture = encoded(scene((2400, 1600), (MAN, 100, 100, 800), (WOMAN, 1800, 900, 110)), "JPEG")

    def labels(min_face):
        settings = pipeline.settings.model_copy(update={"min_face": min_face})
        return [face.label for face in Pipeline(settings).classify(model, picture).faces]

    assert labels(45) == ["male", "female"]
    assert labels(200) == ["male"]


def test_a_request_sets_min_face_within_a_limit_on_the_work(pipeline, model):
    picture = encoded(scene((640, 480), (WOMAN, 300, 200, 36)), "BMP")
    assert [face.label for face in pipeline.classify(model, picture, min_face=14).faces] == [
        "female"
    ]
    with pytest.raises(InvalidParameterError, match="at least 19 for a picture of 4000 x 3000"):
        pipeline.classify(model, np.zeros((3000, 4000), np.uint8), min_face=18)


def test_a_panorama_keeps_its_faces_of_100_pixels(pipeline, model):
    image = scene((14000, 2400), (WOMAN, 900, 1000, 204), (MAN, 12000, 300, 200))
    faces = pipeline.classify(model, encoded(image, "JPEG")).faces
    assert sorted(face.label for face in faces) == ["female", "male"]


@pytest.mark.parametrize("degrees", [45, 90, 135, 180, 225, 270, 315])
def test_a_turned_face_beside_an_upright_one_has_its_eyes_and_box(pipeline, model, degrees):
    image = scene((900, 520), (MAN, 560, 100, 260))
    alone = scene((520, 520), (WOMAN, 100, 60, 320))
    image.paste(alone.rotate(degrees, Image.Resampling.BILINEAR, fillcolor=(200,) * 3))
    (upright,), (woman, man) = (pipeline.classify(model, one).faces for one in (alone, image))
    assert (woman.score, man.label) == (pytest.approx(upright.score, abs=0.15), "male")
    wanted = (EYES - (160 + 200j)) * np.exp(-1j * np.radians(degrees)) + (260 + 260j)
    assert woman.eyes.left <= woman.eyes.right
    eyes = np.array([complex(*woman.eyes.left), complex(*woman.eyes.right)])
    assert abs(eyes[:, None] - wanted).min(0).max() < 5
    sides = upright.box.width, upright.box.height
    wanted_sides = {0: sides, 90: sides[::-1]}.get(degrees % 180, [np.hypot(*sides) / 2**0.5] * 2)
    assert (woman.box.width, woman.box.height) == pytest.approx(wanted_sides, rel=0.05)


def test_a_dim_face_and_a_masked_one_are_found(pipeline, model):
    ImageDraw.Draw(masked := opened(MAN)).ellipse((85, 190, 235, 305), fill=(170, 200, 230))
    for image in (masked, opened(MAN).point(lambda value: 0.08 * value)):
        (face,) = pipeline.classify(model, image).faces
        assert complex(*face.eyes.left) == pytest.approx(EYES[0], abs=6)


def test_small_faces_in_a_large_group_photo_are_found_by_default(pipeline, model):
    crowd = [(WOMAN, 150 + 370 * x, 200 + 700 * y, 140) for x in range(10) for y in range(4)]
    faces = pipeline.classify(model, encoded(scene((4032, 3024), *crowd), "JPEG")).faces
    assert [face.label for face in faces] == ["female"] * 40


def test_too_many_faces_are_refused_unless_the_largest_are_asked_for(model):
    pipeline = Pipeline(Settings(max_faces=1))
    with pytest.raises(TooManyFacesError, match="2 faces"):
        pipeline.classify(model, couple())
    assert len(pipeline.classify(model, couple(), max_faces=1).faces) == 1


def test_yunet_is_decoded_as_opencv_decodes_it(yunet, yunet_path):
    pixels = np.asarray(opened(couple()).resize((320, 192)))
    reference = cv2.FaceDetectorYN.create(str(yunet_path), "", (320, 192), 0.6)
    _, wanted = reference.detect(np.ascontiguousarray(pixels[..., ::-1]))
    ours = [
        [*one.box, *one.points.astype(complex).view(float), one.score]
        for one in yunet.detector.upright.detect(pixels, 0.6)
    ]
    assert len(ours) == 2
    assert_allclose(ours, wanted, atol=0.01)


@given(st.integers(1, 65535), st.integers(1, 65535), st.none() | st.integers(10, 65535))
def test_no_shape_or_min_face_makes_the_search_larger_than_its_limit(width, height, min_face):
    scale = search_scale(width, height, min_face)
    assert 0 < width * height * scale**2 < 5.001e6 and max(width, height) * scale < 10_241
