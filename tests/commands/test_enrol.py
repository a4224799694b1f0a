"""`gpface enrol`, and POST /identify on what it stores."""

import shutil
from dataclasses import replace

import numpy as np
import pytest
from fastapi.testclient import TestClient
from scipy.linalg import sqrtm
from sklearn.metrics.pairwise import cosine_similarity

from gpface.errors import GpfaceError
from gpface_service.app import create_app
from gpface_training.galleries import LIKENESS, SPARSE, STRANGERS_ACCEPTED, fit_gallery
from tests.commands.sets import person, write_people
from tests.pictures import BLANK, variation
from tests.running import gpface


@pytest.fixture
def people(tmp_path):
    return write_people(tmp_path / "people", range(10), 6)


def identified(numbers, **query):
    """The label that a new photo of each of these people gets."""
    with TestClient(create_app()) as client:
        assert client.post("/identify", params=query, content=BLANK).json()["faces"] == []
        photos = (variation(person(number), 9000 + at) for at, number in enumerate(numbers))
        answers = [client.post("/identify", params=query, content=one).json() for one in photos]
    for answer in answers:
        (face,) = answer["faces"]
        assert (face["label"] == "unknown") == (face["score"] < answer["threshold"])
    return [answer["faces"][0]["label"] for answer in answers]


def test_enrolled_people_are_named_and_strangers_are_not(store, people):
    run = gpface("enrol", people)
    assert "Faces used: 60" in run.stdout and "Held-out photos recognised: " in run.stdout
    assert "training faces themselves" in run.stderr
    labels = identified([*range(10)] * 2)
    assert all(label in (f"Person {n % 10}", "unknown") for n, label in enumerate(labels))
    assert labels.count("unknown") <= 4
    assert identified(range(10, 30)).count("unknown") >= 19
    with TestClient(create_app()) as client:
        assert (
            client.post("/classify?model=people", content=BLANK).json()["code"]
            == "wrong_model_kind"
        )
        assert (
            client.post("/identify?model=default", content=BLANK).json()["code"]
            == "wrong_model_kind"
        )


def test_enrolling_again_without_someone_removes_them(store, people, tmp_path):
    gpface("appearance", people, "--name", "looks", "--pixels", 800)
    gpface("enrol", people, "--name", "staff", "--appearance", "looks")
    shutil.rmtree(people / "Person 0")
    gpface("enrol", people, "--name", "staff", "--appearance", "looks", "--no-promote")
    assert "Person 0" in store.manifest("staff")["classes"]
    gpface("enrol", people, "--name", "staff", "--appearance", "looks")
    assert store.manifest("staff")["classes"] == [f"Person {number}" for number in range(1, 10)]
    assert "Person 0" not in identified([0] * 6, model="staff")


@pytest.mark.parametrize(
    ("count", "photos", "first", "name", "message"),
    [
        (3, 3, "Ada", "people", "at least 4 people"),
        (4, 2, "Ada", "people", "'Ada' has 2 usable faces, and at least 3"),
        (4, 3, "Unknown", "people", "No one can be enrolled as 'unknown'"),
        (4, 3, "Ada", "default", "The name 'default' belongs to"),
    ],
)
def test_what_cannot_be_enrolled_is_explained(store, tmp_path, count, photos, first, name, message):
    people = write_people(tmp_path / "few", range(count), photos)
    (people / "Person 0").rename(people / first)
    with pytest.raises(GpfaceError, match=message):
        gpface("enrol", people, "--name", name)
    assert not store.root.exists()


@pytest.mark.parametrize(
    ("method", "count", "most_accepted"),
    [(LIKENESS, 4, STRANGERS_ACCEPTED), (LIKENESS, 20, STRANGERS_ACCEPTED), (SPARSE, 20, 0.08)],
)
def test_a_gallerys_threshold_and_record_hold_on_new_points(method, count, most_accepted):
    rng = np.random.default_rng(0)
    centres = rng.normal(size=(1020, 30))

    def shots(people):
        return centres[people] + rng.normal(0, 0.3, (len(people), 30))

    enrolled = np.repeat(np.arange(count), 6)
    x = shots(enrolled)
    gallery, record = fit_gallery(method, lambda _: x, enrolled, tuple(map(str, range(count))))
    recognised = gallery.match(shots(enrolled))[0] == enrolled.astype(str)
    assert 0.3 < recognised.mean() == pytest.approx(record["held_out_recognised"], abs=0.15)
    nearest, _ = replace(gallery, threshold=-np.inf).match(shots(enrolled))
    assert (nearest == enrolled.astype(str)).mean() > 0.95
    assert np.mean(gallery.match(shots(np.arange(20, 1020)))[0] != "unknown") < most_accepted


def test_a_likeness_is_the_cosine_after_whitening_by_the_spread_within_people():
    rng = np.random.default_rng(0)
    people = np.repeat(np.arange(5), 6)
    x = rng.normal(size=(5, 8))[people] + rng.normal(size=(30, 8)) * np.geomspace(0.05, 2, 8)
    means = x.reshape(5, 6, 8).mean(1)
    within = np.cov(x - means[people], rowvar=False, bias=True)
    whitening = np.linalg.inv(sqrtm(within + 0.2 * np.trace(within) / 8 * np.eye(8)))
    wanted = cosine_similarity(*((rows - means.mean(0)) @ whitening for rows in (x, means)))
    assert LIKENESS.fit(x, people, tuple("abcde")).scores(x) == pytest.approx(wanted)


def test_the_smallest_gallery_names_its_people(store, tmp_path):
    gpface("enrol", write_people(tmp_path / "few", range(4), 3))
    assert (
        sum(label == f"Person {n % 4}" for n, label in enumerate(identified([*range(4)] * 2))) >= 5
    )
