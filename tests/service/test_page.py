"""Photos, keys and models on the page, in real browsers."""

import re
import sys
from itertools import combinations, product

import numpy as np
import pytest
from PIL import Image

from gpface.stored import save_model
from gpface_store import ModelStore
from tests.browser import page_in
from tests.pictures import BLANK, MAN, ROOT, WOMAN, WOMAN_PATH, couple, encoded, opened, scene
from tests.running import background, free_port, serving, wait_until
from tests.service.pages import KEY, choose, expect, lists, open_page, press, says, use_key
from tests.uploads import heic

LIMIT = 2**20
# Notes each address that the page fetches. `change` may hold an answer back, or alter it.
WATCH_FETCH = """() => {
    const real = fetch;
    window.asked = [];
    window.change = (_, answer) => answer;
    window.fetch = async (path, how) => (asked.push(path), change(path, await real(path, how)));
}"""


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    return ModelStore(tmp_path_factory.mktemp("store"))


@pytest.fixture(scope="module")
def example_url():
    port = free_port()
    files = [sys.executable, "-m", "http.server", port, "-b", "127.0.0.1", "-d", ROOT / "examples"]
    with background(files):
        yield f"http://127.0.0.1:{port}"


@pytest.fixture(scope="module")
def server(store, example_url):
    settings = {"store": store.root, "max_bytes": LIMIT, "cors_origins": example_url}
    with serving(api_key=KEY, **settings) as server:
        yield server


@pytest.fixture
def page(browser, server):
    with page_in(browser) as page:
        open_page(page, server)
        page.evaluate(WATCH_FETCH)
        yield page
        loaded = page.evaluate("performance.getEntriesByType('resource').map(({name}) => name)")
        assert all(url.startswith((server.url, "data:")) for url in loaded)


def test_a_photo_by_keyboard_on_a_phone(page):
    page.set_viewport_size({"width": 340, "height": 640})
    page.evaluate("void (document.querySelector('#file').click = () => window.chooses = true)")
    page.get_by_role("button", name="Choose a photo").press("Enter")
    assert page.evaluate("chooses")
    choose(page, WOMAN)
    lists(page, "Appears female")
    expect(page.locator("canvas")).to_be_visible()
    assert page.evaluate("document.documentElement.scrollWidth") <= 340
    assert "preview" not in page.evaluate("asked")


def test_a_dropped_photo_shows_doubt_and_age(page):
    page.evaluate(
        """(bytes) => {
            change = async (path, answer) => {
                if (!path.startsWith("classify")) return answer;
                const result = await answer.json();
                Object.assign(result.faces[0], { age: { years: 34, low: 27, high: 43 } });
                Object.assign(result.faces[1], { uncertain: true, label: "<b>cap" });
                return Response.json(result);
            };
            const dataTransfer = { files: [new File([new Uint8Array(bytes)], "a.jpg")] };
            document.dispatchEvent(Object.assign(new Event("drop"), { dataTransfer }));
        }""",
        list(couple()),
    )
    lists(page, "Looks about 34 (27 to 43)", "Uncertain, leans <b>cap")
    expect(page.locator("li.uncertain")).to_have_count(1)


def test_pictures_that_browsers_cannot_draw_are_shown_upright(page):
    (upright := opened(WOMAN)).paste("red", (0, 0, 40, 40))

    def turned(format, orientation, turn):
        (exif := Image.Exif())[0x0112] = orientation
        return encoded(upright.rotate(turn, expand=True), format, exif=exif)

    forms = [turned("WebP", 6, 90), turned("WebP", 3, 180), turned("PNG", 3, 180)]
    for data in (heic(upright), encoded(upright, "TIFF"), *forms, turned("JPEG", 6, 90)):
        choose(page, data)
        lists(page, "Appears female")
        corner = page.evaluate("[...view.getContext('2d').getImageData(20, 20, 1, 1).data]")
        assert corner[:3] == pytest.approx([255, 0, 0], abs=30), data[:16]


def test_each_failure_says_what_to_do(page):
    for data, words in [
        (b"not a picture", "not a JPEG"),
        (b"", "is empty"),
        (b'{"a": 1}', "Choose a photo"),
        (WOMAN[:400], "damaged"),
        (BLANK, "No face"),
    ]:
        choose(page, data)
        says(page, words)
    page.evaluate("asked.length = 0")
    choose(page, WOMAN + bytes(LIMIT))
    says(page, "the limit is 1 MB")
    assert not any(path.startswith("classify") for path in page.evaluate("asked"))
    use_key(page, "пароль")
    says(page, "key was refused")


def test_a_late_error_does_not_replace_a_newer_result(page):
    page.evaluate(
        "void (change = (_, a) => a.ok ? a : new Promise((go) => window.release = () => go(a)))"
    )
    choose(page, WOMAN[:400])
    wait_until(lambda: page.evaluate("'release' in window"))
    choose(page, MAN)
    lists(page, "Appears male")
    page.evaluate("release(), new Promise((go) => setTimeout(go, 200))")
    says(page, "1 face found")
    lists(page, "Appears male")


def test_the_picker_follows_the_store_and_keeps_its_choice(page, store, model, browser):
    names = [f"{name}-{browser.browser_type.name}" for name in ("sound", "spoilt")]
    for name in names:
        store.promote(name, save_model(store, name, model.recipe, model.classifier, {}))
    (store.root / names[1] / "active").write_text("junk")
    picker = page.get_by_label("Model")
    expect(picker).to_contain_text(f"{names[1]} (damaged)")
    picker.select_option(names[1])
    choose(page, WOMAN)
    says(page, "model is damaged")
    picker.select_option(names[0])
    lists(page, "Appears female")
    page.evaluate("asked.length = 0")
    press(page, "Use key")
    wait_until(lambda: f"classify?model={names[0]}" in page.evaluate("asked"))
    expect(picker).to_have_value(names[0])


@pytest.mark.parametrize(("spacing", "has_room"), [(130, False), (260, True)])
def test_in_a_crowd_on_a_phone_no_tag_covers_anything(page, spacing, has_room):
    page.set_viewport_size({"width": 390, "height": 700})
    places = list(product(range(0, 1040, spacing), range(0, 650, spacing)))
    crowd = scene((1040, 680), *((WOMAN, x, y, spacing * 4 // 5) for x, y in places))
    page.evaluate(
        """() => {
            window.drawn = { fillRect: [], strokeRect: [] };
            for (const name in drawn) {
                CanvasRenderingContext2D.prototype[name] = (...box) => drawn[name].push(box);
            }
        }"""
    )
    choose(page, encoded(crowd, "JPEG"))
    expect(page.locator("#faces img")).to_have_count(len(places))
    drawn = page.evaluate("drawn")
    tags = [box for box in drawn["fillRect"] if box[2] < 1280]
    assert tags or not has_room
    for one, other in np.array(list(combinations(set(map(tuple, tags + drawn["strokeRect"])), 2))):
        ends = np.minimum(one[:2] + one[2:], other[:2] + other[2:])
        assert (ends - np.maximum(one[:2], other[:2])).min() < 0.1


def test_the_browser_example_names_cors_when_it_is_blocked(browser, server, example_url):
    with page_in(browser) as page:
        for url, words in [
            (example_url, "female"),
            (example_url.replace("127.0.0.1", "localhost"), re.compile("CORS.*localhost", re.S)),
        ]:
            page.goto(f"{url}/browser.html")
            page.fill("#url", server.url)
            page.fill("#key", KEY)
            page.set_input_files("#photo", WOMAN_PATH)
            expect(page.locator("#answer")).to_contain_text(words)
