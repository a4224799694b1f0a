"""Where EM-EP starts, and what stands in for its result when that explains nothing."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import product
from typing import NamedTuple

import numpy as np

from gpface.kernel import Kernel
from gpface_training.gp import em_ep
from gpface_training.gp.em_ep import Learned
from gpface_training.gp.evidence import SEARCH_TOLERANCE, Evidence
from gpface_training.gp.hyperparameters import Hyperparameters
from gpface_training.gp.neighbours import held_out_log_probability, neighbourhoods
from gpface_training.gp.rows import Rows

# Scalings are compared on this many rows. One that trails by so much log evidence is dropped.
_TRIAL_ROWS, _CLEAR_LEAD = 150, 3.0
# The tolerances of EP and of the optimiser in those trials.
_ROUGH_EP, _ROUGH_GAIN = 0.1, 2e-3
# Hyperparameters explain the labels if they gain this share of their entropy, or this many nats.
_LITTLE, _PLENTY = 0.1, 10.0
_MOST_ROWS_HELD_OUT = 400
# Multiples of the usual l, and noise as a share of the signal that is then left.
_SMOOTHER, _NOISIER = (1, 0.1), (1e-3, 0.03, 0.3)


class _Candidate(NamedTuple):
    kernel: Kernel
    held_out: float
    log_evidence: float


@dataclass(frozen=True)
class Search:
    """`scalings` are kernels that differ in how they weigh the columns."""

    scalings: Sequence[Kernel]
    epsilon: float
    ard: bool
    learn_epsilon: bool
    max_iter: int
    tol: float
    max_sweeps: int
    seed: int

    def evidence(self, rows: Rows, usual: Kernel, tolerance: float = SEARCH_TOLERANCE) -> Evidence:
        space = Hyperparameters(
            rows.x, usual, self.epsilon, ard=self.ard, learn_epsilon=self.learn_epsilon
        )
        return Evidence(space, rows, self.max_sweeps, tolerance)

    def from_start(self, rows: Rows, kernel: Kernel, epsilon: float) -> Learned:
        """It keeps the start's ratios between columns, within the usual bounds on their size."""
        scales, usual = kernel.inverse_scales, self.scalings[0]
        if not self.ard:
            size = np.mean(scales / self.scalings[0 if len(scales) == 1 else -1].inverse_scales)
            usual = replace(usual, inverse_scales=scales / size)
        return self._climb(self.evidence(rows, usual), kernel, epsilon, self.tol)

    def best_of_scalings(self, rows: Rows) -> Learned:
        if self.ard or len(self.scalings) == 1:
            return self.from_start(rows, self.scalings[0], self.epsilon)
        few = rows.sample(_TRIAL_ROWS, self.seed) if len(rows) > 1.5 * _TRIAL_ROWS else rows
        trials = [
            self._climb(self.evidence(few, usual, _ROUGH_EP), usual, self.epsilon, _ROUGH_GAIN)
            for usual in self.scalings
        ]
        lead = max(trial.log_evidence for trial in trials) - (0 if few is rows else _CLEAR_LEAD)
        finalists = []
        for usual, trial in zip(self.scalings, trials, strict=True):
            if trial.log_evidence >= lead:
                # From all noise there is no slope to climb, though more rows may hold a signal.
                start = trial.kernel if _explains(trial, few) else _variant(usual, 1, _NOISIER[-1])
                finalists.append((self.evidence(rows, usual), start, trial.epsilon))
        if len(finalists) > 1:
            finalists.sort(key=lambda one: -one[0].at(one[1], one[2]))
        return self._climb(*finalists[0], self.tol)

    def second_opinion(self, rows: Rows, learned: Learned) -> Learned:
        """`learned`, unless it explains little and a plain kernel predicts held-out rows better."""
        if _explains(learned, rows) or not learned.converged:
            return learned
        few = rows.sample(_MOST_ROWS_HELD_OUT, self.seed)
        groups = neighbourhoods(few.x, self.scalings[-1])

        def scored(evidence: Evidence, kernel: Kernel) -> _Candidate:
            covariance, held_out, log_evidence = evidence.space.covariance(kernel), 0.0, 0.0
            for result in evidence.expectations(covariance, kernel.v2, learned.epsilon):
                if not result.converged:
                    return _Candidate(kernel, -np.inf, -np.inf)
                held_out += held_out_log_probability(result.posterior, groups)
                log_evidence += result.posterior.log_evidence
            return _Candidate(kernel, held_out, log_evidence)

        plain = [
            scored(evidence, _variant(usual, smoother, noisier))
            for usual in self.scalings
            for evidence in [self.evidence(few, usual)]
            for smoother, noisier in product(_SMOOTHER, _NOISIER)
        ]
        # The first is the paper's start, and learning must not leave less evidence than that has.
        allowed = (one for one in plain if one.log_evidence >= plain[0].log_evidence)
        own = scored(self.evidence(few, learned.kernel), learned.kernel)
        return replace(learned, kernel=max([own, *allowed], key=lambda one: one.held_out).kernel)

    def _climb(self, evidence: Evidence, kernel: Kernel, epsilon: float, tol: float) -> Learned:
        start = evidence.workable_start(kernel, epsilon)
        return em_ep.accelerated(evidence, start, self.max_iter, tol)


def _explains(learned: Learned, rows: Rows) -> bool:
    base = rows.base_rate_log_probability()
    return learned.log_evidence - base > min(-_LITTLE * base, _PLENTY)


def _variant(usual: Kernel, smoother: float, noisier: float) -> Kernel:
    scales = smoother * usual.inverse_scales
    return replace(usual, v2=smoother * noisier * usual.v0, inverse_scales=scales)
