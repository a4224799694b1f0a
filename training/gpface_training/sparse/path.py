"""Every solution of  J = 1/2 sum_i max(0, 1 - t_i y_i)^2 + theta sum_j |w_j| / p_j,  y = X w + b.

The solution is linear in theta from knot to knot, where one of the `constraints` changes.
"""

import warnings
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import check_X_y

from gpface.arrays import Array, Floats
from gpface_training.sparse.active_set import ActiveSet
from gpface_training.sparse.constraints import Constraint, Constraints, Correlation, Margin, Weight

# Below this share of the first theta, only rounding separates a knot from theta = 0.
_END = 1e-11
_EXACT, _USABLE = 1e-10, 1e-7


class SparsePath(NamedTuple):
    """Knots in order of falling theta. The last theta is 0 unless the path stopped early."""

    thetas: Floats
    weights: Floats
    biases: Floats

    @property
    def complete(self) -> bool:
        return bool(self.thetas[-1] == 0)

    def at(self, theta: ArrayLike) -> tuple[Floats, Floats]:
        """The weights and bias at any theta, or at each of several."""
        if np.any(np.asarray(theta) < self.thetas[-1]):
            raise ValueError(f"The path ends at theta = {self.thetas[-1]:g}.")
        knots = np.arange(len(self.thetas))
        position = np.interp(np.negative(theta, dtype=float), -self.thetas, knots)
        before, after = np.floor(position).astype(int), np.ceil(position).astype(int)
        share = np.asarray(position - before)[..., None]
        weights = (1 - share) * self.weights[before] + share * self.weights[after]
        return weights, np.interp(position, knots, self.biases)


def sparse_path(
    X: ArrayLike, t: ArrayLike, priors: ArrayLike | None = None, *, max_knots: int | None = None
) -> SparsePath:
    """The path for `X` as given, labels `t` of -1 and +1, and a prior p_j >= 0 for each feature.

    If it stops early, at `max_knots` or where double precision runs out, it warns.
    """
    x, labels = check_X_y(X, t, dtype=np.float64)
    if set(labels.tolist()) != {-1, 1}:
        raise ValueError("t must hold both -1 and +1, and nothing else.")
    scales = np.ones(x.shape[1]) if priors is None else np.asarray(priors, dtype=float)
    if scales.shape != x.shape[1:] or not (np.isfinite(scales) & (scales >= 0)).all():
        raise ValueError(f"priors must be {x.shape[1]} finite numbers, none of them negative.")
    # Centring changes only the bias, and keeps the Hessian well conditioned.
    centre = np.where(np.ptp(x, axis=0) == 0, x[0], x.mean(0))
    columns = np.empty((x.shape[1] + 1, len(x)))
    np.multiply((x - centre).T, scales[:, None], out=columns[1:])
    # The bias's column is as large as the others, so that one tolerance suits them all.
    columns[0] = unit = np.sqrt(np.square(columns[1:]).mean(1).max()) or 1.0

    walk = _Walk(columns, labels.astype(float))
    if reason := walk.run(max_knots or 100 * sum(x.shape)):
        message = f"The path stopped early, at theta = {walk.thetas[-1]:g}: {reason}."
        warnings.warn(message, ConvergenceWarning, stacklevel=2)
    solutions = np.array(walk.solutions)
    weights = solutions[:, 1:] * scales
    return SparsePath(np.array(walk.thetas), weights, unit * solutions[:, 0] - weights @ centre)


class _Walk:
    def __init__(self, columns: Floats, t: Floats) -> None:
        self._columns, self._active = columns, ActiveSet(columns)
        self._norms = np.sqrt(np.einsum("ij,ij->i", columns, columns))
        # +t_i inside the margin and -t_i outside it: how a rising output uses up the slack.
        self._facing = t.copy()
        correlation = columns @ (t - t.mean())
        correlation[np.abs(correlation) < 1e-14 * self._norms * np.sqrt(len(t))] = 0
        theta = float(np.abs(correlation[1:]).max())
        self._constraints = Constraints(theta, correlation, 1 - t * t.mean())
        self.thetas, self.solutions = (
            [theta],
            [np.pad([t.mean() / columns[0, 0]], (0, len(columns) - 1))],
        )

    def run(self, max_knots: int) -> str | None:
        """Returns why it stopped early, if it did."""
        constraints = self._constraints
        # Ties take several pivots at one knot; the lowest place goes first, which cannot cycle.
        for _ in range(max_knots + 10 * len(constraints)):
            theta = self.thetas[-1]
            if theta == 0:
                return None
            if len(self.thetas) >= max_knots:
                break
            if (direction := self._find_direction()) is None:
                return "the features in use are too nearly dependent"
            features, signs = self._active.features.copy(), self._active.signs.copy()
            steps = constraints.steps_to_zero()
            while (step := steps[place := int(steps.argmin())]) < theta - _END * self.thetas[0]:
                if successor := self._pivot(met := constraints[place]):
                    break
                # In exact arithmetic a singular pivot comes only at theta = 0. It can be passed
                # over if the constraint would be broken by no more than rounding explains.
                unit = 1 if isinstance(met, Margin) else self.thetas[0] / 100
                if (theta - step) * constraints.rate(place) > _USABLE * unit:
                    self._advance(step, features, signs, direction)
                    return "the next feature or point is too nearly dependent on the rest"
                steps[place] = np.inf
            else:
                self._advance(theta, features, signs, direction)
                return None
            self._advance(step, features, signs, direction)
            constraints.replace(place, successor)
            if isinstance(met, Weight):
                self.solutions[-1][met.feature] = 0
        return "it reached max_knots"

    def _find_direction(self) -> Floats | None:
        """How the weights in use, and every slack, change as theta falls by one."""
        active = self._active
        direction = active.solve(active.signs)
        # The features in use must stay on their bounds, which checks the inverse at no cost.
        for attempt in range(5):
            outputs = active.outputs(direction)
            drift = self._columns @ (outputs * active.inside)
            miss = active.signs - drift[active.features]
            error = np.abs(miss).max()
            if error < (_EXACT if attempt < 3 else _USABLE):
                break
            if attempt == 1:
                active.refresh()
            direction += active.solve(miss)
        else:
            return None
        largest = np.abs(outputs).max()
        self._constraints.set_correlation_rates(drift)
        self._constraints.set_weight_rates(
            active.features, active.signs, direction, largest / self._norms[active.features]
        )
        self._constraints.set_margin_rates(self._facing * outputs, largest)
        return direction

    def _advance(self, step: float, features: Array, signs: Floats, direction: Floats) -> None:
        theta = self.thetas[-1]
        self._constraints.advance(step)
        solution = self.solutions[-1].copy()
        moved = solution[features] + step * direction
        # A weight that rests at zero must not take the wrong sign from rounding.
        solution[features] = np.where(moved * signs < 0, 0, moved)
        if step > 1e-13 * theta:
            self.thetas.append(theta - step)
            self.solutions.append(solution)

    def _pivot(self, met: Constraint) -> Constraint | None:
        """Cross a constraint, and give the one that holds beyond it; None if that is singular."""
        match met:
            case Correlation(feature, sign) if self._active.add_feature(feature, sign):
                return Weight(feature, sign)
            case Weight(feature, sign):
                self._active.remove_feature(feature)
                return Correlation(feature, sign)
            case Margin(point) if self._active.toggle_point(point):
                self._facing[point] *= -1
                return met
        return None
