"""Draws faces, and things that only look like faces, onto backdrops. All is grey.

FairFace's crops have every age and pose but no surroundings, so they are set into the portraits'
heads or pasted plain. A network could learn the seam in place of the face, so decoys are pasted
in just the same ways.
"""

import math
from dataclasses import dataclass, replace
from random import Random

import cv2
import numpy as np

from gpface.alignment import Similarity, Window, crop
from gpface.arrays import Pixels, Points
from gpface.picture import Picture, grey
from gpface_training.framing import TEMPLATE
from gpface_training.networks import augment, wear
from gpface_training.networks.corpus import FAIRFACE_PLACEMENT, Corpus, Split, TrainingFace
from gpface_training.networks.scenery import scene
from gpface_training.networks.scenes import Spot, load_scenes

_HEAD = Window(96, 96, span=2.4)
_COARSE = Window(32, 32, span=1.0)
_MADE_UP_SCENES = 300
# No portrait is a profile, so FairFace's are shown this many times more.
_MORE_PROFILES = 3


def _soft_shape(window: Window, radius: float, power: float, edge: float) -> Spot:
    """An opacity that falls to nothing at `radius`: round at a power of 2, squarer above."""
    rows, columns = abs((np.mgrid[:64, :64] + 0.5) / 64 - 0.5) * window.span
    distance = (rows**power + columns**power) ** (1 / power)
    opacity = np.pad(((radius - distance) / edge).clip(0, 1)[1:-1, 1:-1], 1)
    return Picture((255 * opacity).astype(np.uint8)), Similarity(32 + 32j, 64 / window.span)


_INNER_SHAPES = [_soft_shape(_HEAD, *shape) for shape in ((0.56, 2.3, 0.14), (0.56, 5, 0.1))]
_OUTER_SHAPES = [_soft_shape(_HEAD, *shape) for shape in ((1.15, 2, 0.3), (0.8, 2, 0.25))]


@dataclass(frozen=True)
class Cutout:
    picture: Picture
    placement: Similarity
    # In face units.
    points: Points
    # Its opacity, if it has an outline of its own.
    shape: Spot | None = None

    @property
    def is_profile(self) -> bool:
        return abs(self.points[1] - self.points[0]) < 0.315


@dataclass(frozen=True)
class Canvas:
    """Square pixels, `span` wide in the units of `view`, which is itself in face units."""

    pixels: Pixels
    view: Similarity
    span: float

    def cut(self, picture: Picture, placement: Similarity) -> Pixels:
        window = Window(len(self.pixels), len(self.pixels), self.span)
        return crop(picture, placement.place(self.view), window)

    def paste(self, pixels: Pixels, shape: Spot) -> "Canvas":
        weight = self.cut(*shape) * np.float32(1 / 255)
        return replace(self, pixels=cv2.blendLinear(pixels, self.pixels, weight, 1 - weight))

    @property
    def from_face(self) -> Similarity:
        """Takes face units to the canvas's pixels."""
        size = len(self.pixels)
        axis = size / self.span / self.view.axis
        return Similarity(size * (0.5 + 0.5j) - axis * self.view.centre, axis)


class Studio:
    def __init__(self, corpus: Corpus, split: Split) -> None:
        self.scenes = load_scenes(corpus, split)
        self.portraits = [_without_backdrop(face) for face in corpus.faces("portraits", split)]
        self._coarse = [_cutout(face) for face in corpus.faces("fairface32", split, taught=True)]
        self._coarse += [face for face in self._coarse if face.is_profile] * _MORE_PROFILES
        self._everyday = [
            Cutout(picture, placement := TEMPLATE.fit(points), placement.to_face(points))
            for picture, points in self.scenes.faces
        ]
        count = min(_MADE_UP_SCENES, len(self.scenes.empty))
        made_up = [Picture(grey(scene(np.random.default_rng(n), 192))) for n in range(count)]
        self._backdrops = self.scenes.empty + self.scenes.headless + made_up

    def backdrop(self, rng: Random, size: int) -> Pixels:
        picture = rng.choice(self._backdrops)
        side = min(picture.width, picture.height) * 2 ** rng.uniform(-2, 0)
        x, y = (rng.uniform(side / 2, far - side / 2) for far in (picture.width, picture.height))
        return crop(picture, Similarity(complex(x, y), side), Window(size, size, 1))

    def face(self, rng: Random, canvas: Canvas) -> tuple[Pixels, Cutout]:
        """The canvas with a face on it, and that face."""
        kind = rng.random()
        if kind < 0.6:
            face = rng.choice(self._coarse)
            canvas = self._paste_coarse(rng, canvas, face.picture, face.placement)
        else:
            face = rng.choice(self._everyday if kind < 0.67 and self._everyday else self.portraits)
            canvas = _paste_head(rng, canvas, face)
        return self._dressed(rng, canvas, face), face

    def decoy(self, rng: Random, canvas: Canvas) -> Pixels:
        """The canvas with an animal's face or a scrap of scenery where a face would be."""
        animal = bool(self.scenes.animals) and rng.random() < 0.6
        pixels = self._animal(rng) if animal else self._scrap(rng)
        head = Cutout(
            Picture(pixels), Similarity(48 + 48j, _HEAD.width / _HEAD.span), TEMPLATE.points
        )
        if rng.random() < (0.6 if animal else 0.15):
            canvas = _paste_head(rng, canvas, head)
        else:
            coarse = Picture(crop(head.picture, head.placement, _COARSE))
            placement = augment.jitter(FAIRFACE_PLACEMENT, rng, shift=0.02, zoom=0.04, degrees=3)
            canvas = self._paste_coarse(rng, canvas, coarse, placement)
        # Else a drawn mask alone would pass for a face.
        return self._dressed(rng, canvas, head)

    def _dressed(self, rng: Random, canvas: Canvas, face: Cutout) -> Pixels:
        points = canvas.from_face.to_picture(face.points)
        return wear.something(canvas.pixels, rng, points, self.backdrop)

    def _paste_coarse(
        self, rng: Random, canvas: Canvas, picture: Picture, placement: Similarity
    ) -> Canvas:
        pixels, way = augment.sharpen(canvas.cut(picture, placement), rng), rng.random()
        if way < 0.25:
            return canvas.paste(pixels, rng.choice(_OUTER_SHAPES))
        if way < 0.8:
            head = rng.choice(self.portraits)
            placed = augment.jitter(head.placement, rng, shift=0.04, zoom=0.06, degrees=4)
            assert head.shape
            gain = (_skin_tone(picture, placement) + 5) / (_skin_tone(head.picture, placed) + 5)
            toned = cv2.convertScaleAbs(canvas.cut(head.picture, placed), alpha=gain)
            canvas = canvas.paste(toned, (head.shape[0], placed))
        return canvas.paste(pixels, rng.choice(_INNER_SHAPES))

    def _animal(self, rng: Random) -> Pixels:
        """There are only a few dozen, so they are crossed, mirrored and bent into new ones."""
        first, second = (
            _flipped(crop(picture, _near(placement, rng), _HEAD), rng)
            for picture, placement in rng.choices(self.scenes.animals, k=2)
        )
        if rng.random() < 0.6:
            seed = np.array([[rng.random() for _ in range(2)] for _ in range(4)], np.float32)
            weight = cv2.resize(np.hstack([seed, seed[:, ::-1]]), first.shape)
            weight = (4 * weight - 1.5).clip(0, 1)
            first = cv2.blendLinear(first, second, weight, 1 - weight)
        first = _symmetric(first) if rng.random() < 0.4 else first
        return augment.turn_head(augment.turn_head(first, rng), rng)

    def _scrap(self, rng: Random) -> Pixels:
        if self.scenes.false_alarms and rng.random() < 0.4:
            picture, placement = rng.choice(self.scenes.false_alarms)
            pixels = crop(picture, _near(placement, rng), _HEAD)
        else:
            pixels = self.backdrop(rng, _HEAD.width)
        return _symmetric(_flipped(pixels, rng)) if rng.random() < 0.35 else pixels


def _paste_head(rng: Random, canvas: Canvas, head: Cutout) -> Canvas:
    shape = head.shape if head.shape and rng.random() < 0.7 else _OUTER_SHAPES[0]
    return canvas.paste(canvas.cut(head.picture, head.placement), shape)


def _near(placement: Similarity, rng: Random) -> Similarity:
    return augment.jitter(placement, rng, shift=0.05, zoom=0.15, degrees=6)


def _flipped(pixels: Pixels, rng: Random) -> Pixels:
    return cv2.flip(pixels, 1) if rng.random() < 0.5 else pixels


def _symmetric(pixels: Pixels) -> Pixels:
    left = pixels[:, : len(pixels) // 2]
    return np.hstack([left, left[:, ::-1]])


def _skin_tone(picture: Picture, placement: Similarity) -> float:
    return cv2.mean(crop(picture, placement, Window(6, 6, span=0.6)))[0]


def _cutout(face: TrainingFace) -> Cutout:
    assert face.points is not None
    picture = Picture(grey(face.picture.level(0)))
    return Cutout(picture, face.placement, face.placement.to_face(face.points))


def _without_backdrop(face: TrainingFace) -> Cutout:
    """The backdrop is what a flood from the upper corners reaches, the face excepted."""
    pixels = face.picture.level(0)
    flooded = np.zeros((len(pixels) + 2, pixels.shape[1] + 2), np.uint8)
    for corner in ((2, 2), (pixels.shape[1] - 3, 2)):
        flags = cv2.FLOODFILL_MASK_ONLY | cv2.FLOODFILL_FIXED_RANGE | 255 << 8 | 4
        cv2.floodFill(pixels, flooded, corner, (0,), (24,) * 3, (24,) * 3, flags)
    opacity = cv2.erode(~flooded[1:-1, 1:-1], np.ones((3, 3)))
    centre, size = face.placement.centre, abs(face.placement.axis)
    oval = (centre.real, centre.imag - 0.07 * size), (0.72 * size, size), _degrees(face.placement)
    cv2.ellipse(opacity, oval, (255,), -1)
    opacity = np.pad(cv2.blur(opacity, (3, 3))[2:-2, 2:-2], 2)
    return replace(_cutout(face), shape=(Picture(opacity), face.placement))


def _degrees(placement: Similarity) -> float:
    return math.degrees(math.atan2(placement.axis.imag, placement.axis.real))
