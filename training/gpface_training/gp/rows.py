"""Training rows, with the two-class problems that share them."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import xlogy

from gpface.arrays import Array, Floats
from gpface_training.gp.sites import Likelihood

_FEW_INPUTS, _OFTEN = 32, 0.1
_HEAVIEST_MEAN = 2


@dataclass(frozen=True)
class Rows:
    """`labels` counts from 0, and every class has a row. Every weight is positive."""

    x: Floats
    labels: Array
    weights: Floats

    @classmethod
    def merged(cls, x: Floats, labels: Array, weights: Floats) -> tuple["Rows", Array]:
        """Equal rows become one, with their weights added, in an order that only they decide.

        Also gives the order in which they first appeared.
        """
        keys = _keys(np.column_stack([x, labels]))
        _, first, places = np.unique(keys, return_index=True, return_inverse=True)
        return cls(x[first], labels[first], np.bincount(places, weights).astype(float)), np.argsort(
            first
        )

    def __len__(self) -> int:
        return len(self.x)

    @property
    def targets(self) -> Floats:
        """A row of -1 and +1 for each class against the rest. Two classes need only one."""
        count = self.labels.max() + 1
        positive = np.arange(count) if count > 2 else np.array([1])
        return np.where(self.labels == positive[:, None], 1.0, -1.0)

    def likelihoods(self, epsilon: float, noise: Floats | float) -> list[Likelihood]:
        return [Likelihood(y, epsilon, noise, self.weights) for y in self.targets]

    def base_rate_log_probability(self) -> float:
        """Of the targets, for someone who knows only how common each is."""
        counts = np.array([self.targets > 0, self.targets < 0]) @ self.weights
        return float(xlogy(counts, counts / self.weights.sum()).sum())

    def for_learning_and_fitting(self) -> tuple["Rows", "Rows"]:
        """Copies and emphasis add weight but no knowledge, and would pass for a lack of noise.

        So they do not count toward the hyperparameters, and only in proportion toward the fit.
        Repeats are taken for separate draws where inputs are few, or often come with two labels.
        """
        heavy = np.count_nonzero(self.weights > 1)
        if not heavy or len(self) <= _FEW_INPUTS:
            return self, self
        if len(self) - len(np.unique(_keys(self.x))) > _OFTEN * heavy:
            return self, self
        excess = max(self.weights.mean() / _HEAVIEST_MEAN, 1)
        learning, fitting = np.minimum(self.weights, 1), self.weights / excess
        return replace(self, weights=learning), replace(self, weights=fitting)

    def sample(self, size: int, seed: int) -> "Rows":
        """About `size` rows in the classes' own proportions, but never without a rare class."""
        if len(self) <= size:
            return self
        rng = np.random.default_rng(seed)
        classes = (np.flatnonzero(self.labels == label) for label in np.unique(self.labels))
        kept = np.concatenate(
            [rng.permutation(rows)[: -(-size * len(rows) // len(self))] for rows in classes]
        )
        return Rows(self.x[kept], self.labels[kept], self.weights[kept])


def _keys(table: Floats) -> Array:
    """Each row as one value, which sorts far faster than `unique(axis=0)` does."""
    return np.ascontiguousarray(table).view(np.dtype((np.void, table[0].nbytes))).ravel()
