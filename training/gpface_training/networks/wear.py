"""Draws masks, sunglasses and hats on a grey face, which the training photos seldom show."""

from collections.abc import Callable
from random import Random

import cv2
import numpy as np

from gpface.alignment import Similarity
from gpface.arrays import Pixels, Points
from gpface_training.framing import TEMPLATE
from gpface_training.networks import augment

_CIRCLE = np.exp(2j * np.pi * np.arange(14) / 14)
# OpenCV draws at sixteenths of a pixel with this shift.
_SHIFT = 4


def something(
    pixels: Pixels, rng: Random, points: Points, texture: Callable[[Random, int], Pixels]
) -> Pixels:
    """`points` are in `pixels`. Most faces come back as they were."""
    face = TEMPLATE.fit(points)
    marks, outlines = face.to_face(points), []
    masked = rng.random() < 0.17
    if masked:
        outlines.append(_mask(marks, rng))
    if rng.random() < 0.07:
        outlines.append(_hat(rng))
    for outline in outlines:
        cloth = _cloth(rng, texture(rng, len(pixels)), face)
        pixels = _fill(pixels, [face.to_picture(outline)], cloth, 1)
    if rng.random() < (0.02 if masked else 0.05):
        lens = _CIRCLE.real * rng.uniform(0.12, 0.18) + 1j * _CIRCLE.imag * rng.uniform(0.08, 0.14)
        lenses = [face.to_picture(eye + 0.02j + lens) for eye in marks[:2]]
        dark = np.full_like(pixels, rng.randrange(50))
        pixels = _fill(pixels, lenses, dark, rng.uniform(0.6, 1))
    return pixels


def _mask(marks: Points, rng: Random) -> Points:
    eyes, nose = marks[:2].mean(), marks[2]
    bridge = eyes + (nose - eyes) * rng.uniform(0.15, 0.7)
    side, top = rng.uniform(0.33, 0.45), eyes.imag + rng.uniform(0.09, 0.25)
    back, chin = -0.5 * nose.real, complex(nose.real, rng.uniform(0.42, 0.62))
    right = np.array(
        [
            bridge + 0.06 + 0.01j,
            back + side + top * 1j,
            back + 0.95 * side + 0.2j,
            chin + rng.uniform(0.12, 0.26) - 0.08j,
        ]
    )
    left = right - np.array([0.12, 2 * side, 1.9 * side, 2 * (right[3] - chin).real])
    outline = np.array([*right, chin, *left[::-1]])
    return outline + [complex(rng.gauss(0, 0.015), rng.gauss(0, 0.015)) for _ in outline]


def _hat(rng: Random) -> Points:
    dome = _CIRCLE.real * rng.uniform(0.45, 0.65) + 0.35j * np.minimum(_CIRCLE.imag, 0.3)
    return dome - 1j * rng.uniform(0.4, 0.55)


def _cloth(rng: Random, pattern: Pixels, face: Similarity) -> Pixels:
    tone = rng.uniform(150, 255) if rng.random() < 0.65 else rng.uniform(5, 150)
    strength = rng.uniform(0.3, 1) if rng.random() < 0.2 else rng.uniform(0, 0.2)
    cloth = cv2.addWeighted(pattern, strength, pattern, 0, tone - 110 * strength)
    for _ in range(rng.randrange(5)):
        height, sag = rng.uniform(-0.02, 0.4), rng.gauss(0, 0.07)
        pleat = np.array([-0.45, -0.15 + sag * 1j, 0.15 + sag * 1j, 0.45]) + height * 1j
        shade, width = tone * rng.uniform(0.65, 1.05), max(1, round(abs(face.axis) / 30))
        cv2.polylines(cloth, [_fixed(face.to_picture(pleat))], False, (shade,), width, shift=_SHIFT)
    return cv2.blur(augment.relight(cloth, rng, 0.8), (2, 2))


def _fill(pixels: Pixels, outlines: list[Points], paint: Pixels, opacity: float) -> Pixels:
    inside = np.zeros_like(pixels)
    for outline in outlines:
        cv2.fillPoly(inside, [_fixed(outline)], (255,), cv2.LINE_AA, _SHIFT)
    weight = inside * np.float32(opacity / 255)
    return cv2.blendLinear(paint, pixels, weight, 1 - weight)


def _fixed(points: Points) -> Pixels:
    return ((points - (0.5 + 0.5j)) * 2**_SHIFT).view(float).reshape(-1, 2).astype(np.int32)
