import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image, ImageOps

from gpface.decoding import EncodedPicture
from gpface.errors import (
    DamagedPictureError,
    GpfaceError,
    TooManyPixelsError,
    UnsupportedPictureError,
)
from tests.pictures import WOMAN, encoded, opened, png_claiming, scene

FACE = opened(WOMAN)
SIXTEEN_BITS = Image.fromarray(np.asarray(FACE.convert("L")).astype(np.uint16) * 257)
FORMS = {
    "progressive JPEG": encoded(FACE, "JPEG", progressive=True, quality=92),
    "CMYK JPEG": encoded(FACE.convert("CMYK"), "JPEG", quality=92),
    "grey JPEG": encoded(FACE.convert("L"), "JPEG", quality=92),
    "MPO": encoded(FACE, "MPO", save_all=True, append_images=[FACE.rotate(180)]),
    "palette PNG": encoded(FACE.quantize()),
    "PNG with damaged EXIF": encoded(FACE, exif=b"Exif\0\0junkjunk"),
    "alpha PNG": encoded(FACE.convert("RGBA")),
    "grey alpha PNG": encoded(FACE.convert("LA")),
    "16-bit PNG": encoded(SIXTEEN_BITS),
    "16-bit TIFF": encoded(SIXTEEN_BITS, "TIFF"),
    "16-bit PGM": encoded(SIXTEEN_BITS, "PPM"),
    "float TIFF": encoded(Image.fromarray(np.asarray(FACE.convert("F")) / 255), "TIFF"),
    "animated GIF": encoded(FACE, "GIF", save_all=True, append_images=[FACE.rotate(180)]),
    **{format: encoded(FACE, format) for format in ("WEBP", "AVIF", "TIFF", "BMP", "PPM")},
}


def assert_same_answer(one, other):
    (face,), (wanted,) = one.faces, other.faces
    assert (one.image, face.label) == (other.image, wanted.label)
    assert face.probability == pytest.approx(wanted.probability, abs=0.02)
    assert dict(face.box) == pytest.approx(dict(wanted.box), abs=0.03 * wanted.box.width)


def stored_with_orientation(image, orientation, format):
    (exif := Image.Exif())[274] = {6: 8, 8: 6}.get(orientation, orientation)
    turned = ImageOps.exif_transpose(opened(encoded(image, exif=exif, compress_level=0)))
    exif[274] = orientation
    return encoded(Image.fromarray(np.asarray(turned)), format, exif=exif, quality=92)


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_answer(cascade, model, form):
    assert_same_answer(cascade.classify(model, FORMS[form]), cascade.classify(model, WOMAN))


@pytest.mark.parametrize("orientation", range(1, 9))
@pytest.mark.parametrize("format", ["JPEG", "PNG", "WEBP", "TIFF", "AVIF"])
def test_exif_orientation_is_honoured(orientation, format):
    upright = scene((90, 60), (WOMAN, 0, 0, 40))
    pixels = EncodedPicture(stored_with_orientation(upright, orientation, format)).decode().level(0)
    assert np.abs(pixels - np.asarray(upright, float)).mean() < 2


@pytest.mark.parametrize("orientation", [1, 3, 6])
def test_a_large_jpeg_decoded_small_answers_as_the_png_does(cascade, model, orientation):
    upright = scene((2003, 1501), (WOMAN, 1100, 300, 800))
    jpeg = stored_with_orientation(upright, orientation, "JPEG")
    assert_same_answer(
        cascade.classify(model, jpeg), cascade.classify(model, encoded(upright, "BMP"))
    )


def test_what_is_transparent_is_not_seen(cascade, model):
    (hidden := FACE.convert("RGBA")).putalpha(0)
    assert cascade.classify(model, encoded(hidden)).faces == []


@pytest.mark.parametrize(
    ("data", "error"),
    [
        (b"", UnsupportedPictureError),
        (b"BMW is a make of car", UnsupportedPictureError),
        (b"%!PS-Adobe-3.0 EPSF-3.0\n%%BoundingBox: 0 0 9 9\n", UnsupportedPictureError),
        (WOMAN[:20], DamagedPictureError),
        (WOMAN[: len(WOMAN) // 2], DamagedPictureError),
        (FORMS["alpha PNG"][:2000], DamagedPictureError),
        (png_claiming(11_000, 10_001), TooManyPixelsError),
        (png_claiming(60_000, 60_000), TooManyPixelsError),
    ],
    ids=range(8),
)
def test_bad_pictures_get_the_right_error(data, error):
    with pytest.raises(error):
        EncodedPicture(data).decode()


@pytest.mark.parametrize("size", [(1, 1), (1, 5000), (5000, 1), (3, 2), (60_000, 17)])
@pytest.mark.parametrize("format", ["JPEG", "PNG"])
def test_odd_sizes_have_no_faces(pipeline, model, size, format):
    result = pipeline.classify(model, encoded(Image.new("RGB", size), format))
    assert (result.image.width, result.image.height, result.faces) == (*size, [])


@settings(max_examples=150)
@pytest.mark.filterwarnings("ignore")
@given(
    st.sampled_from(sorted(FORMS)),
    st.lists(st.tuples(st.integers(0, 400), st.integers(0, 255)), min_size=1),
)
def test_a_mutated_picture_decodes_or_is_refused(form, changes):
    data = bytearray(FORMS[form])
    for at, byte in changes:
        data[at] = byte
    try:
        picture = EncodedPicture(bytes(data), max_pixels=10**6).decode()
    except GpfaceError as error:
        assert error.code in ("damaged_picture", "unsupported_picture", "too_many_pixels")
    else:
        assert picture.level(0).shape == (picture.height, picture.width, 3)
