import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.metrics import log_loss

from gpface_training import EPClassifier
from tests.gp.problems import blobs

FIXED = {"optimizer": None, "v1": 0.1, "v2": 0.1, "inverse_scale": 0.5}
QUERIES, TRUTH = blobs(1000, seed=9)


@pytest.mark.parametrize("epsilon", [0.0, 0.05])
def test_fitc_on_every_input_is_exact_ep(epsilon):
    x, y = blobs(60, flipped=0.1)
    exact = EPClassifier(epsilon=epsilon, **FIXED).fit(x, y)
    fitc = EPClassifier(epsilon=epsilon, max_exact=10, n_inducing=60, **FIXED).fit(x, y)
    assert fitc.sparse_ and not exact.sparse_
    assert fitc.log_evidence_ == pytest.approx(exact.log_evidence_, abs=1e-3)
    assert_allclose(fitc.predict_latent(QUERIES), exact.predict_latent(QUERIES), atol=3e-3)


def test_few_inducing_inputs_lose_little():
    x, y = blobs(600)
    exact, fitc = EPClassifier().fit(x, y), EPClassifier(max_exact=300, n_inducing=60).fit(x, y)
    assert len(fitc.process_.support) == 60
    losses = [log_loss(TRUTH, one.predict_proba(QUERIES)) for one in (exact, fitc)]
    assert losses[1] < losses[0] + 0.01


def test_a_very_rare_class_reaches_the_sample():
    x = np.random.default_rng(0).normal(size=(3000, 2))
    x[0] = 6
    fitted = EPClassifier(max_exact=50, n_inducing=30).fit(x, np.arange(3000) == 0)
    assert fitted.predict_proba(x)[:, 1].argmax() == 0


def test_fitc_takes_several_classes_and_weights():
    x, y = blobs(60)
    labels, weights = (y > 0) + (x[:, 1] > 0.5) * 1, np.resize([0.5, 1, 3], 60)
    exact = EPClassifier(**FIXED).fit(x, labels, weights)
    fitc = EPClassifier(max_exact=10, n_inducing=60, **FIXED).fit(x, labels, weights)
    assert_allclose(fitc.predict_proba(QUERIES), exact.predict_proba(QUERIES), atol=3e-3)
