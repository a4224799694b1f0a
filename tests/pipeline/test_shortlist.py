import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from gpface.alignment import Similarity
from gpface.decoding.jpeg import Jpeg
from gpface.detectors import Proposal
from gpface.finder import FaceFinder
from gpface.images import picture_of
from gpface.shortlist import Shortlist
from tests.pictures import WOMAN, encoded, opened, scene

FOUND = Similarity(100 + 100j, 50)


def test_a_faint_proposal_gets_a_look_only_as_plausible_company():
    beside, within, tiny, upside_down = (
        Proposal(Similarity(centre, axis), -1.5)
        for centre, axis in [(300, 45), (105 + 100j, 40), (500, 15), (700, -50)]
    )
    shortlist = Shortlist([Proposal(FOUND, 4), beside, within, tiny, upside_down])
    assert shortlist.clear == [Proposal(FOUND, 4)]
    assert shortlist.next_few([FOUND]) == [beside, Proposal(Similarity(700, 50), -1.5)]


def test_a_second_guess_at_a_place_is_tried_if_the_first_fails():
    first, second = Proposal(Similarity(400, 50), 5), Proposal(Similarity(402, 48j), 3)
    shortlist = Shortlist([first, second])
    assert shortlist.clear == [first] and second in shortlist.next_few([FOUND])
    assert Shortlist([first, second]).next_few([first.placement]) == []


@given(st.lists(st.floats(-3, -0.61), max_size=200))
def test_scenery_gets_a_few_looks_however_busy_it_is(log_odds):
    shortlist = Shortlist([Proposal(Similarity(99 * at, 30), o) for at, o in enumerate(log_odds)])
    assert shortlist.clear == []
    assert [one.log_odds for one in shortlist.next_few([])] == sorted(log_odds, reverse=True)[:3]


class Blind:
    name, sees_colour, looks_closer = "blind", False, False

    def propose(self, pixels):
        return []


def test_a_portrait_is_found_where_the_detector_sees_nothing(model):
    picture = picture_of(scene((440, 440), (WOMAN, 60, 10, 320)), 10**6)
    (face,) = FaceFinder(Blind(), model.recipe.locator).find(picture)
    assert abs(face.placement.centre - (220 + 220j)) < 10


def test_a_second_search_finds_faces_too_small_for_the_first(builtin, model):
    finder, first, both = builtin.finder(model.recipe), 0, 0
    for width in range(24, 36):
        image = Image.new("RGB", (600, 480), "grey")
        image.paste(opened(WOMAN).resize((width, width * 5 // 4)), (90 + width, 70))
        picture = picture_of(image, 10**6)
        first += len(finder.refine(picture, finder.propose(picture, finder.search_pixels(picture))))
        both += len(builtin.classify(model, image).faces)
    assert first < both <= 12


@pytest.mark.parametrize(("width", "halvings"), [(None, [1]), (320, [1]), (90, [1, 0])])
def test_a_cameras_jpeg_is_decoded_in_full_only_for_a_small_face(
    builtin, model, monkeypatch, width, halvings
):
    asked, pixels = [], Jpeg.pixels
    monkeypatch.setattr(Jpeg, "pixels", lambda file, by: asked.append(by) or pixels(file, by))
    faces = [(WOMAN, 200, 40, width)] if width else []
    found = builtin.classify(model, encoded(scene((640, 480), *faces), "JPEG")).faces
    assert (len(found), asked) == (len(faces), halvings)
