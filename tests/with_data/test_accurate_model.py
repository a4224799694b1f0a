"""The `accurate` model, fetched from the hub as users do it."""

import numpy as np
import pytest

from gpface import load_model
from gpface.accurate.source import WEIGHTS
from gpface_training.data.photos import read_photos
from gpface_training.evaluation.evaluate import evaluate
from tests.pictures import MAN, WOMAN, opened


@pytest.fixture(scope="module")
def accurate(accurate_store):
    return load_model("accurate", store=accurate_store.root)


def test_the_int8_graph_agrees_with_the_makers_own_code(accurate):
    torch, transformers = map(pytest.importorskip, ("torch", "transformers"))
    crops = np.stack([np.asarray(opened(one).resize((224, 224))) for one in (MAN, WOMAN)])
    tower = transformers.SiglipVisionModel.from_pretrained(
        WEIGHTS.repository, revision=WEIGHTS.revision
    )
    with torch.inference_mode():
        wanted = tower(torch.from_numpy(crops).permute(0, 3, 1, 2) / 127.5 - 1).pooler_output
    ours = np.array([accurate.classifier.backbone.network(crop)[0] for crop in crops])
    cosines = ours @ torch.nn.functional.normalize(wanted).numpy().T
    assert cosines.diagonal().min() > 0.97 > cosines[0, 1]


def test_it_mends_many_of_the_bundled_models_errors(data_set, builtin, model, accurate):
    photos = read_photos(data_set("fairface448"))[::2]
    first, second = (evaluate(one, photos, builtin) for one in (model, accurate))
    assert second.accuracy.rate > max(0.88, first.accuracy.rate + 0.03)
    assert second.calibration_error < 0.07
