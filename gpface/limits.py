"""Defaults that callers may rely on. Kept apart so that reading them imports nothing heavy."""

from gpface_store.store import DEFAULT_MODEL as DEFAULT_MODEL

DEFAULT_GALLERY = "people"
UNKNOWN_PERSON = "unknown"
MIN_PROBABILITY = 0.9
MAX_BYTES = 25 * 2**20
MAX_PIXELS = 110_000_000
# Their decoders need several times the memory for each pixel.
MAX_PIXELS_BY_FORMAT = {"WebP": 52_000_000, "AVIF": 52_000_000}
MAX_SIDE = 65_535
MAX_FACES = 256
MIN_FACE = 10
MAX_FURTHER_MODELS = 8
DECODING_SECONDS = 8
DECODING_MEMORY = 640 * 2**20
# A picture with more is halved until it fits.
KEPT_PIXELS = 26_000_000

NOTICE = "gpface estimates how a face appears, not who someone is or how they identify."
