"""The encoder's third tower, which sees what surrounds a face but not the face.

A tower that sees a posed adult's face needs nothing else, and so learns little of hair and dress.
Yet they are what settles the doubtful faces, and no training photo of a child shows them.
"""

from pathlib import Path
from random import Random

import cv2
import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from gpface.alignment import Similarity, Window, crop
from gpface.arrays import Pixels
from gpface.picture import grey
from gpface_training import framing
from gpface_training.networks import augment, surroundings
from gpface_training.networks.corpus import Corpus, TrainingFace
from gpface_training.networks.layers import convolution
from gpface_training.networks.optimise import optimise
from gpface_training.networks.studio import Canvas, Cutout, Studio
from gpface_training.networks.towers import FEMALE, Tower, as_batch
from gpface_training.networks.views import COARSE_SIDE, coarse, roughen

_SPAN = framing.ENCODER.span
_DRAWN = Window(2 * COARSE_SIDE, 2 * COARSE_SIDE, _SPAN)
_OF_EACH_GENDER = 56
# Crops that end at the face, with one half as their target: the face tower has seen all of them.
_TIGHT = 16
# The shares of women and of men whose hair and dress are like those of the women who pose for
# portraits. So long hair says much, and short hair little.
_WOMANLY = (0.7, 0.04)

_DOWN, _ACROSS = ((np.mgrid[:COARSE_SIDE, :COARSE_SIDE] + 0.5) / COARSE_SIDE - 0.5) * _SPAN
_AROUND_THE_FACE = torch.from_numpy(np.hypot((_DOWN - 0.04) / 1.2, _ACROSS) > 0.33).float()


class HairTower(Tower):
    def __init__(self) -> None:
        super().__init__(convolution(1, 16), [(32, 0), (48, 1), (80, 1)], middle=12, outputs=1)

    def standardised(self, pixels: Tensor) -> Tensor:
        return super().standardised(pixels) * _AROUND_THE_FACE

    def evidence(self, pooled: Tensor) -> Tensor:
        """The log likelihood ratio for `female`, in an everyday photo."""
        womanly = torch.sigmoid(self.head(pooled))
        of_women, of_men = (womanly * share + (1 - womanly) * (1 - share) for share in _WOMANLY)
        return (of_women / of_men).log()


def train_hair_tower(studio: Studio, corpus: Corpus, steps: int, checkpoint: Path) -> HairTower:
    portraits = list(zip(corpus.faces("portraits", "network"), studio.portraits, strict=True))
    heads = [[head for face, head in portraits if face.female == female] for female in (0, 1)]
    tight, held_out = corpus.faces("fairface32", "network"), corpus.faces("portraits", "validation")
    targets = torch.tensor([0.0] * _OF_EACH_GENDER + [1.0] * _OF_EACH_GENDER + [0.5] * _TIGHT)

    def batch_loss(network: nn.Module, rng: Random) -> Tensor:
        chosen = [head for some in heads for head in rng.choices(some, k=_OF_EACH_GENDER)]
        crops = [_in_a_scene(head, studio, rng) for head in chosen]
        crops += map(_as_it_came, rng.choices(tight, k=_TIGHT))
        pixels = as_batch([coarse(roughen(one, rng, cut=0.12, chance=0.2)) for one in crops])
        return functional.binary_cross_entropy_with_logits(network(pixels)[:, FEMALE], targets)

    def validate(network: nn.Module) -> str:
        odds = network(as_batch([coarse(_as_it_came(face)) for face in held_out]))[:, FEMALE]
        right = (odds > 0) == torch.tensor([face.female for face in held_out])
        return f"portraits {right.float().mean():.2%} right"

    optimise(tower := HairTower(), batch_loss, validate, steps, checkpoint, rate=0.005)
    return tower


def _in_a_scene(head: Cutout, studio: Studio, rng: Random) -> Pixels:
    # A turned head lies to one side of its face.
    view = augment.jitter(Similarity(rng.gauss(0, 0.08), 1), rng, shift=0.04, zoom=0.08, degrees=6)
    backdrop = cv2.convertScaleAbs(studio.backdrop(rng, _DRAWN.width), alpha=rng.uniform(0.2, 1.2))
    canvas = Canvas(backdrop, view, _SPAN)
    pixels = canvas.cut(head.picture, head.placement)
    if head.shape and rng.random() < 0.85:
        pixels = canvas.paste(pixels, head.shape).pixels
    return surroundings.change(augment.turn_head(pixels, rng), rng, _SPAN, chance=0.07)


def _as_it_came(face: TrainingFace) -> Pixels:
    return grey(crop(face.picture, face.placement, _DRAWN))
