"""The search for hyperparameters factorises in single precision, and must not notice."""

from functools import partial

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gpface.kernel import Kernel
from gpface_training import EPClassifier
from gpface_training.gp import evidence
from gpface_training.gp.exact import ExactPosterior
from gpface_training.gp.propagation import propagate
from gpface_training.gp.sites import Likelihood, Sites
from tests.gp.problems import blobs


@given(st.sampled_from([2, 20]), st.floats(-5, 1), st.floats(-3, 1), st.booleans())
def test_a_fixed_point_is_one_in_either_precision(features, log_noise, log_scale, separable):
    x, y = blobs(150, features)
    y = np.sign(x[:, 0]) if separable else y
    kernel = Kernel(1, 1e-4, 10**log_noise, np.array([10**log_scale / features]))
    condition = partial(ExactPosterior, kernel(x, x), Likelihood(y, 0, kernel.v2))
    double = propagate(condition, Sites.flat(150), 1e-4, 200).posterior
    single = condition(double.sites, rough=True)
    assert single.tilted.mismatch() < evidence.SEARCH_TOLERANCE / 2
    assert single.log_evidence == pytest.approx(double.log_evidence, abs=0.01)


@pytest.mark.parametrize("features", [2, 30])
def test_the_search_ends_at_the_same_evidence(features, monkeypatch):
    x, y = blobs(400, features)
    single = EPClassifier().fit(x, y)
    monkeypatch.setattr(evidence, "_LEAST_ROUGH_ROWS", 10**6)
    assert single.log_evidence_ == pytest.approx(EPClassifier().fit(x, y).log_evidence_, abs=0.02)
