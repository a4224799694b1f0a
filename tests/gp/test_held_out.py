"""The folds and verdicts behind `gpface train`'s summary, and the classifiers that it stores."""

from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from sklearn.metrics import log_loss

from gpface_training import EPClassifier
from gpface_training.data.extraction import Extraction
from gpface_training.data.folds import even_folds
from gpface_training.data.photos import Photo
from gpface_training.gp.served import as_classifier
from gpface_training.held_out import HeldOut, held_out_processes
from tests.gp.problems import blobs

CLASSES = ("a", "b")


def photos_of(x, labels, people):
    rows = enumerate(zip(labels, people, strict=True))
    photos = [Photo(Path(f"{at}"), CLASSES[n], "", {"Person": f"{who}"}) for at, (n, who) in rows]
    return Extraction(photos, x, [], [])


@given(st.lists(st.integers(2, 12), min_size=2, max_size=5), st.integers(1, 3))
def test_folds_keep_people_whole_and_every_label_in_training(sizes, photos_each):
    labels = np.repeat(np.arange(len(sizes)), np.multiply(sizes, photos_each))
    people = np.arange(len(labels)) // photos_each
    folds = even_folds(labels, people, 5)
    assert sorted(np.concatenate([test for _, test in folds])) == [*range(len(labels))]
    for train, test in folds:
        assert set(labels[train]) == set(labels) and not set(people[train]) & set(people[test])


def test_remembering_people_does_not_pass_for_learning():
    rng, people = np.random.default_rng(0), np.arange(120) // 4
    x = rng.normal(size=(30, 10))[people] + rng.normal(0, 0.05, (120, 10))
    assert held_out_processes(photos_of(x, people % 2, range(120)), CLASSES).error < 0.05
    honest = held_out_processes(photos_of(x, people % 2, people), CLASSES)
    assert honest.other_people and not honest.beats_guessing


def test_one_person_is_judged_on_other_photos():
    x, y = blobs(40)
    result = held_out_processes(photos_of(x, (y > 0) * 1, ["me"] * 40), CLASSES)
    assert not result.other_people and result.beats_guessing


def test_errors_are_given_by_class_beside_guessing():
    truth, said = np.repeat([0, 1], [16, 4]), np.repeat([1, 0, 1], [2, 17, 1])
    result = HeldOut(CLASSES, photos_of(np.zeros(20), truth, range(20)), np.eye(2)[said], True)
    assert result.record() == {
        "held_out_error": 0.25,
        "held_out_error_by_class": {"a": 0.125, "b": 0.75},
        "guessing_error": 0.2,
    }


def test_a_coin_is_seldom_taken_for_better_than_guessing():
    rng, found = np.random.default_rng(0), photos_of(np.zeros(60), np.arange(60) % 2, range(60))
    coins = (HeldOut(CLASSES, found, rng.dirichlet([1, 1], 60), True) for _ in range(300))
    assert np.mean([coin.beats_guessing for coin in coins]) < 0.05


@pytest.mark.parametrize("most_exact", [2000, 40])
def test_several_classes_are_served_as_they_were_fitted(most_exact):
    (x, y), (queries, _) = blobs(90), blobs(50, seed=1)
    fitted = EPClassifier(max_exact=most_exact, n_inducing=30).fit(x, (y > 0) + (x[:, 1] > 0.5) * 1)
    served = as_classifier(fitted, ("a", "b", "c")).predict(queries)
    assert_allclose(served.probabilities, fitted.predict_proba(queries), atol=1e-12)
    for at, winner in enumerate(fitted.predict(queries)):
        score, variance, _ = fitted.processes_[winner].predict(queries[[at]])
        assert (served.score[at], served.variance[at]) == pytest.approx((score[0], variance[0]))


def test_probabilities_are_calibrated_on_other_people_when_each_is_in_both_classes():
    def twins(count, seed):
        people, labels = np.arange(count) // 2, np.arange(count) % 2
        x = np.random.default_rng(seed).normal(size=(count, 40))[people]
        return photos_of(x + 0.5 * labels[:, None], labels, people)

    own, new = twins(100, 0), twins(2000, 1)
    fitted, held_out = (
        EPClassifier().fit(own.features, own.labels),
        held_out_processes(own, CLASSES),
    )
    raw, calibrated = (
        log_loss(
            new.labels, as_classifier(fitted, CLASSES, power).predict(new.features).probabilities
        )
        for power in (1, held_out.calibrating_power)
    )
    assert calibrated < raw - 0.01
