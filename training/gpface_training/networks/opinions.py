"""Fits the two Gaussian processes that ship: the bundled model's, and its second opinion."""

from collections.abc import Sequence
from itertools import compress
from typing import Any

import numpy as np

from gpface.accurate.blueprint import Blueprint
from gpface.alignment import crop
from gpface.arrays import Array, Floats
from gpface.gaussian_process import GaussianProcess
from gpface.model import Model
from gpface.network import Network
from gpface.recipes import EncoderRecipe, Recipe
from gpface_training import framing
from gpface_training.gp.classifier import MAX_EXACT, EPClassifier
from gpface_training.gp.stress import fit_stressed
from gpface_training.networks.corpus import Corpus, TrainingFace
from gpface_training.networks.distilled import embedded
from gpface_training.networks.held_out import as_many_women_as_men, everyday_copies
from gpface_training.networks.projection import GENDER_WEIGHTS
from gpface_training.train import record_of

_INDUCING = 128
# The backbone is asked about a face whose probability is below this.
BELOW = 0.97
_EVERYDAY_ROUNDS, _MOST_THUMBNAILS = 6, 300
# The standard deviations that the kernel sees: of the towers' log odds, then of the backbone's
# scores for gender and for a poor picture.
_DEVIATIONS = np.array([0.5, 1.0, 0.6])
# The towers learned from such portraits as the process does, so it trusts them more than they
# deserve elsewhere. These factors were right most often on `validation`, sharp and shrunk.
_IN_EVERYDAY_PHOTOS = np.array([0.55, 1.2, 1.0])


def first_opinion(
    recipe: EncoderRecipe, faces: Sequence[TrainingFace]
) -> tuple[GaussianProcess, dict[str, Any]]:
    features = features_of(recipe, faces)
    fitted = fit_stressed(_classifier(len(faces)), features, _female(faces), GENDER_WEIGHTS)
    return fitted.process_, record_of(fitted) | {"faces": len(faces)}


def second_opinion(base: Model, backbone: Network, directions: Floats, corpus: Corpus) -> Blueprint:
    """It learns from doubtful faces alone, as it will be asked about no others.

    The backbone can make nothing of FairFace's thumbnails, so they show when not to trust it.
    """
    portraits = as_many_women_as_men(corpus.faces("portraits", "classifier"))
    thumbnails = as_many_women_as_men(corpus.faces("fairface32", "classifier"))
    faces = _doubtful(base, list(everyday_copies(portraits, _EVERYDAY_ROUNDS)))
    faces += _doubtful(base, thumbnails)[:_MOST_THUMBNAILS]
    own = features_of(base.recipe, faces)
    both = np.hstack([own, embedded(backbone, faces, framing.BACKBONE)])

    projection = np.zeros((both.shape[1], len(_DEVIATIONS)))
    projection[:2, 0], projection[own.shape[1] :, 1:] = 1, directions
    projection *= _DEVIATIONS / (both @ projection).std(0)
    second = _classifier(len(faces)).fit(both @ projection, _female(faces)).process_
    projection *= _IN_EVERYDAY_PHOTOS
    return Blueprint(
        base.version, BELOW, framing.BACKBONE, framing.BACKBONE_FILL, projection, second
    )


def _doubtful(base: Model, faces: Sequence[TrainingFace]) -> list[TrainingFace]:
    prediction = base.classifier.predict(features_of(base.recipe, faces))
    return list(compress(faces, prediction.label_probability < BELOW))


def features_of(recipe: Recipe, faces: Sequence[TrainingFace]) -> Floats:
    assert isinstance(recipe, EncoderRecipe)
    return recipe.encode([crop(f.picture, f.placement, recipe.window) for f in faces]).features


def _female(faces: Sequence[TrainingFace]) -> Array:
    return np.array([face.female for face in faces])


def _classifier(rows: int) -> EPClassifier:
    """Always on inducing inputs, which keeps the shipped files small."""
    most = min(MAX_EXACT, max(_INDUCING, rows - 1))
    return EPClassifier(max_exact=most, n_inducing=_INDUCING, rescale=False)
