import zlib
from contextlib import suppress

import numpy as np
import pytest
from PIL import Image, ImageOps

from gpface.decoding import EncodedPicture
from gpface.decoding.pixels import rgb_pixels
from gpface.errors import (
    DamagedPictureError,
    TooCostlyError,
    TooManyPixelsError,
    UnsupportedPictureError,
)
from tests import uploads
from tests.pictures import WOMAN, encoded, opened, png_claiming, scene
from tests.uploads import FACE, GREY, SHORT_EXIF, SIDEWAYS_XMP, with_chunk, with_segment

PNG, LONG = encoded(FACE), zlib.compress(bytes(2_000_000))
GOOD_EXIF = b"Exif\0\0MM\0*\0\0\0\x08\0\x01\x01\x0f\0\x02\0\0\0\x02a\0\0\0\0\0\0\0"
FORMS = uploads.every_form(FACE) | {
    "float TIFF that overshoots": uploads.with_one_pixel(GREY / np.float32(255), 1.02),
    "float TIFF with infinity": uploads.with_one_pixel(GREY / np.float32(255), np.inf),
    "float TIFF up to 3": encoded(Image.fromarray(GREY / np.float32(85)), "TIFF"),
    "12 bits in 16 with a hot pixel": uploads.with_one_pixel(GREY * np.uint16(16), 65535),
    **{
        f"{name} TIFF where white is zero": uploads.white_is_zero(
            encoded(Image.fromarray((255 - GREY) * scale), "TIFF")
        )
        for name, scale in {"8-bit": 1, "16-bit": np.uint16(257), "float": np.float32(1)}.items()
    },
    "PNG with long text": with_chunk(PNG, b"zTXt", b"note\0\0" + LONG),
    "PNG with a long profile": with_chunk(PNG, b"iCCP", b"name\0\0" + LONG),
    "PNG with a short chunk": with_chunk(PNG, b"pHYs", b"\0"),
    "PNG with junk for EXIF": encoded(FACE, exif=b"Exif\0\0junkjunk"),
    "JPEG with a short profile": with_segment(WOMAN, 0xE2, b"ICC_PROFILE\0"),
    "JPEG with a short JFIF note": with_segment(WOMAN, 0xE0, b"JFIF"),
    "JPEG with a video behind it": encoded(FACE, "JPEG", progressive=True) + b"\xff\xda" * 999,
    "PNG with stale XMP": with_chunk(PNG, b"iTXt", b"XML:com.adobe.xmp\0\0\0\0\0" + SIDEWAYS_XMP),
    "TIFF with stale XMP": encoded(FACE, "TIFF", tiffinfo={700: SIDEWAYS_XMP}),
    **{
        f"{kind} with stale XMP": encoded(FACE, kind, xmp=SIDEWAYS_XMP)
        for kind in ("JPEG", "WEBP", "AVIF")
    },
    **{
        f"{kind} with short EXIF": encoded(FACE, kind, exif=SHORT_EXIF)
        for kind in ("JPEG", "PNG", "WEBP")
    },
    "AVIF with junk for EXIF": encoded(FACE, "AVIF", exif=GOOD_EXIF).replace(b"MM\0*", b"junk"),
    "HEIC with junk for EXIF": uploads.heic(FACE, exif=GOOD_EXIF).replace(b"MM\0*", b"junk"),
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
    turned = Image.fromarray(np.asarray(turned))
    if format == "HEIC":
        return uploads.heic(turned, exif=exif.tobytes(), quality=-1, chroma=444)
    return encoded(turned, format, exif=exif, quality=92)


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_answer(builtin, model, form):
    assert_same_answer(builtin.classify(model, FORMS[form]), builtin.classify(model, WOMAN))


@pytest.mark.parametrize("orientation", range(1, 9))
@pytest.mark.parametrize("format", ["JPEG", "PNG", "WEBP", "TIFF", "AVIF", "HEIC"])
def test_exif_orientation_is_honoured(orientation, format):
    upright = scene((90, 60), (WOMAN, 0, 0, 40))
    pixels = EncodedPicture(stored_with_orientation(upright, orientation, format)).decode().level(0)
    assert np.abs(pixels - np.asarray(upright, float)).mean() < 2


@pytest.mark.parametrize("orientation", [1, 3, 6])
def test_a_large_jpeg_decoded_small_answers_as_the_png_does(builtin, model, orientation):
    upright = scene((2003, 1501), (WOMAN, 1100, 300, 800))
    jpeg = stored_with_orientation(upright, orientation, "JPEG")
    assert_same_answer(
        builtin.classify(model, jpeg), builtin.classify(model, encoded(upright, "BMP"))
    )


@pytest.mark.parametrize("format", ["JPEG", "PNG"])
def test_a_huge_picture_is_kept_halved_and_answers_at_full_size(builtin, model, format):
    small = scene((1301, 1301), (WOMAN, 700, 500, 320))
    huge = encoded(small.resize((5204, 5204), Image.Resampling.NEAREST), format, compress_level=1)
    assert EncodedPicture(huge).decode().level(0).shape == (2602, 2602, 3)
    (face,), (wanted,) = (builtin.classify(model, data).faces for data in (huge, encoded(small)))
    assert face.label == wanted.label
    assert dict(face.box) == pytest.approx({name: 4 * at for name, at in wanted.box}, abs=25)


@pytest.mark.parametrize("halvings", [0, 1, 2])
def test_strips_join_up(halvings):
    image = Image.fromarray(np.random.default_rng(0).integers(0, 256, (1501, 1499, 3), np.uint8))
    for source in (image, np.asarray(image)):
        assert np.array_equal(rgb_pixels(source, halvings), image.reduce(2**halvings))


@pytest.mark.parametrize("format", ["PNG", "WEBP", "TIFF"])
def test_what_is_transparent_is_not_seen(builtin, model, format):
    (hidden := FACE.convert("RGBA")).putalpha(0)
    assert builtin.classify(model, encoded(hidden, format, exact=True)).faces == []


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
        (b"P5 20000 20000 255\n", TooManyPixelsError),
        (b"P5 70000 1 255\n", TooManyPixelsError),
        (FORMS["12-bit PGM"][:-2], DamagedPictureError),
        (FORMS["WEBP"][:2000], DamagedPictureError),
        (FORMS["HEIC"][:1500], DamagedPictureError),
        (uploads.with_scans(20_000), TooCostlyError),
        (with_segment(WOMAN, 0xFE, b"", times=10**6), TooCostlyError),
        (with_chunk(PNG, b"teXt", b"", times=10**6), TooCostlyError),
    ],
    ids=lambda value: getattr(value, "__name__", "data"),
)
def test_bad_pictures_get_the_right_error(data, error):
    with pytest.raises(error):
        EncodedPicture(data).decode()


@pytest.mark.parametrize("size", [(1, 1), (1, 5000), (5000, 1), (3, 2), (60_000, 17)])
@pytest.mark.parametrize("format", ["JPEG", "PNG"])
def test_odd_sizes_have_no_faces(pipeline, model, size, format):
    result = pipeline.classify(model, encoded(Image.new("RGB", size), format))
    assert (result.image.width, result.image.height, result.faces) == (*size, [])


def test_a_format_that_needs_more_memory_has_a_lower_limit():
    data = bytearray(FORMS["WEBP"])
    data[26:30] = (8000).to_bytes(2, "little") * 2
    with pytest.raises(TooManyPixelsError, match="WebP is 52 megapixels"):
        EncodedPicture(bytes(data)).decode()


def test_the_heic_that_overflowed_a_heap_does_no_harm(data_set):
    data = bytearray((data_set("formats") / "L_exif_xmp_iptc.heic").read_bytes())
    data[290] = 0xAE
    with suppress(DamagedPictureError):
        assert EncodedPicture(bytes(data)).decode().width == 64
    assert EncodedPicture(FORMS["HEIC"]).decode().width == FACE.width
