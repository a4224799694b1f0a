"""Weighs a trained model against a new one that has seen only a user's photos.

Both are judged on those photos, the new one by cross-validation. Adding the photos to the old
process cannot do this: it is already sure of itself, and its kernel suits another camera.
"""

from dataclasses import dataclass, replace

import numpy as np
from scipy.optimize import minimize
from scipy.special import softmax

from gpface.arrays import Array, Floats
from gpface.classifiers.processes import ProcessesClassifier

# Before their labels are seen, this many photos are expected to be worth as much as the old model.
_PHOTOS_OF_EQUAL_WORTH = 200
# Prior deviations, chosen on validation photos from several poor cameras.
_SHARE_DEVIATION, _LOG_GAIN_DEVIATION, _BIAS_DEVIATION = 0.15, 0.07, 0.08
# A bias has heavy tails: a few photos hardly move it, unless they all say the same.
_BIAS_FREEDOM = 3
# The chance that the old model does not suit the camera at all, so that any share may be right.
_UNSUITED = 0.05
# The least likelihood of a label, so that one wrong one cannot unseat the old model.
_MISLABELLED = 0.01
_SHARES = np.linspace(0, 1, 41)


@dataclass(frozen=True)
class Blend:
    """gain ((1 - share) old + share new) + biases, for scores in standard deviations."""

    share: float
    gain: float
    biases: Floats

    def scores(self, old: Floats, new: Floats) -> Floats:
        return self.gain * ((1 - self.share) * old + self.share * new) + self.biases

    def classifier(self, old: ProcessesClassifier, new: ProcessesClassifier) -> ProcessesClassifier:
        sides = (old, self.gain * (1 - self.share)), (new, self.gain * self.share)
        kept = [(side, weight) for side, weight in sides if weight]
        return replace(
            old,
            groups=tuple(group for side, _ in kept for group in side.groups),
            shares=tuple(weight * share for side, weight in kept for share in side.shares),
            biases=self.scores(old.biases, new.biases),
        )


def fit_blend(
    base: ProcessesClassifier, old: Floats, new: Floats, labels: Array, photos: int
) -> Blend:
    """`new` holds held-out scores, from a model of so many `photos`. Of none, it gets no share."""

    def log_likelihoods(blend: Blend) -> Floats:
        return base.log_probabilities(blend.scores(old, new))[np.arange(len(labels)), labels]

    def loss(vector: Floats) -> float:
        tails = np.log1p((vector[1:] / _BIAS_DEVIATION) ** 2 / _BIAS_FREEDOM)
        surprise = (vector[0] / _LOG_GAIN_DEVIATION) ** 2 + (_BIAS_FREEDOM + 1) * tails.sum()
        return float(surprise / 2 - log_likelihoods(unpacked(vector)).sum())

    def unpacked(vector: Floats) -> Blend:
        return Blend(share, float(np.exp(vector[0])), vector[1:])

    unmoved, share = np.zeros(1 + old.shape[1]), 0.0
    if photos:
        share = _mean_share([log_likelihoods(Blend(s, 1, unmoved[1:])) for s in _SHARES], photos)
    return unpacked(minimize(loss, unmoved, method="L-BFGS-B", bounds=[(-5, 5)] * len(unmoved)).x)


def _mean_share(log_likelihoods: list[Floats], photos: int) -> float:
    """The posterior mean, given each photo's likelihood under each of `_SHARES`."""
    expected = photos / (photos + _PHOTOS_OF_EQUAL_WORTH)
    usual = softmax(-0.5 * ((_SHARES - expected) / _SHARE_DEVIATION) ** 2)
    prior = (1 - _UNSUITED) * usual + _UNSUITED / len(_SHARES)
    logs = np.logaddexp(log_likelihoods, np.log(_MISLABELLED)).sum(1)
    return float(_SHARES @ softmax(np.log(prior) + logs))
