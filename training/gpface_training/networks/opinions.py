"""Fits the two Gaussian processes that ship: the bundled model's, and its second opinion."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from gpface.accurate.blueprint import Blueprint
from gpface.alignment import crop
from gpface.arrays import Array, Floats
from gpface.gaussian_process import GaussianProcess
from gpface.model import Model
from gpface.network import Network
from gpface.recipes import EncoderRecipe
from gpface_training import framing
from gpface_training.gp.classifier import EPClassifier
from gpface_training.networks.corpus import TrainingFace
from gpface_training.networks.projection import GENDER_WEIGHTS
from gpface_training.train import record_of

_INDUCING = 128
# The backbone is asked about a face whose probability is below this.
BELOW = 0.97
_MOST_DOUBTFUL = 1500
# The standard deviations that the kernel sees: of the towers' log odds, then of the backbone's
# scores for gender and for childhood.
_DEVIATIONS = np.array([0.5, 1.0, 0.3])


def first_opinion(
    recipe: EncoderRecipe, faces: Sequence[TrainingFace]
) -> tuple[GaussianProcess, dict[str, Any]]:
    fitted = _fit(features_of(recipe, faces) * GENDER_WEIGHTS, _female(faces))
    process, kernel = fitted.process_, fitted.process_.kernel
    # The weights move into the kernel, so that it reads the features as they are.
    kernel = replace(kernel, inverse_scales=kernel.inverse_scales * GENDER_WEIGHTS**2)
    process = replace(process, kernel=kernel, support=process.support / GENDER_WEIGHTS)
    return process, record_of(fitted) | {"faces": len(faces)}


def second_opinion(
    base: Model, backbone: Network, directions: Floats, faces: Sequence[TrainingFace]
) -> Blueprint:
    """It learns from the doubtful faces alone, as it will be asked about no others."""
    assert isinstance(base.recipe, EncoderRecipe)
    own = features_of(base.recipe, faces)
    doubtful = np.flatnonzero(base.classifier.predict(own).label_probability < BELOW)
    rows = np.random.default_rng(0).permutation(doubtful)[:_MOST_DOUBTFUL]
    crops = (
        crop(faces[at].picture, faces[at].placement, framing.BACKBONE, framing.BACKBONE_FILL)
        for at in rows
    )
    both = np.hstack([own[rows], [backbone(pixels)[0] for pixels in crops]])

    projection = np.zeros((both.shape[1], len(_DEVIATIONS)))
    projection[:2, 0], projection[own.shape[1] :, 1:] = 1, directions
    projection *= _DEVIATIONS / (both @ projection).std(0)
    second = _fit(both @ projection, _female(faces)[rows]).process_
    return Blueprint(
        base.version, BELOW, framing.BACKBONE, framing.BACKBONE_FILL, projection, second
    )


def features_of(recipe: EncoderRecipe, faces: Sequence[TrainingFace]) -> Floats:
    return recipe.encode([crop(f.picture, f.placement, recipe.window) for f in faces]).features


def _female(faces: Sequence[TrainingFace]) -> Array:
    return np.array([face.female for face in faces])


def _fit(features: Floats, female: Array) -> EPClassifier:
    return EPClassifier(n_inducing=_INDUCING, rescale=False).fit(features, female)
