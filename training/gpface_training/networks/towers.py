"""The two towers of the encoder that read the face, and how each is trained.

The face tower sees the inner face, grey and coarse, as all the training data show it. The context
tower adds the colour, detail and hair that only the portraits have.
"""

from collections import Counter
from collections.abc import Sequence
from itertools import accumulate
from pathlib import Path
from random import Random

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from gpface.arrays import Floats, Pixels
from gpface_training.networks.corpus import AGE_BANDS, Corpus, Source, TrainingFace
from gpface_training.networks.distilled import COMPONENTS
from gpface_training.networks.layers import convolution, stages, standardise_by_middle
from gpface_training.networks.optimise import optimise
from gpface_training.networks.scenery import scenery_patch
from gpface_training.networks.views import View, lenders_among

BATCH = 192
# A tower gives the log odds of `female`, those of being older than each age band but the last, and
# the backbone's components.
FEMALE, OLDER, DISTILLED = 0, slice(1, len(AGE_BANDS)), slice(len(AGE_BANDS), None)
# Crops without a face, with one half as their target, so that the unfamiliar scores near zero.
_FACELESS = 3
_AGE_WEIGHT, _DISTILLED_WEIGHT = 0.35, 1.0
# Rare ages are drawn more often: in proportion to their number to this power.
_AGE_EVENNESS = 0.7


class Tower(nn.Module):
    def __init__(
        self,
        stem: nn.Module,
        plan: Sequence[tuple[int, int]],
        middle: int,
        outputs: int = len(AGE_BANDS) + COMPONENTS,
    ) -> None:
        """`middle` is the width in pixels of the part that is surely skin, eyes and mouth."""
        super().__init__()
        self.middle, width = middle, plan[-1][0]
        self.body = nn.Sequential(stem, stages(16, plan))
        # Faces are aligned, so it matters where a feature is found.
        self.places = nn.Parameter(torch.ones(width, 4, 4))
        self.head = nn.Linear(width, outputs)

    def standardised(self, pixels: Tensor) -> Tensor:
        return standardise_by_middle(pixels, self.middle)

    def pool(self, standardised: Tensor) -> Tensor:
        maps: Tensor = self.body(standardised)
        return (maps * self.places).mean((2, 3))

    def forward(self, pixels: Tensor) -> Tensor:
        pooled = self.pool(self.standardised(pixels))
        outputs: Tensor = self.head(functional.dropout(pooled, 0.05, self.training))
        return outputs.float()


def face_tower() -> Tower:
    return Tower(convolution(1, 16), [(48, 1), (96, 2), (160, 2)], middle=18)


def context_tower() -> Tower:
    return Tower(convolution(3, 16, stride=3, size=5), [(32, 1), (96, 1), (192, 1)], middle=36)


def as_batch(crops: Sequence[Pixels]) -> Tensor:
    return torch.from_numpy(np.stack(crops)).permute(0, 3, 1, 2).float()


def train_tower(
    tower: Tower,
    view: View,
    corpus: Corpus,
    components: Floats,
    portrait_share: float,
    steps: int,
    checkpoint: Path,
    rate: float,
    morphed: int,
) -> Tower:
    """`components` has a row for each of the first portraits. `morphed` is a number in a batch."""
    shares: dict[Source, float] = {"portraits": portrait_share, "fairface32": 1 - portrait_share}
    faces: list[TrainingFace] = []
    weights: list[float] = []
    for source, share in shares.items():
        found = corpus.faces(source, "network")
        faces += found
        weights += [share * weight for weight in _drawing_weights(found)]
    lenders, cumulative = lenders_among(faces), list(accumulate(weights))
    labels, taught = _labels(faces), torch.from_numpy(components).float()
    held_out = {source: corpus.faces(source, "validation") for source in shares}

    def batch_loss(network: nn.Module, rng: Random) -> Tensor:
        chosen = rng.choices(range(len(faces)), cum_weights=cumulative, k=BATCH - _FACELESS)
        crops = [view(faces[at], rng, lenders) for at in chosen]
        size, _, channels = crops[0].shape
        crops += [scenery_patch(rng, size)[..., :channels] for _ in range(_FACELESS)]
        pixels, rows = as_batch(crops), torch.tensor(chosen)
        targets = functional.pad(labels[rows], (0, 0, 0, _FACELESS), value=0.5)
        if morphed:
            _morph(tower, pixels[:morphed], targets[:morphed], rng)
        outputs = network(pixels)
        losses = functional.binary_cross_entropy_with_logits(
            outputs[:, : OLDER.stop], targets, reduction="none"
        ).mean(0)
        known = (rows < len(taught)) & (torch.arange(len(rows)) >= morphed)
        misses = outputs[: len(rows)][known, DISTILLED] - taught[rows[known]]
        distilled = misses.square().mean(1).sum() / ((BATCH - morphed) * portrait_share**0.5)
        return losses[FEMALE] + _AGE_WEIGHT * losses[OLDER].sum() + _DISTILLED_WEIGHT * distilled

    def validate(network: nn.Module) -> str:
        return "; ".join(f"{name} {_score(network, view, held)}" for name, held in held_out.items())

    optimise(tower, batch_loss, validate, steps, checkpoint, rate=rate)
    return tower


def _morph(tower: Tower, pixels: Tensor, targets: Tensor, rng: Random) -> None:
    """Mixup (Zhang et al., 2018), in place. Aligned faces blend into faces that could exist."""
    shares = torch.tensor([rng.uniform(0, 0.5) for _ in targets])[:, None]
    even = tower.standardised(pixels)
    pixels.copy_(128 + 40 * even.lerp(even.roll(1, 0), shares[..., None, None]))
    targets.lerp_(targets.roll(1, 0), shares)


def _drawing_weights(faces: Sequence[TrainingFace]) -> list[float]:
    """They sum to one, and at each age women and men are drawn equally."""
    ages = Counter(face.age_band for face in faces)
    alike = Counter((face.age_band, face.female) for face in faces)
    weights = [ages[f.age_band] ** _AGE_EVENNESS / alike[f.age_band, f.female] for f in faces]
    total = sum(weights)
    return [weight / total for weight in weights]


def _labels(faces: Sequence[TrainingFace]) -> Tensor:
    older = range(len(AGE_BANDS) - 1)
    rows = [[face.female, *(face.age_band > band for band in older)] for face in faces]
    return torch.tensor(rows, dtype=torch.float32)


def _score(network: nn.Module, view: View, faces: Sequence[TrainingFace]) -> str:
    batches = as_batch([view(face, None, {}) for face in faces]).split(BATCH)
    odds = torch.cat([(network(batch) + network(batch.flip(3))) / 2 for batch in batches])
    labels = _labels(faces)
    log_loss = functional.binary_cross_entropy_with_logits(odds[:, FEMALE], labels[:, FEMALE])
    right = ((odds[:, FEMALE] > 0) == labels[:, FEMALE]).float().mean()
    bands_off = ((odds[:, OLDER] > 0) != labels[:, OLDER]).sum(1).float().mean()
    return f"{right:.2%} right, log loss {log_loss:.4f}, age {bands_off:.3f} bands off"
