"""Awkward picture files, built byte by byte where no library would write them."""

import io
import struct
import zlib

import cv2
import numpy as np
import pillow_heif
from PIL import Image

from tests.pictures import WOMAN, encoded, opened

FACE = opened(WOMAN)
GREY = np.asarray(FACE.convert("L"))
SHORT_EXIF = b"Exif\0\0MM\0*\0\0"
SIDEWAYS_XMP = b'<x:xmpmeta><rdf:Description tiff:Orientation="6"/></x:xmpmeta>'


def heic(image, **options):
    # x265's pool runs at a low priority, and crawls on a busy machine.
    quickly = {"preset": "ultrafast", "x265:pools": "none"}
    pillow_heif.from_pillow(image).save(buffer := io.BytesIO(), enc_params=quickly, **options)
    return buffer.getvalue()


def tiff_of(values):
    """Pillow writes neither floats nor 16 bits in colour."""
    return cv2.imencode(".tif", values[..., ::-1], [cv2.IMWRITE_TIFF_COMPRESSION, 1])[1].tobytes()


def white_is_zero(tiff):
    black, white = (struct.pack("<HHII", 262, 3, 1, value) for value in (1, 0))
    assert black in tiff
    return tiff.replace(black, white)


def with_chunk(png, kind, body, times=1):
    chunk = struct.pack(">I", len(body)) + kind + body + struct.pack(">I", zlib.crc32(kind + body))
    return png[:33] + chunk * times + png[33:]


def with_segment(jpeg, marker, body, times=1):
    return jpeg[:2] + (struct.pack(">BBH", 0xFF, marker, len(body) + 2) + body) * times + jpeg[2:]


def with_scans(count, size=(64, 64)):
    jpeg = encoded(Image.new("L", size, 128), "JPEG", progressive=True)
    return jpeg[:-2] + jpeg[jpeg.rindex(b"\xff\xda") : -2] * count + jpeg[-2:]


def pnm(pixels, white, *, plain=False):
    values = (np.asarray(pixels) * (white / 255)).round().astype(">u2" if white > 255 else "u1")
    kind = 2 + (values.ndim == 3) + (0 if plain else 3)
    body = " ".join(map(str, values.ravel())).encode() if plain else values.tobytes()
    return b"P%d\n# a note\n%d %d\n%d\n" % (kind, values.shape[1], values.shape[0], white) + body


def with_one_pixel(values, value):
    values[0, 0] = value
    return encoded(Image.fromarray(values), "TIFF")


def mutated(original, rng):
    """A few changes, most of them near either end, where formats keep their structure."""
    data = bytearray(original)
    for _ in range(rng.choice([1, 1, 2, 5])):
        at = rng.randrange(min(len(data), rng.choice([64, 600, len(data)])))
        at, length = rng.choice([at, at, len(data) - 1 - at]), rng.randint(1, 40)
        changes = [
            (1, bytes([data[at] ^ 1 << rng.randrange(8)])),
            (1, rng.randbytes(1)),
            (4, rng.choice([b"\0\0\0\0", b"\xff\xff\xff\xff", b"\x7f\xff\xff\xff"])),
            (0, data[at : at + length]),
            (length, b"\0"),
            (len(data), b"\0"),
        ]
        ((removed, inserted),) = rng.choices(changes, weights=[6, 6, 3, 1, 1, 1])
        data[at : at + removed] = inserted
    return bytes(data)


def every_form(face):
    """The same picture in each accepted format, and in each variant that takes its own path."""
    grey, colour = np.asarray(face.convert("L")), np.asarray(face)
    deep = Image.fromarray(grey.astype(np.uint16) * 257)
    frames = {"save_all": True, "append_images": [face.rotate(180)]}
    return {
        "JPEG": encoded(face, "JPEG", quality=92),
        "progressive JPEG": encoded(face, "JPEG", progressive=True, quality=92),
        "CMYK JPEG": encoded(face.convert("CMYK"), "JPEG", quality=92),
        "RGB JPEG": encoded(face, "JPEG", keep_rgb=True, quality=92),
        "grey JPEG": encoded(face.convert("L"), "JPEG", quality=92),
        "MPO": encoded(face, "MPO", **frames),
        "palette PNG": encoded(face.quantize()),
        "alpha PNG": encoded(face.convert("RGBA")),
        "grey alpha PNG": encoded(face.convert("LA")),
        "16-bit PNG": encoded(deep),
        "lossless WebP": encoded(face.convert("RGBA"), "WEBP", lossless=True),
        "HEIC": heic(face),
        "grey HEIC": heic(face.convert("L")),
        "tiled HEIC": heic(face, tile_size=face.width // 2),
        "LZW TIFF": encoded(face, "TIFF", compression="tiff_lzw"),
        "JPEG TIFF": encoded(face, "TIFF", compression="jpeg"),
        "big TIFF": encoded(face, "TIFF", big_tiff=True),
        "16-bit TIFF": encoded(deep, "TIFF"),
        "float TIFF": encoded(Image.fromarray(grey / np.float32(255)), "TIFF"),
        "RGB float TIFF": tiff_of(colour / np.float32(255)),
        "palette BMP": encoded(face.quantize(), "BMP"),
        "16-bit PGM": encoded(deep, "PPM"),
        "12-bit PGM": pnm(grey, 4095),
        "10-bit PPM": pnm(colour, 1023),
        "6-bit PGM": pnm(grey, 63),
        "plain PPM": pnm(colour, 255, plain=True),
        **{f"animated {kind}": encoded(face, kind, **frames) for kind in ("GIF", "PNG", "WEBP")},
        **{kind: encoded(face, kind) for kind in ("PNG", "WEBP", "AVIF", "TIFF", "BMP", "PPM")},
    }
