"""The sparse path as a scikit-learn estimator."""

from numbers import Real
from typing import Literal, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.model_selection import StratifiedKFold
from sklearn.preprocessing import StandardScaler
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from gpface.arrays import Array, Floats
from gpface_training.sparse.path import SparsePath, sparse_path

Rule = Literal["highest", "lowest"]
PriorSource = Literal["pca", "lda"]

# Cross-validation tries these shares of each path's first theta.
_THETA_SHARES = np.geomspace(1, 1e-3, 40)


class SparsePathClassifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """L1 squared-hinge classifier on standardised features: binary, or one against the rest.

    Parameters
    ----------
    theta : "highest" or "lowest" knot with the fewest training errors (the paper's two rules),
        "cv" for the least squared hinge on held-out folds, or a number.
    prior, power : p_j = lambda_j ** power (equation 10). lambda_j is the feature's variance for
        "pca", its between-class over within-class variance for "lda", or taken from an array.
    kernel, gamma : with "rbf", the features are exp(-gamma |x - x_i|^2) for each training point.
        The default gamma is one over the total variance.
    cv : the number of folds for `theta="cv"`.

    Attributes
    ----------
    paths_, thetas_ : each classifier's path on the standardised features, and its chosen theta.
    coef_, intercept_ : a row for each classifier, on the features as given (or kernel columns).
    """

    def __init__(
        self,
        *,
        theta: Rule | Literal["cv"] | float = "lowest",
        prior: PriorSource | ArrayLike = "pca",
        power: float = 0.0,
        kernel: Literal["rbf"] | None = None,
        gamma: float | None = None,
        cv: int = 5,
    ) -> None:
        self.theta = theta
        self.prior = prior
        self.power = power
        self.kernel = kernel
        self.gamma = gamma
        self.cv = cv

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        is_number = isinstance(self.theta, Real) and float(self.theta) >= 0
        if not is_number and self.theta not in ("highest", "lowest", "cv"):
            raise ValueError(
                f"theta is 'highest', 'lowest', 'cv' or at least 0, not {self.theta!r}."
            )
        if self.kernel not in (None, "rbf"):
            raise ValueError(f"kernel is 'rbf' or None, not {self.kernel!r}.")
        x, labels = validate_data(self, X, y, dtype=np.float64, ensure_min_samples=2, copy=True)
        check_classification_targets(labels)
        self.classes_, indices = np.unique(labels, return_inverse=True)
        if len(self.classes_) < 2:
            raise ValueError("y has only one class; at least two are needed.")
        if self.kernel:
            self.centres_, self.gamma_ = x, self.gamma or 1 / (x.var(0).sum() or 1)
        columns = self._columns(x)
        self.scaler_ = StandardScaler().fit(columns)
        scaled = self.scaler_.transform(columns)
        priors = self._priors(columns, indices)

        self.paths_, thetas = [], []
        for t in one_against_rest(indices, len(self.classes_)).T:
            self.paths_.append(path := sparse_path(scaled, t, priors))
            thetas.append(self._choose_theta(path, scaled, t, priors))
        self.thetas_ = np.array(thetas)
        solutions = [path.at(theta) for path, theta in zip(self.paths_, thetas, strict=True)]
        self.coef_ = np.array([weights for weights, _ in solutions]) / self.scaler_.scale_
        self.intercept_ = (
            np.array([bias for _, bias in solutions]) - self.coef_ @ self.scaler_.mean_
        )
        return self

    def decision_function(self, X: ArrayLike) -> Floats:
        check_is_fitted(self)
        columns = self._columns(validate_data(self, X, dtype=np.float64, reset=False))
        scores: Floats = columns @ self.coef_.T + self.intercept_
        return scores[:, 0] if len(self.classes_) == 2 else scores

    def predict(self, X: ArrayLike) -> Array:
        scores = self.decision_function(X)
        return self.classes_[(scores > 0).astype(int) if scores.ndim == 1 else scores.argmax(1)]

    def _columns(self, x: Floats) -> Floats:
        return rbf_kernel(x, self.centres_, self.gamma_) if self.kernel else x

    def _priors(self, x: Floats, indices: Array) -> Floats:
        if not isinstance(self.prior, str):
            eigenvalues = np.asarray(self.prior, dtype=float)
        elif self.prior == "pca":
            eigenvalues = x.var(0)
        elif self.prior == "lda":
            means = np.array([x[indices == index].mean(0) for index in range(indices.max() + 1)])
            within = (x - means[indices]).var(0)
            eigenvalues = means[indices].var(0) / (within + 1e-6 * self.scaler_.scale_**2)
        else:
            raise ValueError(f"prior is 'pca', 'lda' or an array, not {self.prior!r}.")
        return (eigenvalues / (eigenvalues.max() or 1)) ** self.power

    def _choose_theta(self, path: SparsePath, x: Floats, t: Floats, priors: Floats) -> float:
        if self.theta == "highest" or self.theta == "lowest":
            return theta_by_rule(path, x, t, self.theta)
        if self.theta != "cv":
            return max(float(self.theta), float(path.thetas[-1]))
        folds = min(self.cv, int(np.unique(t, return_counts=True)[1].min()))
        if folds < 2:
            raise ValueError("theta='cv' needs at least two rows of each class.")
        loss = np.zeros(len(_THETA_SHARES))
        for train, test in StratifiedKFold(folds).split(x, t):
            fold = sparse_path(x[train], t[train], priors)
            scores = scores_along(fold, fold.thetas[0] * _THETA_SHARES, x[test])
            loss += np.square(np.maximum(1 - t[test] * scores, 0)).sum(1)
        return float(max(path.thetas[0] * _THETA_SHARES[loss.argmin()], path.thetas[-1]))


def one_against_rest(indices: Array, classes: int) -> Floats:
    """A column of -1 and +1 for each class; for two classes, only the second's."""
    targets = np.where(indices[:, None] == np.arange(classes), 1.0, -1.0)
    return targets[:, 1:] if classes == 2 else targets


def scores_along(path: SparsePath, thetas: Floats, x: Floats) -> Floats:
    """A row for each theta. Below the end of a path that stopped early, its last knot serves."""
    weights, biases = path.at(np.maximum(thetas, path.thetas[-1]))
    return weights @ x.T + biases[:, None]


def theta_by_rule(path: SparsePath, x: Floats, t: Floats, rule: Rule) -> float:
    """Section 4.3, for data that may not be separable: fewest errors stands in for none."""
    errors = (t * (path.weights @ x.T + path.biases[:, None]) <= 0).sum(1)
    best = path.thetas[errors == errors.min()]
    return float(best[0] if rule == "highest" else best[-1])
