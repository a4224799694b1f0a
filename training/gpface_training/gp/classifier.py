"""The Gaussian process classifier as a scikit-learn estimator."""

import warnings
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import check_array
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from gpface.arrays import Array, Floats
from gpface.classifiers.against_the_rest import log_probabilities
from gpface.gaussian_process import GaussianProcess, Latent, predict_together
from gpface.kernel import Kernel
from gpface_training.gp import em_ep, multiclass
from gpface_training.gp.categories import Categories, discrete_columns
from gpface_training.gp.exact import check_memory_for_exact_ep
from gpface_training.gp.fitting import Fit, exact_fits, inducing_fits
from gpface_training.gp.pools import only_scipys_pool
from gpface_training.gp.propagation import MAX_SWEEPS
from gpface_training.gp.rows import Rows
from gpface_training.gp.scalings import starting_scales, tamed
from gpface_training.gp.search import Search
from gpface_training.gp.sites import Sites
from gpface_training.gp.weights import ClassWeight, row_weights

MAX_EXACT = 2000
_STARTING_EPSILON = 0.01


class EPClassifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """Gaussian process classifier, trained by EM-EP (Kim et al.).

    More than two classes get a process each, against the rest, on one shared kernel.

    Parameters
    ----------
    ard : learn a length scale for each feature instead of a shared one.
    rescale : also try each feature in units of its own deviation, and let the evidence choose.
    discrete_features : numbers or names of columns that are compared only for equality. They may
        hold text.
    class_weight : "balanced", or a factor on the weights of each class's rows.
    epsilon : the chance that a label is wrong; the starting value if `learn_epsilon`.
    optimizer : "accelerated", "plain" (the paper's alternation, from one start and without
        weights), or None to keep the kernel.
    v0, v1, v2, inverse_scale : the starting kernel. `v0` is never changed. The default
        `inverse_scale` is 1 / (2 d) for features of unit variance, and follows their variance.
    max_iter, tol : the optimiser stops after so many steps, or at so small a gain in evidence.
    max_sweeps : the most EP sweeps for one set of hyperparameters.
    max_exact, n_inducing : above `max_exact` different rows, the hyperparameters are learned on a
        sample of that size, and EP fits all the rows on `n_inducing` inducing inputs (FITC).
    random_state : seeds the samples and the choice of inducing inputs.
    warm_start : start from the hyperparameters of the previous fit.

    Attributes
    ----------
    kernel_, epsilon_ : the learned hyperparameters, for the features in their given units.
    log_evidence_ : EP's approximation of log p(y | X), equation 15, summed over the processes.
    loo_error_ : EP's estimate of the leave-one-out error.
    converged_ : False if EP or the optimiser gave up, which also warns.
    sparse_ : whether inducing inputs were used.
    process_ : for two classes, the trained `gpface.gaussian_process.GaussianProcess`.
    processes_, sharpness_ : for more, one process for each class. A class's probability is in
        proportion to its own process's, raised to the power `sharpness_`.
    """

    def __init__(
        self,
        *,
        ard: bool = False,
        rescale: bool = True,
        discrete_features: Sequence[int | str] = (),
        class_weight: ClassWeight = None,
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
        self.rescale = rescale
        self.discrete_features = discrete_features
        self.class_weight = class_weight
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

    def fit(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        """A row of weight 3 counts as three copies of it, and one of weight 0 as none."""
        self._check_parameters()
        with only_scipys_pool():
            return self._fit(*self._training_rows(X, y, sample_weight))

    def _fit(self, rows: Rows, order: Array, discrete: tuple[int, ...]) -> Self:
        teaching, rows = rows.for_learning_and_fitting()
        learned = self._learn(teaching.sample(self.max_exact, self.random_state), discrete)
        self.kernel_, self.epsilon_ = learned.kernel, learned.epsilon
        self.n_iter_, self.sparse_ = learned.iterations, len(rows) > self.max_exact
        if self.sparse_:
            fits = inducing_fits(rows, learned, self.n_inducing, self.random_state, self.max_sweeps)
        else:
            fits = exact_fits(rows, learned, order, self.max_sweeps)
        settled = self._keep(list(fits), rows)
        self.converged_ = settled and learned.converged
        if not settled:
            message = "EP did not converge: raise max_sweeps or v2, or lower epsilon."
            warnings.warn(message, ConvergenceWarning, stacklevel=3)
        elif not learned.converged:
            message = f"The hyperparameters had not settled after {self.n_iter_} steps."
            warnings.warn(f"{message} Raise max_iter.", ConvergenceWarning, stacklevel=3)
        return self

    @property
    def process_(self) -> GaussianProcess:
        if len(self.processes_) > 1:
            raise AttributeError("With more than two classes, use processes_.")
        return self.processes_[0]

    def predict_latent(self, X: ArrayLike) -> Latent:
        """The score sum alpha_i y_i c(x_i, x), its variance, and p(`classes_[1]`).

        With more than two classes, each has a column for each class against the rest.
        """
        check_is_fitted(self)
        table = validate_data(self, self._typed(X), reset=False, **self._validation())
        x = check_array(self._categories.numbered(table), dtype=np.float64, input_name="X")
        if len(self.processes_) == 1:
            return self.process_.predict(x)
        return predict_together(self.processes_, x)

    def decision_function(self, X: ArrayLike) -> Floats:
        """Ranks as the probability does: the score in standard deviations, for two classes.

        For more, the logarithm of each probability.
        """
        score, variance, positive = self.predict_latent(X)
        if score.ndim == 1:
            return score / np.sqrt(variance)
        return log_probabilities(positive, self.sharpness_)

    def predict_proba(self, X: ArrayLike) -> Floats:
        positive = self.predict_latent(X).positive_probability
        if positive.ndim == 1:
            return np.column_stack([1 - positive, positive])
        return np.exp(log_probabilities(positive, self.sharpness_))

    def predict(self, X: ArrayLike) -> Array:
        decision = self.decision_function(X)
        return self.classes_[
            (decision > 0).astype(int) if decision.ndim == 1 else decision.argmax(1)
        ]

    def _check_parameters(self) -> None:
        if self.optimizer not in ("accelerated", "plain", None):
            raise ValueError(
                f"optimizer is 'accelerated', 'plain' or None, not {self.optimizer!r}."
            )
        if not 0 <= self.epsilon < 0.5:
            raise ValueError(f"epsilon must be at least 0 and below 0.5, not {self.epsilon}.")
        if not (self.v0 > 0 and self.v1 >= 0 and self.v2 > 0):
            raise ValueError("v0 and v2 must be positive, and v1 must not be negative.")

    def _typed(self, X: Any) -> Any:
        """NumPy would turn the numbers in a list into text too, if it holds any."""
        return np.array(X, object) if len(self.discrete_features) and isinstance(X, list) else X

    def _validation(self) -> dict[str, Any]:
        if len(self.discrete_features):
            return {"dtype": None, "ensure_all_finite": False}
        return {"dtype": np.float64}

    def _training_rows(
        self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None
    ) -> tuple[Rows, Array, tuple[int, ...]]:
        """The rows, their order of first appearance, and the discrete columns."""
        table, targets = validate_data(
            self, self._typed(X), y, ensure_min_samples=2, **self._validation()
        )
        names = list(getattr(self, "feature_names_in_", ()))
        discrete = discrete_columns(self.discrete_features, table.shape[1], names)
        self._categories = Categories.of(table, discrete)
        x = check_array(self._categories.numbered(table), dtype=np.float64, input_name="X")
        check_classification_targets(targets)
        weights = row_weights(targets, sample_weight, self.class_weight)
        x, targets, weights = (part[weights > 0] for part in (x, targets, weights))
        self.classes_, labels = np.unique(targets, return_inverse=True)
        if len(self.classes_) == 1:
            raise ValueError(f"y has only one class that counts, {targets[0]}; two are needed.")
        check_memory_for_exact_ep(min(len(x), self.max_exact), len(self.classes_))
        if self.optimizer != "plain":
            rows, order = Rows.merged(x, labels, weights)
        elif (weights == 1).all():
            rows, order = Rows(x, labels, weights), np.arange(len(labels))
        else:
            raise ValueError("optimizer='plain' takes no sample_weight or class_weight.")
        return replace(rows, x=tamed(rows.x, discrete)), order, discrete

    def _learn(self, rows: Rows, discrete: tuple[int, ...]) -> em_ep.Learned:
        scalings = [
            Kernel(self.v0, self.v1, self.v2, scales, discrete)
            for scales in starting_scales(rows.x, discrete, ard=self.ard)
        ][: None if self.rescale else 1]
        epsilon = self.epsilon or (_STARTING_EPSILON if self.learn_epsilon else 0.0)
        search = Search(
            scalings,
            epsilon,
            self.ard,
            self.learn_epsilon,
            self.max_iter,
            self.tol,
            self.max_sweeps,
            self.random_state,
        )
        given = self._given_start(scalings[0])
        if given and self.warm_start and self.learn_epsilon:
            epsilon = getattr(self, "epsilon_", epsilon)
        start = given or scalings[0]
        if self.optimizer is None:
            flat = (Sites.flat(len(rows)),) * len(rows.targets)
            return em_ep.Learned(start, epsilon, flat, np.nan, iterations=0, converged=True)
        if self.optimizer == "plain":
            evidence = search.evidence(rows, start)
            return em_ep.plain(
                evidence, evidence.workable_start(start, epsilon), self.max_iter, self.tol
            )
        learned = (
            search.from_start(rows, given, epsilon) if given else search.best_of_scalings(rows)
        )
        return search.second_opinion(rows, learned)

    def _given_start(self, usual: Kernel) -> Kernel | None:
        """The previous fit's kernel, or the user's."""
        shape = usual.inverse_scales.shape
        if self.warm_start and hasattr(self, "kernel_"):
            return replace(
                self.kernel_, inverse_scales=self.kernel_.inverse_scales * np.ones(shape)
            )
        if self.inverse_scale is None:
            return None
        scales = np.atleast_1d(np.asarray(self.inverse_scale, dtype=float))
        if scales.shape not in ((1,), shape) or not (scales > 0).all():
            raise ValueError("inverse_scale is one positive number, or one a feature with ard.")
        return replace(usual, inverse_scales=np.broadcast_to(scales, shape))

    def _keep(self, fits: list[Fit], rows: Rows) -> bool:
        """Returns whether EP converged."""
        self.processes_ = tuple(fit.process for fit in fits)
        self.log_evidence_ = sum(fit.log_evidence for fit in fits)
        if len(fits) == 1:
            self.sharpness_, self.loo_error_ = 1.0, fits[0].tilted.leave_one_out_error()
        else:
            positives = np.column_stack([fit.tilted.leave_one_out_positives() for fit in fits])
            self.sharpness_ = multiclass.fit_sharpness(positives, rows)
            wrong = positives.argmax(1) != rows.labels
            self.loo_error_ = float(np.average(wrong, weights=rows.weights))
        return all(fit.converged for fit in fits)
