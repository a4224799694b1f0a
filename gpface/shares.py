"""Each class's share of many faces, with a 95% interval. Needs neither OpenCV nor onnxruntime."""

from collections.abc import Iterable, Mapping
from typing import Protocol

import numpy as np

from gpface.arrays import Floats
from gpface.errors import InvalidParameterError
from gpface.limits import DEFAULT_MODEL
from gpface.mixture import shares_with_intervals
from gpface.results import Share

# Faces are pooled if the log odds of their first class to their second agree to within this, and
# those of their second to their third.
_POOL_WIDTHS = (0.25, 1.0)
_LEAST_PROBABILITY = 1e-6


class Judged(Protocol):
    """A face or a visit."""

    @property
    def probabilities(self) -> Mapping[str, float]: ...


class Trained(Protocol):
    """What `gpface.load_model` returns, as far as shares need it."""

    @property
    def classes(self) -> tuple[str, ...]: ...

    @property
    def prior(self) -> tuple[float, ...]: ...


class ShareTally:
    """Takes faces one at a time, in bounded memory. `model` is the one that judged them."""

    def __init__(self, model: str | Trained = DEFAULT_MODEL) -> None:
        if isinstance(model, str):
            from gpface.stored import load_model

            model = load_model(model)
        if not hasattr(model, "prior"):
            raise InvalidParameterError("A model is a name, or what gpface.load_model returns.")
        self.classes, self._prior = model.classes, np.array(model.prior)
        self.count = 0
        # Sums of probabilities, by the two likeliest classes and how far each leads.
        self._pools: dict[tuple[float, ...], Floats] = {}

    def add(self, probabilities: Mapping[str, float]) -> None:
        row = self._checked(probabilities)
        likeliest = row.argsort()[::-1][:3]
        gaps = -np.diff(np.log(row[likeliest]))
        key = (*likeliest[:2].tolist(), *(gaps // _POOL_WIDTHS[: len(gaps)]).tolist())
        self._pools[key] = self._pools.get(key, 0) + row
        self.count += 1

    def shares(self) -> dict[str, Share]:
        """Empty until a face has been added."""
        if not self.count:
            return {}
        sums = np.array(list(self._pools.values()))
        counts = sums.sum(1)
        found = shares_with_intervals(sums / counts[:, None] / self._prior, counts)
        return {
            name: Share(estimate=estimate, low=low, high=high)
            for name, (estimate, low, high) in zip(self.classes, found.tolist(), strict=True)
        }

    def _checked(self, probabilities: Mapping[str, float]) -> Floats:
        if set(probabilities) != set(self.classes):
            raise InvalidParameterError(
                f"A face has the classes {list(probabilities)}, and the model {[*self.classes]}. "
                "Give the model that judged the faces."
            )
        row = np.array([probabilities[name] for name in self.classes], float)
        if not (row.min() >= 0 and abs(row.sum() - 1) < 0.02):
            raise InvalidParameterError(f"Probabilities must sum to one, unlike {row.tolist()}.")
        row = np.maximum(row, _LEAST_PROBABILITY)
        return row / row.sum()


def estimate_shares(
    faces: Iterable[Judged | Mapping[str, float]], model: str | Trained = DEFAULT_MODEL
) -> dict[str, Share]:
    """How common each class is among `faces`: by appearance, not by how anyone identifies.

    Counting labels pulls shares towards those that the model was trained on. This corrects for
    that, so give it every face, the uncertain ones too, and the `model` that judged them. A face is
    anything with `probabilities`, or that mapping itself. No faces at all is an error.
    """
    tally = ShareTally(model)
    for face in faces:
        probabilities = getattr(face, "probabilities", face)
        if not isinstance(probabilities, Mapping):
            raise InvalidParameterError(
                f"A {type(face).__name__} is not a face. Give the `faces` of each result, joined."
            )
        tally.add(probabilities)
    if not tally.count:
        raise InvalidParameterError("There are no faces to estimate shares from.")
    return tally.shares()
