"""The page in real Chromium, with a fake camera."""

import pytest

from tests.browser import chromium_page
from tests.pictures import BLANK, ROOT, WOMAN_PATH, couple
from tests.running import serving

expect = pytest.importorskip("playwright.sync_api").expect
expect.set_options(timeout=30_000)
KEY = "se cret?>"


@pytest.fixture(scope="module")
def server():
    with serving(api_key=KEY, cors_origins="*") as server:
        yield server


@pytest.fixture
def page(server, tmp_path):
    (camera := tmp_path / "camera.mjpeg").write_bytes(couple() * 5)
    flags = ["--use-fake-ui-for-media-stream", "--use-fake-device-for-media-stream"]
    with chromium_page(*flags, f"--use-file-for-fake-video-capture={camera}") as page:
        requested = []
        page.on("request", lambda request: requested.append(request.url))
        # Interception starts some time after the first listener, and a key press can beat it.
        page.on("filechooser", lambda _: None)
        page.goto(server.url)
        expect(page.get_by_role("status")).to_contain_text("needs an API key")
        page.get_by_label("API key").fill(KEY)
        page.keyboard.press("Enter")
        expect(page.get_by_role("status")).to_contain_text("accepted")
        yield page
        assert all(url.startswith((server.url, "blob:", "file:")) for url in requested)


def choose(page, data):
    page.locator("#file").set_input_files(
        {"name": "a.jpg", "mimeType": "image/jpeg", "buffer": data}
    )


def test_a_photo_by_keyboard_on_a_phone(page):
    page.set_viewport_size({"width": 340, "height": 640})
    page.get_by_role("button", name="Choose a photo").focus()
    with page.expect_file_chooser() as chooser:
        page.keyboard.press("Enter")
    chooser.value.set_files(WOMAN_PATH)
    expect(page.get_by_role("listitem")).to_contain_text(["Appears female"])
    expect(page.locator("canvas")).to_be_visible()
    assert page.evaluate("document.documentElement.scrollWidth") <= 340


def test_dropping_a_photo(page):
    transfer = page.evaluate_handle(
        """(bytes) => {
            const transfer = new DataTransfer();
            transfer.items.add(new File([new Uint8Array(bytes)], "a.jpg"));
            return transfer;
        }""",
        list(couple()),
    )
    page.dispatch_event("#stage", "drop", {"dataTransfer": transfer})
    expect(page.get_by_role("listitem")).to_contain_text(["Appears female", "Appears male"])


def test_doubt_errors_and_no_face_are_shown(page):
    choose(page, b"not a picture")
    expect(page.get_by_role("status")).to_contain_text("not a JPEG")
    choose(page, BLANK)
    expect(page.get_by_role("status")).to_contain_text("No face")
    page.route(
        "**/classify?*", lambda route: route.continue_(url=f"{route.request.url}&min_probability=1")
    )
    choose(page, couple())
    expect(page.locator("li.uncertain")).to_contain_text(["Uncertain", "Uncertain"])


def test_the_camera(page):
    page.get_by_role("button", name="Start the camera").click()
    expect(page.get_by_role("listitem")).to_contain_text(["1. Appears female", "2. Appears male"])
    page.get_by_role("button", name="Stop the camera").click()
    expect(page.get_by_role("status")).to_contain_text("camera is off")


def test_the_browser_example(page, server):
    page.goto((ROOT / "examples" / "browser.html").as_uri())
    page.fill("#url", server.url)
    page.fill("#key", KEY)
    page.set_input_files("#photo", WOMAN_PATH)
    expect(page.locator("#answer")).to_contain_text("female")
