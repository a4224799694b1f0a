import re
import shutil
from contextlib import contextmanager
from importlib.metadata import version

import pytest

# Firefox reports these as it does a script's errors.
_FAILED_REQUEST = re.compile("Same Origin Policy|(connection to|server at) .*ws://")


@contextmanager
def chromium(*flags):
    with _launched("chromium", ["chromium"], args=["--disable-quic", *flags]) as browser:
        yield browser


@contextmanager
def firefox(preferences=None):
    """The system's own, which this channel drives through WebDriver BiDi."""
    pytest.importorskip("playwright")
    if [*map(int, version("playwright").split(".")[:2])] > [1, 63]:
        pytest.skip("Firefox ESR needs playwright<1.64; 1.66 sends a command that it lacks")
    options = {"channel": "moz-firefox", "firefox_user_prefs": preferences or {}}
    with _launched("firefox", ["firefox-esr", "firefox"], **options) as browser:
        yield browser


def with_fake_camera(name):
    """The browser's own, with leave to use it."""
    if name == "chromium":
        return chromium("--use-fake-ui-for-media-stream", "--use-fake-device-for-media-stream")
    return firefox(
        {"media.navigator.streams.fake": True, "media.navigator.permission.disabled": True}
    )


@contextmanager
def _launched(kind, commands, **options):
    playwright = pytest.importorskip("playwright.sync_api")
    if not (path := next(filter(None, map(shutil.which, commands)), None)):
        pytest.skip(f"{kind} is not on PATH")
    with playwright.sync_playwright() as driver:
        browser = getattr(driver, kind).launch(executable_path=path, **options)
        yield browser
        browser.close()


@contextmanager
def page_in(browser):
    """Fails the test if a script on the page throws."""
    page, errors = browser.new_page(), []
    page.on("pageerror", lambda error: errors.append(error))
    try:
        yield page
    finally:
        page.close()
    thrown = [str(error) for error in errors if not _FAILED_REQUEST.search(str(error))]
    assert not thrown, thrown


@contextmanager
def chromium_page(*flags):
    with chromium(*flags) as browser, page_in(browser) as page:
        yield page
