"""Random changes that make studio portraits and tiny crops look like everyday photos."""

import cmath
import math
from functools import cache
from random import Random

import cv2
import numpy as np

from gpface.alignment import Similarity
from gpface.arrays import Pixels
from gpface.picture import grey
from gpface_training.networks.scenery import scenery_patch


def jitter(
    placement: Similarity, rng: Random, *, shift: float, zoom: float, degrees: float
) -> Similarity:
    """Move a placement by normal amounts with these standard deviations."""
    offset = complex(rng.gauss(0, shift), rng.gauss(0, shift))
    change = cmath.exp(complex(rng.gauss(0, zoom), math.radians(rng.gauss(0, degrees))))
    return Similarity(placement.centre + placement.axis * offset, placement.axis * change)


def cut_surroundings(pixels: Pixels, rng: Random, most: float) -> Pixels:
    """As if the photo ended up to `most` of the way in from each side."""
    size, usual = len(pixels), rng.uniform(0.3, 1) * most
    top, bottom, left, right = (int(size * usual * rng.uniform(0.6, 1)) for _ in range(4))
    kept = pixels[top : size - bottom, left : size - right]
    return cv2.copyMakeBorder(kept, top, bottom, left, right, cv2.BORDER_REPLICATE)


def replace_backdrop(pixels: Pixels, rng: Random, face_radius: float) -> Pixels:
    """Put clutter wherever a studio backdrop's colour shows outside the face."""
    size = len(pixels)
    backdrop = pixels[1, rng.choice((1, -2))].astype(float)
    mask = cv2.inRange(pixels, backdrop - 22, backdrop + 22)
    axes = (int(size * face_radius * 0.75), int(size * face_radius))
    cv2.ellipse(mask, (size // 2, size // 2), axes, 0, 0, 360, (0,), -1)
    weight = cv2.blur(cv2.dilate(mask, np.ones((2, 2))), (3, 3)).astype(np.float32) / 255
    return cv2.blendLinear(scenery_patch(rng, size), pixels, weight, 1 - weight)


def transplant(face: Pixels, surroundings: Pixels, face_radius: float) -> Pixels:
    """One person's face in another's hair and clothes, with the skin tones matched."""
    weight = _soft_oval(len(face), face_radius)
    core = (weight > 0.99).astype(np.uint8)
    gain = (np.array(cv2.mean(surroundings, core)) + 1) / (np.array(cv2.mean(face, core)) + 1)
    return cv2.blendLinear(cv2.multiply(face, gain), surroundings, weight, 1 - weight)


@cache
def _soft_oval(size: int, radius: float) -> Pixels:
    rows, columns = (np.mgrid[:size, :size] + 0.5) / size - 0.5
    return (5 * (1.1 - np.hypot(rows, columns / 0.75) / radius)).clip(0, 1).astype(np.float32)


def turn_head(pixels: Pixels, rng: Random) -> Pixels:
    """Bend a frontal crop as a slight turn or nod would: the middle moves, the rim stays."""
    size = len(pixels)
    line = np.arange(size, dtype=np.float32)
    bump = np.sin(line * (np.pi / size)) ** 2
    bulge = np.outer(bump, bump) * size
    across = (line[None, :] - size / 2) * rng.uniform(0.93, 1.1) + size / 2
    across = across + bulge * rng.gauss(0, 0.035)
    down = line[:, None] + bulge * rng.gauss(0, 0.02)
    return cv2.remap(pixels, across, down, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)


def relight(pixels: Pixels, rng: Random, strength: float) -> Pixels:
    """Change gamma and exposure, and let coloured light fall unevenly."""
    curve = np.linspace(0, 1, 256) ** math.exp(rng.gauss(0, 0.25 * strength)) * 255
    light = np.array([math.exp(rng.gauss(-0.1, 0.25) * strength) for _ in range(9)], np.float32)
    light = light.reshape(3, 3)
    if pixels.ndim == 3:
        light = light[..., None] * np.array([rng.gauss(1, 0.08) for _ in range(3)], np.float32)
    field = cv2.resize(light, (len(pixels), len(pixels)))
    return cv2.multiply(cv2.LUT(pixels, curve.astype(np.float32)), field, dtype=cv2.CV_8U)


def cover(pixels: Pixels, rng: Random, most: float) -> Pixels:
    """Hide a rectangle, as a hand, hat or mask would."""
    size = len(pixels)
    height, width = (int(size * rng.uniform(0.15, most)) for _ in range(2))
    top, left = rng.randrange(size - height + 1), rng.randrange(size - width + 1)
    patch = scenery_patch(rng, size)[:height, :width]
    covered = pixels.copy()
    covered[top : top + height, left : left + width] = (
        rng.randrange(256) if rng.random() < 0.5 else patch if pixels.ndim == 3 else grey(patch)
    )
    return covered


def degrade(pixels: Pixels, rng: Random, severity: float) -> Pixels:
    """One fault of a poor camera: too few pixels, blur, darkness with noise, or compression."""
    size, fault = len(pixels), rng.randrange(4)
    if fault == 0:
        small = max(4, int(size / 2 ** (1 + 2.5 * severity)))
        shrunk = cv2.resize(pixels, (small, small), interpolation=cv2.INTER_AREA)
        return cv2.resize(shrunk, (size, size), interpolation=cv2.INTER_CUBIC)
    if fault == 1:
        sigma = 0.5 + 5.5 * severity**2
        return cv2.GaussianBlur(pixels, (0, 0), sigma, sigmaY=sigma * rng.uniform(0.4, 1))
    if fault == 2:
        return darken(pixels, rng, 2 ** (-5 * severity), rng.uniform(0, 4))
    _, packed = cv2.imencode(".jpg", pixels, [cv2.IMWRITE_JPEG_QUALITY, int(60 - 55 * severity)])
    return np.asarray(cv2.imdecode(packed, cv2.IMREAD_UNCHANGED))


def sharpen(pixels: Pixels, rng: Random) -> Pixels:
    """Half the time, so that softness does not give an enlarged crop away."""
    if rng.random() < 0.5:
        return pixels
    amount = rng.uniform(0.5, 2.5)
    return cv2.addWeighted(pixels, 1 + amount, cv2.blur(pixels, (3, 3)), -amount, 0)


def darken(pixels: Pixels, rng: Random, gain: float, noise: float) -> Pixels:
    grain = np.random.default_rng(rng.getrandbits(32)).standard_normal(pixels.shape, np.float32)
    return cv2.addWeighted(pixels, gain, grain, noise, 0, dtype=cv2.CV_8U)
