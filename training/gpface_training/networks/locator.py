"""Trains the locator: from a rough crop to five points and whether it shows a face."""

import cmath
from pathlib import Path
from random import Random

import cv2
import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from gpface import windows
from gpface.alignment import MIRRORED_ORDER, TEMPLATE, Similarity, crop, grey
from gpface.arrays import Pixels, Points
from gpface.detectors.cascade import Cascade
from gpface.picture import Picture
from gpface_training.networks import augment
from gpface_training.networks.corpus import Corpus, TrainingFace
from gpface_training.networks.layers import convolution, stages, standardise
from gpface_training.networks.optimise import optimise
from gpface_training.networks.scenery import scene
from gpface_training.networks.towers import as_batch

_FACES, _NON_FACES = 88, 40
_SCENES = 4000
# The eyes count double: callers read them, and they settle the roll.
_POINT_WEIGHTS = torch.tensor([2, 2, 1, 1, 1]) / 7
_TEMPLATE = torch.from_numpy(TEMPLATE.view(float).reshape(5, 2)).float()

Spot = tuple[Picture, Similarity]


class LocatorNetwork(nn.Module):
    """Gives the points in face units, and the log odds that the crop shows a face."""

    def __init__(self) -> None:
        super().__init__()
        self.body = nn.Sequential(
            convolution(1, 16, stride=2, size=4), stages(16, [(32, 1), (48, 1), (96, 0)])
        )
        self.head = nn.Sequential(nn.Linear(96 * 9, 128), nn.ReLU(), nn.Linear(128, 11))

    def forward(self, pixels: Tensor) -> tuple[Tensor, Tensor]:
        outputs = self.head(self.body(standardise(pixels)).flatten(1)).float()
        return _TEMPLATE + outputs[:, :10].reshape(-1, 5, 2) / 8, outputs[:, 10]


def train_locator(corpus: Corpus, steps: int, checkpoint: Path) -> LocatorNetwork:
    portraits = corpus.faces("portraits", "network")
    coarse = corpus.faces("fairface32", "network", taught=True)
    held_out = corpus.faces("portraits", "validation")
    scenes = [Picture(scene(np.random.default_rng(n), 128)) for n in range(min(steps, _SCENES))]
    false_alarms = _false_alarms(scenes, portraits[: len(scenes)])

    def batch_loss(network: nn.Module, rng: Random) -> Tensor:
        pairs = [_face(rng.choice(rng.choice((portraits, coarse))), rng) for _ in range(_FACES)]
        spots = [_non_face(rng, portraits, scenes, false_alarms) for _ in range(_NON_FACES)]
        crops = [pixels for pixels, _ in pairs] + [_rough_crop(*spot, rng) for spot in spots]
        points, odds = network(as_batch(crops))
        is_face = (torch.arange(len(crops)) < _FACES).float()
        misses = _distances(points[:_FACES], [target for _, target in pairs])
        point_loss = (misses * _POINT_WEIGHTS).sum(1).mean()
        return 10 * point_loss + functional.binary_cross_entropy_with_logits(odds, is_face)

    def validate(network: nn.Module) -> str:
        rng = Random(0)
        pairs = [_face(face, rng) for face in held_out]
        points, odds = network(as_batch([pixels for pixels, _ in pairs]))
        misses = _distances(points, [target for _, target in pairs])[:, :2]
        eye_error = misses.mean() / abs(TEMPLATE[1] - TEMPLATE[0])
        return f"eye error {eye_error:.1%} in one pass, {(odds > 0).float().mean():.1%} kept"

    network = LocatorNetwork()
    optimise(network, batch_loss, validate, steps, checkpoint, rate=0.004, decay=0.05)
    return network


def _distances(points: Tensor, targets: list[Points]) -> Tensor:
    wanted = torch.view_as_real(torch.from_numpy(np.stack(targets))).float()
    return ((points - wanted).square().sum(2) + 1e-6).sqrt()


def _face(face: TrainingFace, rng: Random) -> tuple[Pixels, Points]:
    assert face.points is not None
    # Half are as far off as a detector's proposal, half as close as the locator's second pass.
    error = rng.choice((0.35, 1))
    placement = augment.jitter(
        face.placement, rng, shift=0.08 * error, zoom=0.2 * error, degrees=20 * error
    )
    pixels, points = _rough_crop(face.picture, placement, rng), placement.to_face(face.points)
    if rng.random() < 0.5:
        return cv2.flip(pixels, 1)[..., None], -points.conj()[MIRRORED_ORDER]
    return pixels, points


def _non_face(
    rng: Random, portraits: list[TrainingFace], scenes: list[Picture], false_alarms: list[Spot]
) -> Spot:
    kind = rng.random()
    if kind < 0.4 and false_alarms:
        picture, placement = rng.choice(false_alarms)
        return picture, augment.jitter(placement, rng, shift=0.06, zoom=0.15, degrees=15)
    if kind < 0.6:
        middle = Similarity(64 + 64j, 50)
        return rng.choice(scenes), augment.jitter(middle, rng, shift=0.7, zoom=0.6, degrees=25)
    face = rng.choice(portraits)
    if kind < 0.68:  # upside down: skin and hair, in the wrong arrangement
        upturned = Similarity(face.placement.centre, -face.placement.axis)
        return face.picture, augment.jitter(upturned, rng, shift=0.15, zoom=0.3, degrees=30)
    if kind < 0.8:  # one part of a face
        part = Similarity(face.placement.centre, face.placement.axis * 0.28)
        return face.picture, augment.jitter(part, rng, shift=1, zoom=0.2, degrees=25)
    offset = cmath.rect(rng.uniform(0.6, 1.3), rng.gauss(cmath.pi / 2, 1.3))
    beside = Similarity(
        face.placement.centre + face.placement.axis * offset, face.placement.axis * 0.6
    )
    return face.picture, augment.jitter(beside, rng, shift=0, zoom=0.3, degrees=60)


def _false_alarms(scenes: list[Picture], portraits: list[TrainingFace]) -> list[Spot]:
    """What the cascade takes for faces in scenery, and in portraits turned on their side."""
    cascade = Cascade()
    turned = [Picture(cv2.transpose(face.picture.level(0))) for face in portraits]
    alarms = [
        (picture, placement) for picture in scenes for placement in cascade.hits(picture.level(0))
    ]
    for picture, face in zip(turned, portraits, strict=True):
        centre, size = face.placement.centre.conjugate() * 1j, abs(face.placement.axis)
        alarms += [
            (picture, placement)
            for placement in cascade.hits(picture.level(0))
            if abs(placement.centre - centre) > 0.5 * size or abs(placement.axis) < 0.4 * size
        ]
    return alarms


def _rough_crop(picture: Picture, placement: Similarity, rng: Random) -> Pixels:
    pixels = grey(crop(picture, placement, windows.LOCATOR))
    if rng.random() < 0.6:
        pixels = augment.relight(pixels, rng, 1)
    if rng.random() < 0.2:
        pixels = augment.cover(pixels, rng, 0.55)
    if rng.random() < 0.25:
        pixels = augment.degrade(pixels, rng, 0.55 * rng.random())
    if rng.random() < 0.2:
        pixels = augment.cut_surroundings(pixels, rng, 0.2)
    return pixels[..., None]
