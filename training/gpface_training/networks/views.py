"""What each of the encoder's towers is shown of a training face."""

from collections.abc import Callable, Mapping, Sequence
from random import Random

import cv2
import numpy as np

from gpface.alignment import Similarity, crop
from gpface.arrays import Pixels
from gpface.picture import grey
from gpface_training import framing
from gpface_training.networks import augment, surroundings
from gpface_training.networks.corpus import TrainingFace

COARSE_SIDE = 32
# Portraits that lend their hair and clothes, by whether they are of women.
Lenders = Mapping[bool, Sequence[TrainingFace]]
# A tower's input for a face: clean without a generator, else augmented.
View = Callable[[TrainingFace, Random | None, Lenders], Pixels]


def lenders_among(faces: Sequence[TrainingFace]) -> Lenders:
    portraits = [face for face in faces if face.points is not None]
    return {female: [f for f in portraits if f.female == female] for female in (False, True)}


def face_view(face: TrainingFace, rng: Random | None, _: Lenders) -> Pixels:
    if rng is None:
        pixels = grey(crop(face.picture, face.placement, framing.INNER_FACE))
    else:
        placement = augment.jitter(face.placement, rng, shift=0.025, zoom=0.05, degrees=4)
        pixels = crop(face.picture, placement, framing.INNER_FACE)
        if face.points is not None and rng.random() < 0.5:
            pixels = augment.turn_head(augment.replace_backdrop(pixels, rng, 0.55), rng)
        pixels = surroundings.change(grey(pixels), rng, framing.INNER_FACE.span, chance=0.06)
        pixels = roughen(pixels, rng, cut=0.14, chance=0.15 if face.points is None else 0.35)
    return coarse(pixels)


def coarse(pixels: Pixels) -> Pixels:
    """A grey crop as the face and hair towers read it."""
    return cv2.resize(pixels, (COARSE_SIDE,) * 2, interpolation=cv2.INTER_AREA)[..., None]


def context_view(face: TrainingFace, rng: Random | None, lenders: Lenders) -> Pixels:
    if rng is None:
        return crop(face.picture, face.placement, framing.ENCODER)
    change = augment.jitter(Similarity(0, 1), rng, shift=0.03, zoom=0.06, degrees=5)
    pixels = crop(face.picture, face.placement.place(change), framing.ENCODER)
    is_portrait = face.points is not None
    if not is_portrait:
        # Else colour alone would say that a face is an adult's.
        pixels = cv2.multiply(augment.sharpen(pixels, rng), _skin_colour(rng))
    # Hair and dress give the answer in posed portraits far more often than they do elsewhere.
    if borrowed := rng.random() < 0.3:
        other = rng.choice(lenders[face.female == (rng.random() < (0.5 if is_portrait else 0.85))])
        hair = crop(other.picture, other.placement.place(change), framing.ENCODER)
        pixels = augment.transplant(pixels, hair, 0.32)
    if (is_portrait or borrowed) and rng.random() < 0.7:
        pixels = augment.replace_backdrop(pixels, rng, 0.37)
    if is_portrait:
        pixels = augment.turn_head(pixels, rng)
    pixels = surroundings.change(pixels, rng, framing.ENCODER.span, chance=0.08)
    pixels = roughen(pixels, rng, cut=0.3, chance=0.35 if is_portrait else 0.12)
    return cv2.cvtColor(grey(pixels), cv2.COLOR_GRAY2RGB) if rng.random() < 0.35 else pixels


def _skin_colour(rng: Random) -> Pixels:
    warmth = rng.uniform(0.3, 1.3)
    return np.array([1 + 0.2 * warmth, 1 - 0.07 * warmth, 1 - 0.2 * warmth, 0])


def roughen(pixels: Pixels, rng: Random, *, cut: float, chance: float) -> Pixels:
    if rng.random() < 0.8:
        pixels = augment.relight(pixels, rng, 0.5 + 1.5 * chance)
    if rng.random() < chance + 0.1:
        pixels = augment.cover(pixels, rng, 0.9 if rng.random() < 0.1 else 0.5)
    if rng.random() < chance:
        pixels = augment.degrade(pixels, rng, rng.random() ** 1.5)
    if rng.random() < chance:
        pixels = augment.cut_surroundings(pixels, rng, cut)
    return cv2.flip(pixels, 1) if rng.random() < 0.5 else pixels
