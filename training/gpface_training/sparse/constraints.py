"""The three kinds of constraint that hold along the path. A knot is where a slack reaches zero."""

from dataclasses import dataclass
from itertools import product

import numpy as np

from gpface.arrays import Array, Floats

_SIGNS = (1.0, -1.0)
# Rates below this share of their scale are rounding, as for a copy of a feature in use.
_STILL = 1e-9


@dataclass(frozen=True)
class Correlation:
    """An unused feature keeps sign p_j x_j' r at or below theta (equation 9), or it enters."""

    feature: int
    sign: float


@dataclass(frozen=True)
class Weight:
    """A feature in use keeps sign w_j at or above zero, or it leaves."""

    feature: int
    sign: float


@dataclass(frozen=True)
class Margin:
    """A point stays on its side of the margin, or it joins or leaves the loss."""

    point: int


Constraint = Correlation | Weight | Margin


class _Values:
    """A number for each constraint: by kind to be written, and as one array to be searched."""

    def __init__(self, features: int, points: int) -> None:
        self.all = np.zeros(len(_SIGNS) * features + points)
        # A row for each sign. A Weight takes the place of the Correlation that let it enter.
        self.of_features = self.all[:-points].reshape(len(_SIGNS), features)
        self.of_margins = self.all[-points:]


class Constraints:
    """Each one's slack, and the rate at which a falling theta uses it up. Feature 0 is the bias."""

    def __init__(self, theta: float, correlations: Floats, margins: Floats) -> None:
        features, points = len(correlations), len(margins)
        self._slack, self._rate, self._scale = (_Values(features, points) for _ in range(3))
        self._slack.of_features[:] = theta - np.outer(_SIGNS, correlations)
        self._slack.of_margins[:] = margins
        self._standing: list[Constraint] = [
            *(Correlation(feature, sign) for sign, feature in product(_SIGNS, range(features))),
            *map(Margin, range(points)),
        ]
        self._steps = np.empty(len(self._standing))

    def __len__(self) -> int:
        return len(self._standing)

    def __getitem__(self, place: int) -> Constraint:
        return self._standing[place]

    def set_correlation_rates(self, drift: Floats) -> None:
        """`drift` is how fast each correlation falls with theta."""
        np.subtract(1, drift, out=self._rate.of_features[0])
        np.add(1, drift, out=self._rate.of_features[1])
        self._scale.of_features.fill(1)

    def set_weight_rates(
        self, features: Array, signs: Floats, direction: Floats, scales: Floats
    ) -> None:
        """Comes after the correlations' rates, whose places these take."""
        places = (signs < 0).astype(int), features
        self._rate.of_features[places] = -signs * direction
        self._scale.of_features[places] = scales
        # The bias is free.
        self._rate.of_features[:, 0] = 0

    def set_margin_rates(self, rates: Floats, scale: float) -> None:
        self._rate.of_margins[:] = rates
        self._scale.of_margins.fill(scale)

    def rate(self, place: int) -> float:
        return self._rate.all[place]

    def steps_to_zero(self) -> Floats:
        """How far theta can fall before each slack is gone."""
        self._steps.fill(np.inf)
        falling = self._rate.all > _STILL * self._scale.all
        np.divide(np.maximum(self._slack.all, 0), self._rate.all, out=self._steps, where=falling)
        return self._steps

    def advance(self, step: float) -> None:
        self._slack.all -= step * self._rate.all

    def replace(self, place: int, successor: Constraint) -> None:
        """The constraint that holds beyond a knot starts there with no slack."""
        self._standing[place], self._slack.all[place] = successor, 0
