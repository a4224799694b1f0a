import gc
from dataclasses import replace

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gpface.haste import SlowWorkError
from gpface.options import ClassifyOptions
from gpface.pipeline import Pipeline
from gpface.results import Age, Pose
from gpface.video.answers import Average, Smoother
from gpface.video.look import Look
from gpface.video.watcher import Watcher
from tests.pictures import MAN, WOMAN, encoded, scene
from tests.video.films import EMPTY, HER, HIM, covered, frame, shots

RATES = pytest.mark.parametrize("rate", [15, 5, 2])


@pytest.fixture
def watch(builtin, model):
    def run(frames, rate, **options):
        watcher = Watcher(builtin, ClassifyOptions(**options))
        results = [watcher.see([model], one, at, at / rate) for at, one in enumerate(frames)]
        watcher.end_visits()
        visits = [visit for result in results for visit in result.ended] + watcher.take_ended()
        assert watcher.summary().count == len(visits)
        return results, visits

    return run


@RATES
@pytest.mark.parametrize("pause", [0, 1])
def test_a_newcomer_at_the_same_spot_starts_a_new_visit(watch, rate, pause):
    _, (hers, his) = watch(shots(rate, (HER, 2), (EMPTY, pause), (HIM, 2)), rate)
    assert (hers.label, hers.start, his.label, his.start) == ("female", 0, "male", 2 + pause)
    assert hers.end == pytest.approx(2 - 1 / rate, abs=0.001)


@RATES
@pytest.mark.parametrize("hidden", [EMPTY, covered(HER)], ids=["glance", "cover"])
def test_a_short_absence_does_not_end_a_visit_and_is_no_time_facing(watch, rate, hidden):
    back = cv2.convertScaleAbs(frame((WOMAN, 175, 160)), alpha=0.85)
    _, (visit,) = watch(shots(rate, (HER, 2), (hidden, 2), (back, 2)), rate)
    assert visit.facing_seconds == pytest.approx(4 - 2 / rate, abs=0.001)


@RATES
def test_two_who_cross_keep_their_visits(watch, rate):
    lefts = np.linspace(0, 330, 3 * rate)
    results, visits = watch([frame((WOMAN, left), (MAN, 330 - left)) for left in lefts], rate)
    assert len(visits) == 2
    ends = [sorted(results[at].faces, key=lambda face: face.box.x) for at in (0, -1)]
    assert [face.track_id for face in ends[0]] == [face.track_id for face in ends[1][::-1]]


@RATES
def test_a_face_in_one_frame_is_answered_but_is_no_visit(watch, rate):
    results, visits = watch([EMPTY, HER, EMPTY, EMPTY, HER, EMPTY], rate)
    assert [len(result.faces) for result in results] == [0, 1, 0, 0, 1, 0]
    assert not visits


def test_nobody_is_recognised_or_remembered_once_their_visit_has_ended(builtin, model):
    watcher, ids = Watcher(builtin), set()
    for at, pixels in enumerate(shots(2, (HER, 1), (EMPTY, 4), (HER, 1), (EMPTY, 4))):
        result = watcher.see([model], pixels, at, at / 2)
        ids |= {face.track_id for face in result.faces}
    assert (ids, result.visits.count) == ({1, 2}, 2)
    gc.collect()
    assert not any(type(thing) is Look for thing in gc.get_objects())


def test_a_face_that_jumps_is_someone_new(watch):
    results, _ = watch([frame((WOMAN, left)) for left in (0, 10, 330)], 30)
    assert [result.faces[0].track_id for result in results] == [1, 1, 2]


def test_unrelated_pictures_each_get_their_own_answer(watch, builtin, model):
    pair = frame((WOMAN, 160), (MAN, 330, 120))
    frames = [HER, HIM, HER, pair, HER, EMPTY, HIM, cv2.resize(HIM, (400, 200)), HER[::-1, ::-1]]
    for pixels, result in zip(frames, watch(frames, 1000)[0], strict=True):
        alone = builtin.classify(model, pixels, channels="bgr").faces
        assert [face.label for face in result.faces] == [face.label for face in alone]
        for ours, theirs in zip(result.faces, alone, strict=True):
            assert ours.probability == pytest.approx(theirs.probability, abs=0.02)
            assert ours.eyes.left == pytest.approx(theirs.eyes.left, abs=2)


def test_a_followed_face_is_placed_rightly_with_few_searches(watch, builtin, model, monkeypatch):
    frames = [frame((WOMAN, 100 + 3 * at)) for at in range(45)]
    searches, propose = [], builtin.detector.propose
    monkeypatch.setattr(builtin.detector, "propose", lambda *a: searches.append(1) or propose(*a))
    results, _ = watch([*frames, frame((WOMAN, 235), (MAN, 0, 90))], 30)
    assert len(searches) <= 10 and len(results[-1].faces) == 2
    first = results[0].faces[0].eyes.left
    for at, result in enumerate(results):
        assert result.faces[0].eyes.left == pytest.approx((first[0] + 3 * at, first[1]), abs=2.5)


def test_a_newcomer_in_the_dark_is_noticed_at_once(watch):
    results, _ = watch([EMPTY // 10, EMPTY // 10, HER // 10], 30)
    assert [len(result.faces) for result in results] == [0, 0, 1]


def test_jpeg_frames_of_an_odd_size_may_be_decoded_at_different_scales(watch):
    faces = [[], [(WOMAN, 300, 100, 150)], [(WOMAN, 302, 100, 150)], [], []]
    results, _ = watch([encoded(scene((1003, 707), *one), "JPEG") for one in faces], 30)
    assert [len(result.faces) for result in results] == list(map(len, faces))


def test_max_faces_follows_whoever_is_largest(watch):
    sizes = (150, 140, 130, 120, 110)
    results, _ = watch(
        [frame((WOMAN, 0, size), (MAN, 300, 125)) for size in sizes], 30, max_faces=1
    )
    labels = [face.label for result in results for face in result.faces]
    assert (len(labels), labels[0], labels[-1]) == (5, "female", "male")


def test_a_frame_that_fails_may_be_given_again(watch, builtin, model, monkeypatch):
    def refuse(*_):
        raise SlowWorkError

    frames, watcher, results = shots(2, (HER, 1), (HIM, 4)), Watcher(builtin), []
    for at, pixels in enumerate(frames):
        with monkeypatch.context() as patch, pytest.raises(SlowWorkError):
            patch.setattr(Pipeline, "describe", refuse)
            watcher.see([model], pixels, at, at / 2)
        results.append(watcher.see([model], pixels, at, at / 2))
    assert results == watch(frames, 2)[0] and any(result.ended for result in results)


def test_a_model_of_other_classes_starts_the_count_afresh(builtin, model):
    other = replace(model, version="2", classifier=replace(model.classifier, classes=("a", "b")))
    watcher = Watcher(builtin)
    *_, before, after = (
        watcher.see([one], HER, at, at) for at, one in enumerate([model, model, other])
    )
    assert (before.visits.count, after.visits.count) == (1, 0)
    assert (after.ended[0].label, after.faces[0].smoothed.label) == ("female", "b")


def test_a_visit_averages_its_frames_and_trusts_turned_ones_less(builtin, model):
    (face,), average = builtin.classify(model, WOMAN).faces, Average()
    for female, years, yaw in [(1, 30, 0), (0.5, 40, 60)]:
        changes = {
            "probabilities": {"female": female, "male": 1 - female},
            "age": Age(years=years, low=years - 5, high=years + 5),
            "pose": Pose(yaw=yaw, pitch=0, roll=0),
        }
        average.add(face.model_copy(update=changes))
    assert average.probabilities() == pytest.approx({"female": 0.9, "male": 0.1})
    assert average.age() == Age(years=32, low=27, high=37)


def smoothed(probabilities):
    smoother = Smoother()
    return [smoother.add({"male": 1 - p, "female": p}, 0.9) for p in probabilities]


def test_the_label_does_not_flicker_but_does_follow_a_real_change():
    assert {verdict.label for verdict in smoothed([0.56, 0.42] * 20)} == {"female"}
    assert smoothed([0.99] * 20 + [0.01])[-1].label == "female"
    assert smoothed([0.99] * 20 + [0.01] * 5)[-1].label == "male"


@given(st.lists(st.floats(0, 1), min_size=1, max_size=50))
def test_smoothing_is_never_surer_than_the_frames(probabilities):
    last = smoothed(probabilities)[-1]
    for_label = [p if last.label == "female" else 1 - p for p in probabilities]
    assert min(for_label) - 1e-9 <= last.probability <= max(for_label) + 1e-9
