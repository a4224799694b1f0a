"""What the face and context towers are shown, and what they are asked to say of it."""

from random import Random

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

torch = pytest.importorskip("torch")
from gpface_training.networks import corpus, distilled, lessons, syllabus, towers  # noqa: E402

FACES = syllabus.BATCH - syllabus.FACELESS


def people(women, men, band, points=None):
    genders = [True] * women + [False] * men
    return [corpus.TrainingFace(None, None, points, female, band) for female in genders]


def flat_view(face, *_):
    return np.full((32, 32, 1), 10 * face.age_band + face.female, np.uint8)


def course(portrait_share=0.25):
    """Portraits are of band 4. The two whose components are known are of a woman, then a man."""
    sets = {
        "portraits": people(1, 5, 4, points=()),
        "fairface32": people(90, 10, 3) + people(2, 8, 1),
    }
    components = np.outer([1, -1], np.ones(distilled.COMPONENTS))
    return syllabus.Syllabus(sets, flat_view, portrait_share, components)


def test_women_and_men_are_drawn_equally_at_each_age_and_rare_ages_more_often():
    drawn, rng = course(), Random(0)
    shown = torch.cat([drawn.draw(rng).pixels[:FACES, 0, 0, 0] for _ in range(60)]).int()
    shares = torch.bincount(shown) / len(shown)
    children = 0.75 / (1 + 10**0.7)
    for band, share in {4: 0.25, 1: children, 3: 0.75 - children}.items():
        assert shares[10 * band : 10 * band + 2].tolist() == pytest.approx(
            [share / 2] * 2, abs=0.015
        )


@settings(max_examples=10)
@given(st.integers(0, 1000), st.integers(0, 100))
def test_a_whole_face_keeps_its_own_targets_and_a_blend_has_no_components(seed, morphed):
    batch = lessons.Lesson(course(), 0, morphed).batch(towers.face_tower(), Random(seed))
    band, female = np.divmod(batch.pixels[:, 0, 0, 0].numpy(), 10)
    wanted = np.c_[female, band[:, None] > np.arange(8)]
    assert batch.targets[morphed:FACES].tolist() == wanted[morphed:FACES].tolist()
    assert (batch.targets[FACES:] == 0.5).all()
    assert batch.known.min() >= morphed
    assert (band[batch.known] == 4).all()
    assert batch.components[:, 0].tolist() == (2 * female[batch.known] - 1).tolist()
