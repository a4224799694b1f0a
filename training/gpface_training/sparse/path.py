"""Every solution of  J = 1/2 sum_i max(0, 1 - t_i y_i)^2 + theta sum_j |w_j| / p_j,  y = X w + b.

The solution is linear in theta for as long as no constraint changes side. Each constraint has a
slack that must stay at or above zero:

    feature j unused:     theta - p_j x_j' r  and  theta + p_j x_j' r       (equation 9)
    feature j in use:     |w_j|, in the slot of the bound that it met
    point i:              its distance from the margin, on the side where it is

A knot is where a slack reaches zero.
"""

import warnings
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import check_X_y

from gpface.arrays import Array, Floats
from gpface_training.sparse.active_set import ActiveSet

# Rates below this share of their scale are rounding, as for a copy of a feature in use.
_STILL = 1e-9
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
        self._count = count = len(columns)
        # +t_i inside the margin and -t_i outside it: how a rising output uses up the slack.
        self._facing = t.copy()
        correlation = columns @ (t - t.mean())
        correlation[np.abs(correlation) < 1e-14 * self._norms * np.sqrt(len(t))] = 0
        theta = float(np.abs(correlation[1:]).max())
        self._slack = np.concatenate([theta - correlation, theta + correlation, 1 - t * t.mean()])
        self._rate, self._scale = np.empty((2, len(self._slack)))
        self._used = np.zeros(2 * count, bool)
        self.thetas, self.solutions = [theta], [np.pad([t.mean() / columns[0, 0]], (0, count - 1))]

    def run(self, max_knots: int) -> str | None:
        """Returns why it stopped early, if it did."""
        steps = np.empty_like(self._slack)
        # Ties take several pivots at one knot; the lowest slot goes first, which cannot cycle.
        for _ in range(max_knots + 10 * len(steps)):
            theta = self.thetas[-1]
            if theta == 0:
                return None
            if len(self.thetas) >= max_knots:
                break
            if (direction := self._find_direction()) is None:
                return "the features in use are too nearly dependent"
            features, signs = self._active.features.copy(), self._active.signs.copy()
            steps.fill(np.inf)
            falling = self._rate > _STILL * self._scale
            np.divide(np.maximum(self._slack, 0), self._rate, out=steps, where=falling)
            while (step := steps[slot := int(steps.argmin())]) < theta - _END * self.thetas[0]:
                if self._pivot(slot):
                    break
                # In exact arithmetic a singular pivot comes only at theta = 0. It can be passed
                # over if the constraint would be broken by no more than rounding explains.
                unit = self.thetas[0] / 100 if slot < len(self._used) else 1
                if (theta - step) * self._rate[slot] > _USABLE * unit:
                    self._advance(step, features, signs, direction)
                    return "the next feature or point is too nearly dependent on the rest"
                steps[slot] = np.inf
            else:
                self._advance(theta, features, signs, direction)
                return None
            self._advance(step, features, signs, direction)
            self._slack[slot] = 0
            if slot < len(self._used) and not self._used[slot]:
                self.solutions[-1][slot % self._count] = 0
        return "it reached max_knots"

    def _find_direction(self) -> Floats | None:
        """How the weights in use, and every slack, change as theta falls by one."""
        active, count, rate = self._active, self._count, self._rate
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
        np.subtract(1, drift, out=rate[:count])
        np.add(1, drift, out=rate[count : 2 * count])
        np.multiply(self._facing, outputs, out=rate[2 * count :])
        slots = active.features + count * (active.signs < 0)
        rate[slots] = -active.signs * direction
        self._scale[: 2 * count] = 1
        self._scale[2 * count :] = largest
        self._scale[slots] = largest / self._norms[active.features]
        rate[0] = rate[count] = 0
        return direction

    def _advance(self, step: float, features: Array, signs: Floats, direction: Floats) -> None:
        theta = self.thetas[-1]
        self._slack -= step * self._rate
        solution = self.solutions[-1].copy()
        moved = solution[features] + step * direction
        # A weight that rests at zero must not take the wrong sign from rounding.
        solution[features] = np.where(moved * signs < 0, 0, moved)
        if step > 1e-13 * theta:
            self.thetas.append(theta - step)
            self.solutions.append(solution)

    def _pivot(self, slot: int) -> bool:
        if slot >= len(self._used):
            point = slot - len(self._used)
            if done := self._active.toggle_point(point):
                self._facing[point] *= -1
            return done
        lower, feature = divmod(slot, self._count)
        if self._used[slot]:
            self._active.remove_feature(feature)
        elif not self._active.add_feature(feature, -1.0 if lower else 1.0):
            return False
        self._used[slot] ^= True
        return True
