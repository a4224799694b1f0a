"""The encoder's last layer: from the towers' pooled maps to the features that a kernel sees."""

from collections.abc import Sequence
from random import Random

import numpy as np
import torch
from sklearn.linear_model import Ridge
from torch import Tensor, nn
from torch.nn import functional

from gpface.arrays import Floats, Pixels
from gpface_training.networks.corpus import Corpus, TrainingFace
from gpface_training.networks.distilled import COMPONENTS
from gpface_training.networks.export import ServedEncoder
from gpface_training.networks.prompts import ATTRIBUTES
from gpface_training.networks.towers import DISTILLED, FEMALE, OLDER
from gpface_training.networks.views import context_view, lenders_among

_SAMPLE, _RIDGE = 1500, 100
# Under one, as the other towers see some of the hair too.
_HAIR_WEIGHT = 0.7
# For each block of features: its size, and its standard deviation as a whole, first as it is
# served, so that one length scale suits any attribute, and then as the gender model weighs it.
_BLOCKS = {
    "face tower's log odds": (1, 0.4, 1.0),
    "context tower's log odds": (1, 0.4, 1.0),
    "age": (1, 1.0, 0.15),
    "attributes": (ATTRIBUTES, 1.7, 0.05),
    "distilled": (COMPONENTS, 1.4, 0.1),
    "the rest": (21, 0.8, 0.2),
}
_SIZES, _AS_SERVED, _FOR_GENDER = map(np.array, zip(*_BLOCKS.values(), strict=True))
GENDER_WEIGHTS: Floats = np.repeat(_FOR_GENDER / _AS_SERVED, _SIZES)


def usual_crops(corpus: Corpus) -> Pixels:
    """Of both sets, half of them roughened."""
    rng = Random(0)
    faces = corpus.faces("portraits", "network")[:_SAMPLE]
    faces += corpus.faces("fairface32", "network")[:_SAMPLE]
    lenders = lenders_among(faces)
    rng.shuffle(faces)
    return np.stack([context_view(face, rng.choice((rng, None)), lenders) for face in faces])


def fit_attributes(encoder: ServedEncoder, faces: Sequence[TrainingFace], scores: Floats) -> Tensor:
    """A row for each column of `scores`, which predicts it in deviations from the pooled maps."""
    rng, lenders = Random(0), lenders_among(faces)
    crops = [context_view(face, None if at % 4 else rng, lenders) for at, face in enumerate(faces)]
    pooled = _pooled(encoder, np.stack(crops)).numpy()
    return torch.from_numpy(Ridge(_RIDGE * pooled.var()).fit(pooled, scores / scores.std(0)).coef_)


@torch.no_grad()
def fit_projection(encoder: ServedEncoder, crops: Pixels, attributes: Tensor) -> nn.Linear:
    """The towers' outputs and the attributes, then the principal components of the rest.

    The components carry pose and picture quality, which tell the kernel how far the log odds can
    be trusted and when a face is unlike the training data.
    """
    pooled = _pooled(encoder, crops)
    centred = pooled - pooled.mean(0)

    heads = torch.block_diag(encoder.face.head.weight, encoder.context.head.weight)
    face, context = functional.pad(heads, (0, pooled.shape[1] - heads.shape[1])).chunk(2)
    # In both, so that it counts once however the kernel weighs the two.
    face[FEMALE, -1] = context[FEMALE, -1] = _HAIR_WEIGHT
    both = face + context
    age = both[OLDER].sum(0, keepdim=True)
    blocks = [rows.double() for rows in (face[[FEMALE]], context[[FEMALE]], age)]
    rest = _unexplained(centred, torch.cat(blocks))[: _SIZES[-1]]
    blocks += [attributes, both[DISTILLED].double(), rest]

    weight = torch.cat(
        [
            rows * wanted / (centred @ rows.T).var(0).sum().sqrt()
            for rows, wanted in zip(blocks, _AS_SERVED.tolist(), strict=True)
        ]
    )
    layer = nn.Linear(*weight.T.shape)
    layer.weight.copy_(weight)
    layer.bias.copy_(-weight @ pooled.mean(0))
    return layer


@torch.no_grad()
def _pooled(encoder: ServedEncoder, crops: Pixels) -> Tensor:
    batches = torch.from_numpy(crops).split(64)
    return torch.cat([encoder.eval().pooled(batch) for batch in batches]).double()


def _unexplained(centred: Tensor, known: Tensor) -> Tensor:
    explained = torch.linalg.lstsq(centred @ known.T, centred).solution
    to_rest = torch.eye(centred.shape[1]) - known.T @ explained
    components: Tensor = torch.linalg.svd(centred @ to_rest, full_matrices=False).Vh @ to_rest.T
    return components
