"""`gpface train --extend`."""

from pathlib import Path

import numpy as np
import pytest
from scipy.special import ndtr
from sklearn.metrics import log_loss

from gpface.errors import GpfaceError
from gpface.model import Model
from gpface.stored import load_model, save_model
from gpface_training.data.extraction import Extraction
from gpface_training.data.photos import Photo
from gpface_training.extending import extend
from gpface_training.gp.served import as_classifier, fit_processes
from tests.pictures import BLANK, MAN, WOMAN, write_set
from tests.running import gpface


def camera(count, classes, seed, shift=0.0):
    """Each class is a cloud, and `shift` moves them all toward the first."""
    rng = np.random.default_rng(seed)
    labels = np.arange(count) % len(classes)
    x = rng.normal(size=(count, 4)) + 2.2 * np.eye(4)[labels] + shift * np.eye(4)[0]
    return Extraction(
        [Photo(Path(f"{at}"), classes[n], "") for at, n in enumerate(labels)], x, [], []
    )


def trained(found, classes):
    fitted = fit_processes(found.features, found.numbers(classes))
    even = (1 / len(classes),) * len(classes)
    return Model("base", "0", None, as_classifier(fitted, classes), even)


@pytest.mark.parametrize("classes", [("a", "b"), ("a", "b", "c")])
@pytest.mark.parametrize(("shift", "count"), [(0, 12), (0, 150), (2.5, 30), (2.5, 150)])
def test_it_is_as_good_as_the_better_of_its_base_and_plain_training(classes, shift, count):
    base, test = trained(camera(240, classes, 0), classes), camera(2000, classes, 1, shift)
    own = camera(count, classes, 2, shift)
    rivals = base.classifier, trained(own, classes).classifier
    extended, *others = (
        log_loss(test.labels, one.predict(test.features).probabilities)
        for one in (extend(own, base).classifier, *rivals)
    )
    assert extended < min(others) + 0.03


def test_an_extended_model_is_stored_and_extended_again(store, photos, tmp_path, builtin, model):
    run = gpface("train", photos, "--name", "mine", "--extend", "default")
    assert "Error on them before extending: 0.0%" in run.stdout
    gpface("train", write_set(tmp_path / "more", 3), "--name", "mine", "--extend", "mine")
    assert len(load_model("mine").classifier.groups) == 3
    for photo in (WOMAN, MAN):
        ours, theirs = (
            builtin.classify(one, photo).faces[0] for one in (load_model("mine"), model)
        )
        assert ours.probabilities == pytest.approx(theirs.probabilities, abs=0.01)
        assert ours.probabilities["female"] == pytest.approx(
            ndtr(ours.score / ours.variance**0.5), abs=1e-3
        )


def test_photos_of_one_class_move_the_balance_and_keep_the_prior(store, tmp_path, builtin, model):
    gpface(
        "train",
        write_set(tmp_path / "one", 15, male=WOMAN),
        "--name",
        "mine",
        "--extend",
        "default",
    )
    ours, theirs = (builtin.classify(one, WOMAN).faces[0] for one in (load_model("mine"), model))
    assert ours.score < 0.5 * theirs.score
    assert load_model("mine").prior == model.prior


def test_the_prior_follows_the_photos_as_far_as_the_answers_do():
    classes = ("a", "b")
    base, own = trained(camera(200, classes, 0), classes), camera(700, classes, 2)
    own = own.subset(np.flatnonzero((own.labels == "a") | (np.arange(700) < 100)))
    extended, balanced = extend(own, base), camera(4000, classes, 3)
    # Probabilities that assume a prior average to it, over faces drawn in its proportions.
    prior = np.array(list(extended.training["prior"].values()))
    answers = extended.classifier.predict(balanced.features).probabilities
    mean = np.average(answers, axis=0, weights=prior[balanced.numbers(classes)])
    assert 0.7 < prior[0] < 0.875 and mean == pytest.approx(prior, abs=0.03)


@pytest.mark.parametrize("faces", [{}, {"male": 15}, {"male": 0, "female": 0}, 5356])
def test_a_record_without_every_class_gives_an_even_prior(store, model, faces):
    store.promote("odd", save_model(store, "odd", model.recipe, model.classifier, {"faces": faces}))
    assert load_model("odd").prior == (0.5, 0.5)


@pytest.mark.parametrize(
    ("faces", "message"),
    [
        ({"glasses": WOMAN, "male": MAN}, "'glasses' is neither 'male' nor 'female'"),
        ({"male": BLANK}, "No photo could be used.*No face"),
    ],
)
def test_photos_that_cannot_extend_a_model_are_explained(store, tmp_path, faces, message):
    with pytest.raises(GpfaceError, match=message):
        gpface(
            "train",
            write_set(tmp_path / "set", 2, **faces),
            "--name",
            "mine",
            "--extend",
            "default",
        )


def test_one_wrong_label_among_a_few_does_not_unseat_the_base():
    classes = ("a", "b")
    base, own = trained(camera(240, classes, 0), classes), camera(12, classes, 2)
    own.features[0] = [-1, 3.5, 0, 0]
    assert extend(own, base).training["share_of_new_photos"] < 0.3
