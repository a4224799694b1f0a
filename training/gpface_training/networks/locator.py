"""Trains the locator: from a rough crop to five points and whether it shows a person's face."""

import cmath
import math
from pathlib import Path
from random import Random
from typing import NamedTuple

import cv2
import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from gpface.alignment import Similarity, crop
from gpface.arrays import Pixels, Points
from gpface_training import framing
from gpface_training.framing import MIRRORED_ORDER, TEMPLATE
from gpface_training.networks import augment
from gpface_training.networks.layers import convolution, stages, standardise
from gpface_training.networks.optimise import optimise
from gpface_training.networks.scenes import Spot
from gpface_training.networks.studio import Canvas, Studio
from gpface_training.networks.towers import as_batch

_FACES, _NON_FACES = 76, 52
# The eyes count double: callers read them, and they settle the roll.
_POINT_WEIGHTS = torch.tensor([2, 2, 1, 1, 1]) / 7
_TEMPLATE = torch.from_numpy(TEMPLATE.points.view(float).reshape(5, 2)).float()
# Of the points' loss beside the judgement's. Only the portraits show where the irises are.
_PORTRAIT_WEIGHT, _OTHER_WEIGHT = 22.0, 4.0
_FACE = Similarity(0, 1)


class _Example(NamedTuple):
    pixels: Pixels
    points: Points
    weight: float


class LocatorNetwork(nn.Module):
    """Gives the points in face units, and the log odds that the crop shows a face."""

    def __init__(self) -> None:
        super().__init__()
        self.hidden = nn.Sequential(
            convolution(1, 16, stride=2, size=4),
            stages(16, [(32, 1), (64, 1), (96, 1)]),
            # A dense layer, as a convolution over the whole map, which can run in int8.
            nn.Conv2d(96, 128, 3),
            nn.ReLU(),
        )
        self.head = nn.Linear(128, 11)

    def forward(self, pixels: Tensor) -> tuple[Tensor, Tensor]:
        return self.outputs(self.hidden(standardise(pixels)).flatten(1))

    def outputs(self, hidden: Tensor) -> tuple[Tensor, Tensor]:
        outputs = self.head(hidden).float()
        return _TEMPLATE + outputs[:, :10].reshape(-1, 5, 2) / 8, outputs[:, 10]


def train_locator(
    network: LocatorNetwork,
    studio: Studio,
    held_out: Studio,
    false_alarms: list[Spot],
    steps: int,
    checkpoint: Path,
    rate: float,
) -> None:
    def batch_loss(network: nn.Module, rng: Random) -> Tensor:
        faces = [_face(studio, rng) for _ in range(_FACES)]
        crops = [face.pixels for face in faces]
        crops += [_non_face(studio, rng, false_alarms) for _ in range(_NON_FACES)]
        points, odds = network(as_batch(crops))
        is_face = (torch.arange(len(crops)) < _FACES).float()
        misses = _distances(points[:_FACES], [face.points for face in faces])
        point_loss = (
            torch.tensor([face.weight for face in faces]) @ misses @ _POINT_WEIGHTS / _FACES
        )
        return point_loss + functional.binary_cross_entropy_with_logits(odds, is_face)

    def validate(network: nn.Module) -> str:
        rng, count = Random(0), min(steps, 1500)
        faces = [_face(held_out, rng) for _ in range(count)]
        points, odds = network(as_batch([face.pixels for face in faces]))
        others = [_non_face(held_out, rng, held_out.scenes.false_alarms) for _ in range(count)]
        misses = _distances(points, [face.points for face in faces])[:, :2]
        eye_error = misses.mean() / abs(TEMPLATE.points[1] - TEMPLATE.points[0])
        return (
            f"eye error {eye_error:.1%} in one pass, "
            f"{(odds > 0).float().mean():.1%} of faces kept, "
            f"{(network(as_batch(others))[1] > 0).float().mean():.1%} of the rest"
        )

    optimise(network, batch_loss, validate, steps, checkpoint, rate=rate, decay=0.05)


def usual_inputs(studio: Studio) -> list[Pixels]:
    rng = Random(0)
    crops = [
        _face(studio, rng).pixels if rng.random() < 0.7 else _non_face(studio, rng, [])
        for _ in range(1024)
    ]
    return np.split(np.stack(crops)[..., 0], 8)


def _distances(points: Tensor, targets: list[Points]) -> Tensor:
    wanted = torch.view_as_real(torch.from_numpy(np.stack(targets))).float()
    return ((points - wanted).square().sum(2) + 1e-6).sqrt()


def _canvas(studio: Studio, rng: Random, view: Similarity) -> Canvas:
    return Canvas(studio.backdrop(rng, framing.LOCATOR.width), view, framing.LOCATOR.span)


def _misplaced(placement: Similarity, rng: Random) -> Similarity:
    """Half are as far off as a detector's proposal, half as close as the locator's second pass."""
    error = rng.choice((0.35, 1))
    return augment.jitter(placement, rng, shift=0.07 * error, zoom=0.17 * error, degrees=20 * error)


def _face(studio: Studio, rng: Random) -> _Example:
    view = _misplaced(_FACE, rng)
    pixels, face = studio.face(rng, _canvas(studio, rng, view))
    pixels, points = _roughened(pixels, rng), view.to_face(face.points)
    if rng.random() < 0.5:
        pixels, points = cv2.flip(pixels, 1)[..., None], -points.conj()[MIRRORED_ORDER]
    return _Example(pixels, points, _PORTRAIT_WEIGHT if face.shape else _OTHER_WEIGHT)


def _non_face(studio: Studio, rng: Random, false_alarms: list[Spot]) -> Pixels:
    kind = rng.random()
    if kind < 0.38 and false_alarms:
        picture, placement = rng.choice(false_alarms)
        pixels = crop(picture, _misplaced(placement, rng), framing.LOCATOR)
    elif kind < 0.72:
        pixels = studio.decoy(rng, _canvas(studio, rng, _misplaced(_FACE, rng)))
    elif kind < 0.8:
        pixels = studio.backdrop(rng, framing.LOCATOR.width)
    else:
        pixels, _ = studio.face(rng, _canvas(studio, rng, _wrong_view(rng)))
    return _roughened(cv2.flip(pixels, 1) if rng.random() < 0.5 else pixels, rng)


def _wrong_view(rng: Random) -> Similarity:
    """A face turned too far to be set upright, one part of a face, or a place beside one."""
    kind = rng.random()
    if kind < 0.45:
        return _misplaced(Similarity(0, cmath.rect(1, math.pi + rng.uniform(-1.3, 1.3))), rng)
    if kind < 0.7:
        return augment.jitter(Similarity(0, 0.3), rng, shift=1, zoom=0.2, degrees=90)
    beside = cmath.rect(rng.uniform(0.6, 1.3), rng.gauss(math.pi / 2, 1.3))
    return augment.jitter(Similarity(beside, 0.6), rng, shift=0, zoom=0.3, degrees=90)


def _roughened(pixels: Pixels, rng: Random) -> Pixels:
    if rng.random() < 0.6:
        pixels = augment.relight(pixels, rng, 1)
    if rng.random() < 0.12:
        pixels = augment.cover(pixels, rng, 0.5)
    if rng.random() < 0.25:
        pixels = augment.degrade(pixels, rng, rng.uniform(-0.1, 0.4))
    if rng.random() < 0.1:
        pixels = augment.darken(pixels, rng, 2 ** rng.uniform(-4.3, -2), rng.uniform(0, 2))
    if rng.random() < 0.2:
        pixels = augment.cut_surroundings(pixels, rng, 0.2)
    return pixels[..., None]
