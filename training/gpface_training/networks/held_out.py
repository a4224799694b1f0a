"""Features of faces that the networks never saw, for the Gaussian process to learn from."""

from random import Random

import numpy as np

from gpface.alignment import crop
from gpface.arrays import Array, Floats
from gpface.finder import FaceFinder
from gpface.recipes import EncoderRecipe
from gpface_training.data.extraction import labelled_face
from gpface_training.networks.corpus import Corpus, Split, TrainingFace
from gpface_training.networks.towers import context_view


def held_out_features(
    corpus: Corpus, split: Split, finder: FaceFinder, recipe: EncoderRecipe
) -> tuple[Floats, Array]:
    """Each face as the service would cut it, and each portrait once more, roughened.

    Clean portraits are nearly all easy; the rough ones show where the doubt begins.
    """
    rng = Random(0)
    portraits = _as_many_women_as_men(corpus.faces("portraits", split))
    faces = _as_many_women_as_men(corpus.faces("fairface32", split)) + portraits
    crops = []
    for face in faces:
        found = finder.find(face.picture)
        placement = labelled_face(face.picture, found).placement if found else face.placement
        crops.append(crop(face.picture, placement, recipe.window))
    crops += [context_view(face, rng, portraits) for face in portraits]
    return recipe.encode(crops).features, np.array([face.female for face in faces + portraits])


def _as_many_women_as_men(faces: list[TrainingFace]) -> list[TrainingFace]:
    women, men = ([face for face in faces if face.female == female] for female in (True, False))
    return [face for pair in zip(women, men, strict=False) for face in pair]
