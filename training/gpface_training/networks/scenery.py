"""Made-up pictures without faces: backdrops, covers, and counter-examples."""

import string
from functools import cache
from random import Random

import cv2
import numpy as np

from gpface.arrays import Pixels

_SIZE = 192
_STOCK = 1500


def scenery_patch(rng: Random, size: int) -> Pixels:
    stock = _stock_scene(rng.randrange(_STOCK))
    top, left = rng.randrange(_SIZE - size + 1), rng.randrange(_SIZE - size + 1)
    return np.ascontiguousarray(stock[top : top + size, left : left + size])


@cache
def _stock_scene(seed: int) -> Pixels:
    return scene(np.random.default_rng(seed), _SIZE)


def scene(rng: np.random.Generator, size: int) -> Pixels:
    """Clouds of noise, under shapes of all sizes ("dead leaves") or under text."""
    pixels = _clouds(rng, size)
    kind = rng.random()
    if kind < 0.65:
        _scatter_shapes(pixels, rng)
        pixels = cv2.addWeighted(pixels, 0.75, _clouds(rng, size), 0.25, 0)
    elif kind < 0.8:
        _write_text(pixels, rng)
    return cv2.GaussianBlur(pixels, (0, 0), rng.uniform(0.3, 2))


def _clouds(rng: np.random.Generator, size: int) -> Pixels:
    total = np.zeros((size, size, 3))
    roughness = rng.uniform(-1.2, 0.2)
    for cells in (2, 4, 8, 16, 32, 64, 128):
        octave = rng.normal(size=(cells, cells, 1)) + 0.3 * rng.normal(size=(cells, cells, 3))
        total += cv2.resize(octave, (size, size), interpolation=cv2.INTER_CUBIC) * cells**roughness
    total = total / total.std() * rng.uniform(0, 60) + rng.uniform(20, 235)
    return total.clip(0, 255).astype(np.uint8)


def _colour(rng: np.random.Generator) -> list[float]:
    return list((rng.uniform(0, 255) + rng.normal(0, 25, 3)).clip(0, 255))


def _scatter_shapes(pixels: Pixels, rng: np.random.Generator) -> None:
    for radius in np.sort(3 / rng.uniform(0.03, 1, rng.integers(10, 300)))[::-1]:
        centre = rng.uniform(0, len(pixels), 2)
        if rng.random() < 0.5:
            axes = (2 * radius, 2 * radius * rng.uniform(0.1, 1))
            cv2.ellipse(pixels, (tuple(centre), axes, rng.uniform(0, 180)), _colour(rng), -1)
        else:
            corners = centre + rng.normal(0, radius, (4, 2))
            cv2.fillPoly(pixels, [corners.astype(np.int32)], _colour(rng))


def _write_text(pixels: Pixels, rng: np.random.Generator) -> None:
    scale, font, ink = rng.uniform(0.3, 2), int(rng.integers(8)), _colour(rng)
    for baseline in range(10, len(pixels) + 30, int(30 * scale)):
        words = "".join(rng.choice(list(string.ascii_letters + string.digits + " " * 12), 40))
        cv2.putText(pixels, words, (0, baseline), font, scale, ink, round(scale + 0.5))
