"""Faces that the networks never saw, for the Gaussian processes to learn from."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from random import Random

import cv2

from gpface.alignment import Similarity, Window, crop
from gpface.finder import FaceFinder
from gpface.picture import Picture, grey
from gpface_training import framing
from gpface_training.data.extraction import labelled_face
from gpface_training.networks import augment
from gpface_training.networks.corpus import Corpus, Split, TrainingFace
from gpface_training.networks.views import context_view, lenders_among

_SIDE = framing.ENCODER.width
_IN_A_VIEW = Similarity(_SIDE * (0.5 + 0.5j), _SIDE / framing.ENCODER.span)
_ROUGH_COPIES = 2
_FULL_SIZE = Window(160, 160, span=1.7)


def held_out_faces(corpus: Corpus, split: Split, finder: FaceFinder) -> list[TrainingFace]:
    """Each face as the service would frame it, and roughened copies of each portrait.

    Clean portraits are nearly all easy; the rough ones show where the doubt begins.
    """
    rng = Random(0)
    portraits = as_many_women_as_men(corpus.faces("portraits", split))
    faces = as_many_women_as_men(corpus.faces("fairface32", split)) + portraits
    lenders = lenders_among(portraits)
    return [_as_found(face, finder) for face in faces] + [
        replace(face, picture=Picture(context_view(face, rng, lenders)), placement=_IN_A_VIEW)
        for face in portraits * _ROUGH_COPIES
    ]


def everyday_copies(portraits: Sequence[TrainingFace], rounds: int) -> Iterator[TrainingFace]:
    """At full size and only a little changed, so that the doubtful ones are so by their looks."""
    for number, face in enumerate(list(portraits) * rounds):
        rng = Random(number)
        placement = augment.jitter(face.placement, rng, shift=0.03, zoom=0.05, degrees=4)
        pixels = crop(face.picture, placement, _FULL_SIZE)
        pixels = augment.turn_head(augment.replace_backdrop(pixels, rng, 0.3), rng)
        pixels = augment.relight(pixels, rng, 1)
        if rng.random() < 0.3:
            pixels = augment.degrade(pixels, rng, rng.uniform(-0.2, 0.3))
        if rng.random() < 0.4:
            pixels = cv2.cvtColor(grey(pixels), cv2.COLOR_GRAY2RGB)
        rim = rng.choice((0, rng.randrange(40)))
        side = len(pixels) - 2 * rim
        picture = Picture(pixels[rim : rim + side, rim : rim + side].copy())
        unit = _FULL_SIZE.width / _FULL_SIZE.span
        yield replace(face, picture=picture, placement=Similarity(side * (0.5 + 0.5j), unit))


def _as_found(face: TrainingFace, finder: FaceFinder) -> TrainingFace:
    found = finder.find(face.picture)
    return replace(face, placement=labelled_face(face.picture, found).placement) if found else face


def as_many_women_as_men(faces: list[TrainingFace]) -> list[TrainingFace]:
    women, men = ([face for face in faces if face.female == female] for female in (True, False))
    return [face for pair in zip(women, men, strict=False) for face in pair]
