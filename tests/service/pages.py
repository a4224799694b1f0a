"""What the tests of the page share. Each of them runs in Chromium and in Firefox."""

from base64 import b64encode
from pathlib import Path

import pytest

expect = pytest.importorskip("playwright.sync_api").expect
expect.set_options(timeout=30_000)
KEY = "se cret?>ключ"


def open_page(page, server):
    page.add_init_script(path=Path(__file__).with_name("scripted_camera.js"))
    page.goto(server.url)
    says(page, "needs an API key")
    use_key(page, f"{KEY} ")
    says(page, "accepted")


def use_key(page, key):
    page.get_by_label("API key").fill(key)
    press(page, "Use key")


def press(page, name):
    page.get_by_role("button", name=name).click()


def says(page, words):
    expect(page.get_by_role("status")).to_contain_text(words)


def lists(page, *lines):
    expect(page.get_by_role("listitem")).to_have_count(len(lines))
    if lines:
        expect(page.get_by_role("listitem")).to_contain_text(list(lines))


def choose(page, data):
    page.locator("#file").set_input_files({"name": "a", "mimeType": "", "buffer": data})


def film(page, jpeg):
    page.evaluate(f"scripted.picture = 'data:image/jpeg;base64,{b64encode(jpeg).decode()}'")
