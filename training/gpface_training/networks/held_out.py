"""Faces that the networks never saw, for the Gaussian processes to learn from."""

from dataclasses import replace
from random import Random

from gpface.alignment import Similarity
from gpface.finder import FaceFinder
from gpface.picture import Picture
from gpface_training import framing
from gpface_training.data.extraction import labelled_face
from gpface_training.networks.corpus import Corpus, Split, TrainingFace
from gpface_training.networks.views import context_view, lenders_among

_SIDE = framing.ENCODER.width
_IN_A_VIEW = Similarity(_SIDE * (0.5 + 0.5j), _SIDE / framing.ENCODER.span)
_ROUGH_COPIES = 2


def held_out_faces(corpus: Corpus, split: Split, finder: FaceFinder) -> list[TrainingFace]:
    """Each face as the service would frame it, and roughened copies of each portrait.

    Clean portraits are nearly all easy; the rough ones show where the doubt begins.
    """
    rng = Random(0)
    portraits = _as_many_women_as_men(corpus.faces("portraits", split))
    faces = _as_many_women_as_men(corpus.faces("fairface32", split)) + portraits
    lenders = lenders_among(portraits)
    return [_as_found(face, finder) for face in faces] + [
        replace(face, picture=Picture(context_view(face, rng, lenders)), placement=_IN_A_VIEW)
        for face in portraits * _ROUGH_COPIES
    ]


def _as_found(face: TrainingFace, finder: FaceFinder) -> TrainingFace:
    found = finder.find(face.picture)
    return replace(face, placement=labelled_face(face.picture, found).placement) if found else face


def _as_many_women_as_men(faces: list[TrainingFace]) -> list[TrainingFace]:
    women, men = ([face for face in faces if face.female == female] for female in (True, False))
    return [face for pair in zip(women, men, strict=False) for face in pair]
