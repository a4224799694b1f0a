"""The encoder's two towers, and how each is trained.

The face tower sees the inner face, grey and coarse, as all the training data show it. The context
tower adds the colour, detail and hair that only the portraits have.
"""

from collections.abc import Callable, Sequence
from itertools import accumulate
from pathlib import Path
from random import Random

import cv2
import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from gpface.alignment import Similarity, crop, grey
from gpface.arrays import Pixels
from gpface_training import framing
from gpface_training.networks import augment
from gpface_training.networks.corpus import AGE_BANDS, Corpus, Source, TrainingFace
from gpface_training.networks.layers import convolution, stages, standardise
from gpface_training.networks.optimise import optimise
from gpface_training.networks.scenery import scenery_patch

BATCH = 256
# Crops without a face, with one half as their target, so that the unfamiliar scores near zero.
_FACELESS = 4
_AGE_WEIGHT = 0.4

# A tower's input for a face: clean without a generator, else augmented, perhaps from the portraits.
View = Callable[[TrainingFace, Random | None, Sequence[TrainingFace]], Pixels]


class Tower(nn.Module):
    """Gives the log odds of `female`, then of being older than each age band."""

    def __init__(self, stem: nn.Module, channels: int, plan: Sequence[tuple[int, int]]) -> None:
        super().__init__()
        self.body = nn.Sequential(stem, stages(channels, plan))
        self.head = nn.Linear(plan[-1][0], len(AGE_BANDS))

    def pooled(self, pixels: Tensor) -> Tensor:
        maps: Tensor = self.body(standardise(pixels))
        return maps.mean((2, 3))

    def forward(self, pixels: Tensor) -> Tensor:
        outputs: Tensor = self.head(functional.dropout(self.pooled(pixels), 0.1, self.training))
        return outputs.float()


def face_tower() -> Tower:
    return Tower(convolution(1, 16), 16, [(48, 1), (96, 2), (160, 2)])


def context_tower() -> Tower:
    return Tower(convolution(3, 16, stride=3, size=5), 16, [(32, 1), (64, 1), (128, 1)])


def face_view(face: TrainingFace, rng: Random | None, _: Sequence[TrainingFace]) -> Pixels:
    if rng is None:
        pixels = grey(crop(face.picture, face.placement, framing.INNER_FACE))
    else:
        placement = augment.jitter(face.placement, rng, shift=0.03, zoom=0.06, degrees=5)
        pixels = crop(face.picture, placement, framing.INNER_FACE)
        if face.points is not None and rng.random() < 0.5:
            pixels = augment.turn_head(augment.replace_backdrop(pixels, rng, 0.55), rng)
        pixels = _roughen(grey(pixels), rng, cut=0.14, chance=0.2 if face.points is None else 0.4)
    return cv2.resize(pixels, (32, 32), interpolation=cv2.INTER_AREA)[..., None]


def context_view(
    face: TrainingFace, rng: Random | None, portraits: Sequence[TrainingFace]
) -> Pixels:
    if rng is None:
        return crop(face.picture, face.placement, framing.ENCODER)
    change = augment.jitter(Similarity(0, 1), rng, shift=0.035, zoom=0.07, degrees=6)
    pixels = crop(face.picture, face.placement.place(change), framing.ENCODER)
    if face.points is None:
        pixels = _roughen(pixels, rng, cut=0.28, chance=0.15)
    else:
        # Hair and dress give the answer in posed portraits far more often than they do elsewhere.
        if rng.random() < 0.35:
            other = rng.choice(portraits)
            surroundings = crop(other.picture, other.placement.place(change), framing.ENCODER)
            pixels = augment.transplant(pixels, surroundings, 0.32)
        if rng.random() < 0.7:
            pixels = augment.replace_backdrop(pixels, rng, 0.37)
        pixels = _roughen(augment.turn_head(pixels, rng), rng, cut=0.3, chance=0.45)
    if rng.random() < 0.35:
        pixels = cv2.cvtColor(grey(pixels), cv2.COLOR_GRAY2RGB)
    return pixels


def _roughen(pixels: Pixels, rng: Random, *, cut: float, chance: float) -> Pixels:
    if rng.random() < 0.8:
        pixels = augment.relight(pixels, rng, 0.5 + 1.5 * chance)
    if rng.random() < chance + 0.1:
        pixels = augment.cover(pixels, rng, 0.9 if rng.random() < 0.15 else 0.5)
    if rng.random() < chance:
        pixels = augment.degrade(pixels, rng, rng.random() ** 1.5)
    if rng.random() < chance:
        pixels = augment.cut_surroundings(pixels, rng, cut)
    return cv2.flip(pixels, 1) if rng.random() < 0.5 else pixels


def as_batch(crops: Sequence[Pixels]) -> Tensor:
    return torch.from_numpy(np.stack(crops)).permute(0, 3, 1, 2).float()


def train_tower(
    tower: Tower,
    view: View,
    corpus: Corpus,
    portrait_share: float,
    steps: int,
    checkpoint: Path,
    rate: float,
) -> Tower:
    shares: dict[Source, float] = {"fairface32": 1 - portrait_share, "portraits": portrait_share}
    faces: list[TrainingFace] = []
    weights: list[float] = []
    for source, share in shares.items():
        found = corpus.faces(source, "network")
        for female in (False, True):
            same = [face for face in found if face.female == female]
            faces += same
            weights += [share / len(same)] * len(same)
    portraits = [face for face in faces if face.points is not None]
    cumulative = list(accumulate(weights))
    held_out = {source: corpus.faces(source, "validation") for source in shares}

    def batch_loss(network: nn.Module, rng: Random) -> Tensor:
        chosen = rng.choices(faces, cum_weights=cumulative, k=BATCH - _FACELESS)
        crops = [view(face, rng, portraits) for face in chosen]
        size, _, channels = crops[0].shape
        crops += [scenery_patch(rng, size)[..., :channels] for _ in range(_FACELESS)]
        targets = torch.full((BATCH, len(AGE_BANDS)), 0.5)
        targets[: len(chosen)] = _targets(chosen)
        losses = functional.binary_cross_entropy_with_logits(
            network(as_batch(crops)), targets, reduction="none"
        ).mean(0)
        return losses[0] + _AGE_WEIGHT * losses[1:].sum() / 2

    def validate(network: nn.Module) -> str:
        return "; ".join(f"{name} {_score(network, view, held)}" for name, held in held_out.items())

    optimise(tower, batch_loss, validate, steps, checkpoint, rate=rate)
    return tower


def _targets(faces: Sequence[TrainingFace]) -> Tensor:
    older = range(len(AGE_BANDS) - 1)
    rows = [[face.female, *(face.age_band > band for band in older)] for face in faces]
    return torch.tensor(rows, dtype=torch.float32)


def _score(network: nn.Module, view: View, faces: Sequence[TrainingFace]) -> str:
    batches = as_batch([view(face, None, ()) for face in faces]).split(BATCH)
    odds = torch.cat([(network(batch) + network(batch.flip(3)))[:, 0] / 2 for batch in batches])
    female = _targets(faces)[:, 0]
    log_loss = functional.binary_cross_entropy_with_logits(odds, female)
    return f"{((odds > 0) == female).float().mean():.2%} right, log loss {log_loss:.4f}"
