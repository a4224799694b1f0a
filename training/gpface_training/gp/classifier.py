"""The Gaussian process classifier as a scikit-learn estimator."""

import warnings
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Literal, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import Tags
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from gpface.arrays import Array, Floats
from gpface.gaussian_process import Prediction
from gpface.kernel import Kernel
from gpface_training.gp import em_ep
from gpface_training.gp.exact import ExactPosterior, check_memory_for_exact_ep
from gpface_training.gp.hyperparameters import Hyperparameters, default_inverse_scales
from gpface_training.gp.propagation import FINAL_TOLERANCE, MAX_SWEEPS, Propagated, propagate
from gpface_training.gp.sites import Sites
from gpface_training.gp.sparse import InducingPrior, SparsePosterior

MAX_EXACT = 2000
# The worst of very many sites is a stricter test than it is among few.
_SPARSE_TOLERANCE = 1e-3
_STARTING_EPSILON = 0.01


class EPClassifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """Two-class Gaussian process classifier, trained by EM-EP (Kim et al.).

    Parameters
    ----------
    ard : learn a length scale for each feature instead of a shared one.
    discrete_features : columns that are compared only for equality.
    epsilon : the chance that a label is wrong; the starting value if `learn_epsilon`.
    optimizer : "accelerated", "plain" (the paper's alternation), or None to keep the kernel.
    v0, v1, v2, inverse_scale : the starting kernel. `v0` is never changed. The default
        `inverse_scale` is 1 / (2 d) for features of unit variance, and follows their variance.
    max_iter, tol : the optimiser stops after so many steps, or at so small a gain in evidence.
    max_sweeps : the most EP sweeps for one set of hyperparameters.
    max_exact, n_inducing : above `max_exact` rows, the hyperparameters are learned on a sample of
        that size, and sparse EP fits all the rows on `n_inducing` inputs.
    random_state : seeds that sample and the choice of inducing inputs.
    warm_start : start from the hyperparameters of the previous fit.

    Attributes
    ----------
    kernel_, epsilon_ : the learned hyperparameters.
    log_evidence_ : EP's approximation of log p(y | X), equation 15.
    loo_error_ : EP's estimate of the leave-one-out error.
    converged_ : False if EP or the optimiser gave up, which also warns.
    sparse_ : whether sparse EP was used.
    process_ : the trained `gpface.gaussian_process.GaussianProcess`.
    """

    def __init__(
        self,
        *,
        ard: bool = False,
        discrete_features: Sequence[int] = (),
        epsilon: float = 0.0,
        learn_epsilon: bool = False,
        optimizer: Literal["accelerated", "plain"] | None = "accelerated",
        v0: float = 1.0,
        v1: float = 1e-4,
        v2: float = 1e-3,
        inverse_scale: ArrayLike | None = None,
        max_iter: int = 200,
        tol: float = 1e-5,
        max_sweeps: int = MAX_SWEEPS,
        max_exact: int = MAX_EXACT,
        n_inducing: int = 512,
        random_state: int = 0,
        warm_start: bool = False,
    ) -> None:
        self.ard = ard
        self.discrete_features = discrete_features
        self.epsilon = epsilon
        self.learn_epsilon = learn_epsilon
        self.optimizer = optimizer
        self.v0 = v0
        self.v1 = v1
        self.v2 = v2
        self.inverse_scale = inverse_scale
        self.max_iter = max_iter
        self.tol = tol
        self.max_sweeps = max_sweeps
        self.max_exact = max_exact
        self.n_inducing = n_inducing
        self.random_state = random_state
        self.warm_start = warm_start

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        self._check_parameters()
        x, labels = validate_data(self, X, y, dtype=np.float64, ensure_min_samples=2, copy=True)
        signs = self._encode(labels)
        self.sparse_ = len(x) > self.max_exact
        check_memory_for_exact_ep(min(len(x), self.max_exact))
        rows = (
            _stratified_sample(signs, self.max_exact, self.random_state)
            if self.sparse_
            else slice(None)
        )
        learned, covariance = self._learn(x[rows], signs[rows])
        self.kernel_, self.epsilon_ = kernel, epsilon = learned.kernel, learned.epsilon
        self.n_iter_ = learned.iterations

        final: Propagated[ExactPosterior] | Propagated[SparsePosterior]
        if not self.sparse_:
            on_all = partial(ExactPosterior, covariance, signs, epsilon)
            final = propagate(on_all, learned.sites, FINAL_TOLERANCE, self.max_sweeps)
            self.process_ = final.posterior.predictor(kernel, epsilon, x, signs)
        else:
            prior = InducingPrior(x, kernel, self.n_inducing, self.random_state)
            on_inducing = partial(SparsePosterior, prior, signs, epsilon)
            final = propagate(on_inducing, Sites.flat(len(x)), _SPARSE_TOLERANCE, self.max_sweeps)
            self.process_ = final.posterior.predictor()
        self.log_evidence_ = final.posterior.log_evidence
        self.loo_error_ = final.posterior.tilted.leave_one_out_error()
        self.converged_ = final.converged and learned.converged
        if not final.converged:
            message = "EP did not converge: raise max_sweeps or v2, or lower epsilon."
            warnings.warn(message, ConvergenceWarning, stacklevel=2)
        elif not learned.converged:
            message = f"The hyperparameters had not settled after {self.n_iter_} steps."
            warnings.warn(f"{message} Raise max_iter.", ConvergenceWarning, stacklevel=2)
        return self

    def predict_latent(self, X: ArrayLike) -> Prediction:
        """The score sum alpha_i y_i c(x_i, x), its variance, and p(`classes_[1]`)."""
        check_is_fitted(self)
        return self.process_.predict(validate_data(self, X, dtype=np.float64, reset=False))

    def decision_function(self, X: ArrayLike) -> Floats:
        """The score in standard deviations, which ranks points as the probability does."""
        score, variance, _ = self.predict_latent(X)
        assert variance is not None
        return score / np.sqrt(variance)

    def predict_proba(self, X: ArrayLike) -> Floats:
        positive = self.predict_latent(X).positive_probability
        return np.column_stack([1 - positive, positive])

    def predict(self, X: ArrayLike) -> Array:
        positive = self.predict_latent(X).score > 0
        return self.classes_[positive.astype(int)]

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        return tags

    def _check_parameters(self) -> None:
        if self.optimizer not in ("accelerated", "plain", None):
            raise ValueError(
                f"optimizer is 'accelerated', 'plain' or None, not {self.optimizer!r}."
            )
        if not 0 <= self.epsilon < 0.5:
            raise ValueError(f"epsilon must be at least 0 and below 0.5, not {self.epsilon}.")
        if not (self.v0 > 0 and self.v1 >= 0 and self.v2 > 0):
            raise ValueError("v0 and v2 must be positive, and v1 must not be negative.")

    def _encode(self, labels: Array) -> Floats:
        check_classification_targets(labels)
        self.classes_, indices = np.unique(labels, return_inverse=True)
        if len(self.classes_) == 1:
            raise ValueError(f"y has only one class, {labels[0]}; two are needed.")
        if len(self.classes_) > 2:
            found = len(self.classes_)
            raise ValueError(f"Only binary classification is supported. y has {found} classes.")
        return 2.0 * indices - 1

    def _learn(self, x: Floats, y: Floats) -> tuple[em_ep.Learned, Floats]:
        """The hyperparameters, and the covariance of `x` under them."""
        kernel, epsilon = self._start(x)
        space = Hyperparameters(x, kernel, epsilon, self.learn_epsilon)
        learned = em_ep.Learned(kernel, epsilon, Sites.flat(len(x)), iterations=0, converged=True)
        if self.optimizer is not None:
            learn = em_ep.accelerated if self.optimizer == "accelerated" else em_ep.plain
            evidence = em_ep.Evidence(space, y, self.max_sweeps)
            start = evidence.workable_start(kernel, epsilon)
            learned = learn(evidence, start, self.max_iter, self.tol)
        return learned, space.covariance(learned.kernel)

    def _start(self, x: Floats) -> tuple[Kernel, float]:
        count = x.shape[1] if self.ard else 1
        if self.warm_start and hasattr(self, "kernel_"):
            scales = np.broadcast_to(self.kernel_.inverse_scales, count)
            epsilon = self.epsilon_ if self.learn_epsilon else self.epsilon
            return replace(self.kernel_, inverse_scales=scales), epsilon
        if not set(self.discrete_features) <= set(range(x.shape[1])):
            raise ValueError(f"discrete_features must be column numbers below {x.shape[1]}.")
        discrete = tuple(sorted({int(column) for column in self.discrete_features}))
        scales = default_inverse_scales(x, discrete, per_feature=self.ard)
        if self.inverse_scale is not None:
            given = np.atleast_1d(np.asarray(self.inverse_scale, dtype=float))
            if given.shape not in ((1,), (count,)) or not (given > 0).all():
                raise ValueError("inverse_scale is one positive number, or one a feature with ard.")
            scales = np.broadcast_to(given, count)
        epsilon = self.epsilon or (_STARTING_EPSILON if self.learn_epsilon else 0.0)
        return Kernel(self.v0, self.v1, self.v2, scales, discrete), epsilon


def _stratified_sample(y: Floats, size: int, seed: int) -> Array:
    """Rows in the classes' own proportions, but never without the rarer class."""
    rng = np.random.default_rng(seed)
    classes = (np.flatnonzero(y == sign) for sign in (-1, 1))
    return np.concatenate(
        [rng.permutation(rows)[: -(-size * len(rows) // len(y))] for rows in classes]
    )
