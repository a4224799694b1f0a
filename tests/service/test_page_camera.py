"""The page's camera, in real browsers."""

import re
import signal

import pytest
from websockets.sync.client import connect

from tests.browser import page_in
from tests.pictures import MAN, couple
from tests.running import serving, wait_until
from tests.service.pages import KEY, choose, expect, film, lists, open_page, press, says

COUPLE = "1. Appears", "2. Appears"


@pytest.fixture(scope="module")
def server():
    with serving(api_key=KEY) as server:
        yield server


@pytest.fixture
def page(browser, server):
    with page_in(browser) as page:
        open_page(page, server)
        film(page, couple())
        yield page


def tracks(page):
    return page.evaluate("scripted.tracks.map(({readyState}) => readyState)")


def test_the_browsers_own_camera_goes_on_and_off(page):
    page.evaluate("scripted.picture = null")
    press(page, "Start the camera")
    says(page, "No face found")
    press(page, "Stop the camera")
    says(page, "camera is off")
    assert tracks(page) == ["ended"]


def test_visits_are_counted_and_stay_after_the_labels_have_gone(page):
    press(page, "Start the camera")
    lists(page, *COUPLE)
    expect(page.get_by_role("heading", name="2 visits")).to_be_visible()
    press(page, "Stop the camera")
    lists(page)
    rows = [re.compile(rf"^{name}(4|5)\d%\d+ to 9\d%") for name in ("female", "male")]
    expect(page.locator("tbody tr")).to_have_text(rows)


def test_the_shares_of_any_classes_add_up_over_connections(page):
    page.evaluate(
        """async () => {
            const { showVisits, carryVisitsOver } = await import(`${location.href}page/visits.js`);
            const share = (estimate) => ({ estimate, low: estimate / 2, high: estimate + 0.125 });
            const shares = (a, b, c) => ({ "<i>": share(a), b: share(b), c: share(c) });
            showVisits({ count: 30, shares: shares(0.5, 0.25, 0.25) });
            carryVisitsOver();
            showVisits({ count: 10, shares: shares(0, 0.25, 0.75) });
        }"""
    )
    expect(page.get_by_role("heading", name="40 visits")).to_be_visible()
    rows = ["<i>38%18 to 50%", "b25%12 to 38%", "c38%18 to 50%"]
    expect(page.locator("tbody tr")).to_have_text(rows)


def test_a_slow_camera_started_twice_is_opened_once(page):
    page.evaluate("scripted.slow = true")
    for _ in range(2):
        press(page, "Start the camera")
    page.evaluate("scripted.waiting.forEach((grant) => grant())")
    press(page, "Stop the camera")
    says(page, "camera is off")
    assert tracks(page) == ["ended"]


def test_a_slow_camera_that_is_no_longer_wanted_ends_when_it_comes(page):
    page.evaluate("scripted.slow = true")
    press(page, "Start the camera")
    press(page, "Cancel")
    press(page, "Start the camera")
    choose(page, MAN)
    lists(page, "Appears male")
    page.evaluate("scripted.waiting.forEach((grant) => grant())")
    wait_until(lambda: tracks(page) == ["ended", "ended"])
    says(page, "1 face found")


def test_a_refused_or_unplugged_camera_says_what_to_do(page):
    refusals = {"NotAllowedError": "Allow it in", "NotFoundError": "Plug", "AbortError": "Close"}
    for name, words in (refusals | {"": "2 faces"}).items():
        page.evaluate(f"scripted.refusal = '{name}'")
        press(page, "Start the camera")
        says(page, words)
    page.evaluate("scripted.tracks[0].stop()")
    says(page, "unplugged")
    lists(page)
    press(page, "Start the camera")
    lists(page, *COUPLE)


def test_the_camera_outlasts_a_full_paused_or_restarted_service(browser):
    def is_unlabelled_because(words):
        says(page, words)
        lists(page)
        expect(page.locator("video")).to_be_visible()

    with page_in(browser) as page:
        with serving(api_key=KEY, max_streams=1) as server:
            open_page(page, server)
            film(page, couple())
            bearer = {"Authorization": f"Bearer {KEY.encode().decode('latin-1')}"}
            with connect(
                f"ws://127.0.0.1:{server.port}/classify/stream", additional_headers=bearer
            ):
                press(page, "Start the camera")
                is_unlabelled_because("is full")
            expect(page.get_by_role("heading", name="2 visits")).to_be_visible()
            server.process.send_signal(signal.SIGSTOP)
            try:
                is_unlabelled_because("not answering")
            finally:
                server.process.send_signal(signal.SIGCONT)
            says(page, "2 faces")
        is_unlabelled_because("cannot be reached")
        with serving(api_key=KEY, port=server.port):
            lists(page, *COUPLE)
            expect(page.get_by_text("when the connection broke")).to_be_visible()
        with serving(api_key="another", port=server.port):
            says(page, "key was refused")
            assert tracks(page) == ["ended"]
        choose(page, MAN)
        says(page, "cannot be reached")
