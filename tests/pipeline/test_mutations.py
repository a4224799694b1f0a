"""Set MUTATIONS for a longer run."""

import os
import random
from collections import Counter

import pytest

from gpface.decoding import EncodedPicture
from gpface.errors import GpfaceError
from tests.uploads import FACE, every_form, mutated

FORMS = every_form(FACE.resize((128, 128)))
MUTATIONS = int(os.environ.get("MUTATIONS", 100))
REFUSALS = {"damaged_picture", "unsupported_picture", "too_many_pixels", "too_costly"}


def outcome(data):
    try:
        picture = EncodedPicture(data, max_pixels=10**6).decode()
        pixels = picture.level(0)
    except GpfaceError as error:
        return error.code
    assert (pixels.shape, pixels.dtype) == ((picture.height, picture.width, 3), "uint8")
    return "decoded"


@pytest.mark.parametrize("form", FORMS)
def test_a_mutated_picture_decodes_or_is_refused_in_silence(form, capfd, recwarn):
    rng, before = random.Random(form), EncodedPicture(FORMS[form]).decode().level(0)
    outcomes = Counter(outcome(mutated(FORMS[form], rng)) for _ in range(MUTATIONS))
    assert {"decoded", "damaged_picture"} <= outcomes.keys() <= {"decoded", *REFUSALS}
    assert (EncodedPicture(FORMS[form]).decode().level(0) == before).all()
    assert (*capfd.readouterr(), recwarn.list) == ("", "", [])
