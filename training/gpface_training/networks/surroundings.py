"""Puts an aligned face in a headscarf or before a bright window, which say nothing about it."""

from random import Random

import cv2
import numpy as np

from gpface.arrays import Pixels
from gpface.picture import grey
from gpface_training.networks import augment
from gpface_training.networks.scenery import scenery_patch


def change(pixels: Pixels, rng: Random, span: float, chance: float) -> Pixels:
    """Each happens with this `chance`, to a crop that is `span` face units wide."""
    if rng.random() < chance:
        pixels = _scarf(pixels, rng, span)
    return _backlight(pixels, rng, span) if rng.random() < chance else pixels


def _scarf(pixels: Pixels, rng: Random, span: float) -> Pixels:
    pattern = scenery_patch(rng, len(pixels))
    tone, strength = rng.uniform(10, 245), rng.uniform(0, 1) ** 3
    colour = tone * np.array([rng.gauss(1.05, 0.12), rng.gauss(1, 0.06), rng.gauss(0.9, 0.15)])
    cloth = (colour + strength * (pattern - 128.0)).clip(0, 255).astype(np.uint8)
    cloth = cloth if pixels.ndim == 3 else grey(cloth)
    if rng.random() < 0.6:
        cloth = augment.relight(cloth, rng, 0.7)
    if rng.random() < 0.6:
        cloth = _blend(cloth, pixels, _oval(len(pixels), rng, span, rng.uniform(1.4, 2)))
    return _blend(pixels, cloth, _oval(len(pixels), rng, span, rng.uniform(0.8, 1.1)))


def _backlight(pixels: Pixels, rng: Random, span: float) -> Pixels:
    dim = augment.darken(pixels, rng, 2 ** rng.uniform(-3.8, -1.3), rng.uniform(0, 2))
    window = np.full_like(pixels, rng.choice((255, rng.randrange(170, 255))))
    head = _oval(len(pixels), rng, span, rng.uniform(1, 1.7))
    if rng.random() < 0.5:
        head[len(head) // 2 :] = head[len(head) // 2]
    return _blend(dim, window, head)


def _oval(size: int, rng: Random, span: float, scale: float) -> Pixels:
    """An opacity that is, at a `scale` of 1, about the face from the hairline to the chin."""
    unit = size / span
    centre = size / 2 + unit * rng.gauss(0, 0.025), size / 2 + unit * rng.gauss(-0.03, 0.04)
    axes = unit * scale * rng.uniform(0.7, 0.84), unit * scale * rng.uniform(0.95, 1.15)
    opacity = np.zeros((size, size), np.float32)
    cv2.ellipse(opacity, (centre, axes, rng.gauss(0, 4)), (1,), -1)
    return cv2.blur(opacity, (rng.choice((1, 3, 3, 5, 9)),) * 2)


def _blend(inside: Pixels, outside: Pixels, opacity: Pixels) -> Pixels:
    return cv2.blendLinear(inside, outside, opacity, 1 - opacity)
