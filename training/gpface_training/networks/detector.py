"""Trains the built-in detector on made-up scenes of real faces."""

import cmath
import math
from collections import deque
from pathlib import Path
from random import Random
from typing import NamedTuple

import cv2
import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from gpface.alignment import Similarity
from gpface.arrays import Floats, Pixels
from gpface.detectors.builtin import SIZE_IN_STRIDES, STRIDES, local_contrast
from gpface_training.networks import augment
from gpface_training.networks.layers import Residual, convolution
from gpface_training.networks.optimise import optimise
from gpface_training.networks.studio import Canvas, Studio

_SIDE = 128
# Drawing a scene costs more than learning from it, so each is used again, mirrored and turned.
_BATCH, _NEW_SCENES, _KEPT_SCENES = 32, 12, 3000
# The sizes of face, in pixels, that each stride must find. A little beyond, it may.
_SIZES = ((12.5, 29.0), (25.0, 62.0))
_LEEWAY = 1.45
_TILE_SPAN = 2.4


class Scene(NamedTuple):
    contrast: Floats
    faces: list[Similarity]


class DetectorNetwork(nn.Module):
    """Gives a map for each of `STRIDES`. It sees little beyond the face, as context is made up."""

    def __init__(self) -> None:
        super().__init__()
        self.fine = nn.Sequential(
            convolution(1, 16, stride=4, size=6),
            convolution(16, 32, stride=2, size=4),
            Residual(32, 1),
        )
        self.coarse = nn.Sequential(
            convolution(32, 96, stride=2, size=4), Residual(96, 1), convolution(96, 96, size=1)
        )
        self.downward = convolution(96, 32, size=1)
        self.fine_head = nn.Sequential(convolution(32, 32, size=1), _head(32))
        self.coarse_head = _head(96)

    def forward(self, contrast: Tensor) -> tuple[Tensor, Tensor]:
        fine = self.fine(contrast)
        coarse = self.coarse(fine)
        fine = fine + functional.interpolate(self.downward(coarse), scale_factor=2.0)
        return self.fine_head(fine).float(), self.coarse_head(coarse).float()


def _head(channels: int) -> nn.Conv2d:
    head = nn.Conv2d(channels, 6, 1)
    assert head.bias is not None
    nn.init.constant_(head.bias[:1], -4)
    return head


def train_detector(
    studio: Studio, held_out: Studio, steps: int, checkpoint: Path
) -> DetectorNetwork:
    kept: deque[Scene] = deque(maxlen=_KEPT_SCENES)

    def batch_loss(network: nn.Module, rng: Random) -> Tensor:
        kept.extend(draw_scene(studio, rng) for _ in range(_NEW_SCENES))
        return sum(_losses(network, rng.choices(kept, k=_BATCH), rng), torch.zeros(()))

    def validate(network: nn.Module) -> str:
        rng = Random(0)
        scenes = [draw_scene(held_out, rng) for _ in range(min(steps, 400))]
        return "losses " + ", ".join(f"{loss:.3f}" for loss in _losses(network, scenes, rng))

    network = DetectorNetwork()
    optimise(network, batch_loss, validate, steps, checkpoint, rate=0.005, decay=0.03)
    return network


def usual_inputs(studio: Studio) -> list[Floats]:
    rng = Random(0)
    rows = (np.hstack([draw_scene(studio, rng).contrast for _ in range(32)]) for _ in range(8))
    return [row[None, None] for row in rows]


def draw_scene(studio: Studio, rng: Random) -> Scene:
    pixels, faces, taken = studio.backdrop(rng, _SIDE), [], list[Similarity]()
    sizes = [2 ** rng.uniform(3.6, 5) for _ in range(rng.randrange(3))]
    sizes += [2 ** rng.uniform(4.65, 5.95) for _ in range(rng.randrange(6))]
    if rng.random() < 0.06:  # so large that only its parts show, which are not faces
        sizes = [rng.uniform(95, 260)]
    for size in sorted(sizes, reverse=True):
        spot = _free_spot(rng, size, taken)
        if spot is None:
            continue
        is_face = rng.random() < 0.75
        _draw(studio, rng, pixels, spot, is_face, taken)
        taken.append(spot)
        faces += [spot] * is_face
    if rng.random() < 0.5:
        pixels = augment.relight(pixels, rng, 1.2)
    if rng.random() < 0.25:
        pixels = augment.degrade(pixels, rng, rng.uniform(-0.3, 0.1))
    if rng.random() < 0.12:
        pixels = augment.darken(pixels, rng, 2 ** rng.uniform(-4.3, -2), rng.uniform(0, 1.5))
    return Scene(local_contrast(pixels), faces)


def _free_spot(rng: Random, size: float, taken: list[Similarity]) -> Similarity | None:
    """A face may reach over the edge, as in a tight crop."""
    margin = min(0.3 * size, 30)
    for _ in range(6):
        centre = complex(*(rng.uniform(margin, _SIDE - margin) for _ in range(2)))
        if all(abs(centre - other.centre) > 0.55 * (size + abs(other.axis)) for other in taken):
            roll = rng.uniform(-math.pi, math.pi) if rng.random() < 0.25 else rng.gauss(0, 0.22)
            return Similarity(centre, cmath.rect(size, roll))
    return None


def _draw(
    studio: Studio,
    rng: Random,
    pixels: Pixels,
    spot: Similarity,
    is_face: bool,
    taken: list[Similarity],
) -> None:
    """Draws on a square of `pixels` around the spot, sparing the faces that are there already."""
    side = min(_SIDE, round(_TILE_SPAN * abs(spot.axis)))
    left, top = (
        min(max(0, round(at - side / 2)), _SIDE - side)
        for at in (spot.centre.real, spot.centre.imag)
    )
    tile, corner = pixels[top : top + side, left : left + side], complex(left, top)
    view = Similarity((corner + side * (0.5 + 0.5j) - spot.centre) / spot.axis, 1 / spot.axis)
    canvas = Canvas(tile.copy(), view, side)
    drawn = studio.face(rng, canvas)[0] if is_face else studio.decoy(rng, canvas)
    shown = np.ones(tile.shape, np.uint8)
    for other in taken:
        at = other.centre - corner
        cv2.circle(shown, (round(at.real), round(at.imag)), round(0.55 * abs(other.axis)), (0,), -1)
    np.copyto(tile, drawn, where=shown.view(bool))


def _reoriented(scene: Scene, rng: Random) -> Scene:
    contrast, faces = scene
    if rng.random() < 0.5:
        contrast = contrast[:, ::-1]
        faces = [Similarity(_SIDE - f.centre.conjugate(), f.axis.conjugate()) for f in faces]
    quarters = rng.choices(range(4), (0.52, 0.16, 0.16, 0.16))[0]
    middle, turn = _SIDE * (0.5 + 0.5j), (-1j) ** quarters
    turned = Similarity(middle - turn * middle, turn)
    return Scene(np.rot90(contrast, quarters), [turned.place(face) for face in faces])


def _losses(network: nn.Module, scenes: list[Scene], rng: Random) -> list[Tensor]:
    """For each stride: of the scores, of place and size, and of the roll."""
    scenes = [_reoriented(scene, rng) for scene in scenes]
    batch = torch.from_numpy(np.stack([scene.contrast for scene in scenes])[..., None])
    losses = []
    for maps, stride, sizes in zip(
        network(batch.permute(0, 3, 1, 2)), STRIDES, _SIZES, strict=True
    ):
        wanted, counted = map(torch.from_numpy, _targets(scenes, stride, *sizes))
        found, positive = maps.permute(0, 2, 3, 1), wanted[..., 0] > 0
        scores = functional.binary_cross_entropy_with_logits(
            found[..., 0], wanted[..., 0], counted, reduction="sum"
        )
        misses = functional.smooth_l1_loss(
            found[positive], wanted[positive], reduction="none", beta=0.1
        ).sum(0)
        share = stride / STRIDES[-1] / max(1, int(positive.sum()))
        losses += [share * scores, share * misses[1:4].sum(), share * misses[4:].sum()]
    return losses


def _targets(scenes: list[Scene], stride: int, least: float, most: float) -> tuple[Floats, Floats]:
    """The maps that the network should give, and which cells' scores count."""
    line = (np.arange(_SIDE // stride) + 0.5) * stride
    cells = line + 1j * line[:, None]
    wanted = np.zeros((len(scenes), *cells.shape, 6), np.float32)
    counted = np.ones(wanted.shape[:3], np.float32)
    for index, face in ((at, face) for at, scene in enumerate(scenes) for face in scene.faces):
        size, offsets = abs(face.axis), face.centre - cells
        if not least / _LEEWAY < size < most * _LEEWAY:
            continue
        distances = abs(offsets)
        counted[index, distances < max(0.5 * size, 1.1 * stride)] = 0
        if least <= size <= most:
            near = distances <= max(distances.min(), 0.62 * stride)
            roll = face.axis / size
            log_size = math.log(size / stride / SIZE_IN_STRIDES)
            wanted[index, near] = 1, 0, 0, log_size, roll.real, roll.imag
            wanted[index, near, 1:3] = (offsets[near] / stride).view(float).reshape(-1, 2)
    return wanted, np.maximum(counted, wanted[..., 0])
