import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.feature_selection import f_classif

from gpface_training import EPClassifier
from gpface_training.gp.served import fit_processes
from gpface_training.gp.stress import fit_stressed, stresses


def needle(count, classes=2, seed=0):
    """Only the first of a hundred columns tells the classes apart."""
    labels = np.arange(count) % classes
    x = np.random.default_rng(seed).normal(size=(count, 100))
    x[:, 0] += 3 * labels
    return x, labels


@given(st.integers(0, 1000), st.integers(2, 4))
def test_the_stressed_columns_are_those_that_anova_finds(seed, classes):
    x, labels = needle(60, classes, seed)
    chances, stressed = f_classif(x, labels)[1], stresses(x, labels) > 1
    assert stressed[0] and stressed[chances < 4.5e-4].all() and not stressed[chances > 5e-4].any()


def test_a_needle_in_a_haystack_is_learned_from_few_rows():
    (x, labels), test = needle(40), needle(500, seed=1)
    stressed, plain = (fit_processes(x, labels, one).score(*test) for one in (True, False))
    assert stressed > 0.9 > plain


@pytest.mark.parametrize("classes", [2, 3])
def test_the_factors_move_into_the_kernel(classes):
    (x, labels), (queries, _) = needle(45, classes), needle(9, seed=1)
    factors = stresses(x, labels)
    wanted = EPClassifier().fit(x * factors, labels).predict_proba(queries * factors)
    found = fit_stressed(EPClassifier(), x, labels, factors).predict_proba(queries)
    assert found == pytest.approx(wanted, abs=1e-9)


def test_constant_columns_and_tiny_sets_are_left_alone():
    assert (stresses(np.ones((8, 3)), np.arange(8) % 2) == 1).all()
    assert (stresses(np.eye(2), np.arange(2)) == 1).all()
