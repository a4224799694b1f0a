"""Models of every released format keep opening, and keep their answers.

The models in `formats/` are made up: random numbers, and networks without weights. Never
regenerate them; a new format gets a new folder.
"""

from pathlib import Path

import numpy as np
import pytest
from gpface_store import ModelStore
from gpface_store.manifest import FORMAT

from gpface.alignment import TEMPLATE, Similarity
from gpface.finder import Face
from gpface.picture import Picture

FORMATS = Path(__file__).parent / "formats"
_ROWS, _COLUMNS = np.mgrid[:120, :120]
WAVES = 128 + 100 * np.sin(_ROWS / 17) * np.cos(_COLUMNS / 23)
PICTURE = Picture(np.dstack([WAVES, 2 * _ROWS, _COLUMNS]).astype(np.uint8))


def answer(store, name):
    model = store.load(name)
    (points,), _ = model.recipe.locator.locate(PICTURE, [Similarity(60 + 60j, 70 + 5j)])
    features = model.recipe.features(PICTURE, [Face(points + TEMPLATE**2)])
    if name == "gallery":
        return [*model.gallery().scores(features)[0], model.gallery().threshold]
    if name == "appearance":
        return features[0, :3].tolist()
    return [value[0] for value in model.two_class().predict(features) if value is not None]


@pytest.mark.parametrize(
    ("name", "wanted"),
    [
        ("process", [-0.225, 0.215, 0.333]),
        ("sparse", [-0.898, 0.142]),
        ("gallery", [-2.286, 1.119, 0.757, 0.25]),
        ("appearance", [-0.721, 0.671, -0.319]),
    ],
)
def test_format_1(name, wanted):
    assert answer(ModelStore(FORMATS / "1"), name) == pytest.approx(wanted, abs=0.02)


def test_the_current_format_has_samples():
    assert (FORMATS / str(FORMAT)).is_dir()
