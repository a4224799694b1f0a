"""Both reports in a browser at a phone's width, and the charts that they are made of."""

import re
from datetime import date
from xml.etree import ElementTree

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gpface_training.data.photos import read_photos
from gpface_training.evaluation.evaluate import evaluate
from gpface_training.evaluation.report import html_report
from gpface_training.reporting.axis import Axis
from gpface_training.reporting.chart import bar_chart
from tests.browser import chromium_page
from tests.commands.made_up import by_brightness
from tests.pictures import BLANK, write_set
from tests.running import gpface

PHONE = 390
SITES = [f"Entrance_of_the_main_building_on_the_{side}_side_by_the_long_car_park" for side in "NS"]
# Every piece of text that is drawn: what it says, its height, and its left and right ends.
TEXTS = """() => {
  document.querySelectorAll("details").forEach((one) => (one.open = true));
  const walker = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT), found = [];
  while (walker.nextNode()) {
    const range = new Range();
    range.selectNode(walker.currentNode);
    const { width, height, left, right } = range.getBoundingClientRect();
    if (width) found.push([walker.currentNode.data, height, left, right]);
  }
  return found;
}"""


@pytest.fixture(scope="module")
def page():
    with chromium_page() as page:
        page.set_viewport_size({"width": PHONE, "height": 800})
        yield page


def assert_fits_a_phone(page):
    texts = page.evaluate(TEXTS)
    assert len(texts) > 100
    assert [one for one in texts if one[1] < 13 or one[2] < 0 or one[3] > PHONE] == []
    boxes = page.locator("html, .scroll")
    assert boxes.evaluate_all("(all) => all.every((one) => one.scrollWidth <= one.clientWidth)")


@pytest.fixture
def table(photos):
    """At the southern site, two men are labelled female and one photo has no face."""
    (photos / f"{'wall' * 30}.png").write_bytes(BLANK)
    rows = [f"{who}/{n}.jpg,{who},{SITES[0]},2{n}" for who in ("female", "male") for n in range(4)]
    rows += [f"male/{n}.jpg,female,{SITES[1]},70+" for n in (4, 5)]
    rows += [f"{'wall' * 30}.png,male,{SITES[1]},"]
    (photos / "labels.csv").write_text("\n".join(["file,gender,site,age", *rows]))
    return photos / "labels.csv"


def test_the_evaluation_report_can_be_followed_on_a_phone(page, table, tmp_path):
    gpface("evaluate", table, "--report", tmp_path / "r.html")
    page.goto((tmp_path / "r.html").as_uri())
    assert_fits_a_phone(page)
    words = page.inner_text("body")
    assert f"Data: photos/labels.csv. Made on {date.today().year}-" in words
    assert all(name in words for name in ("male/4.jpg", "male/5.jpg", "wall" * 30))
    assert {"Log loss", "Calibration error"} <= set(page.locator("dt").all_inner_texts())
    worst = page.locator("section:has(h2:text('Error by site')) .marked").inner_text()
    assert SITES[1] in worst and "3 of 3" in worst
    chart = page.get_by_role("img", name="The error by site")
    assert chart.locator(".name").all_inner_texts() == [SITES[0], f"{SITES[1]} (worst)"]
    places = chart.locator("circle").evaluate_all("(all) => all.map((one) => one.cx.baseVal.value)")
    assert places[:2] == [0, 0] and places[2] == places[3] > 250
    assert not any("-" in tick for tick in page.locator("svg text").all_text_contents())
    assert page.locator("[role=img] .key, img").count() == 0


def test_many_classes_ages_and_faces_fit_a_phone(page, table, tmp_path, model, builtin):
    classes = ("female", "male", *(f"{name} of a rather long name" for name in "abcde"))
    result = evaluate(by_brightness(model, classes, ages=True), read_photos(table), builtin)
    (tmp_path / "r.html").write_text(html_report(result, table, builtin), "utf-8")
    page.goto((tmp_path / "r.html").as_uri())
    assert_fits_a_phone(page)
    widths = page.locator("img").evaluate_all("(all) => all.map((one) => one.naturalWidth)")
    assert len(widths) > 5 and set(widths) == {128}


def test_the_sparse_reports_slider_moves_along_the_path(page, store, tmp_path):
    photos = write_set(tmp_path / "photos", 9)
    (photos / "male" / "wall.png").write_bytes(BLANK)
    (photos / "female").rename(photos / "<i>@data@")
    gpface("sparse", photos, "--folds", 3, "--repeats", 1)
    page.goto((tmp_path / "gpface-sparse.html").as_uri())
    words = page.inner_text("body")
    assert all(f"Figure {number}" in words for number in range(1, 6))
    assert "<i>@data@ against the rest" in words and "wall.png" in words
    terms = " ".join(page.locator("dt").all_inner_texts())
    assert all(term in terms for term in ("Theta", "Knot", "Prior", "Power"))

    def markers():
        return [one.get_attribute("x1") for one in page.locator(".marker").all()]

    slider = page.get_by_role("slider", name="Theta", exact=True)
    slider.fill("0")
    assert page.inner_text("#count") == "Features in use: 0." and markers() == ["0%"] * 2
    mean_face, highest = page.get_attribute("#toward", "src"), float(page.inner_text("#theta"))
    slider.fill("39")
    assert float(page.inner_text("#theta")) < highest and markers() == ["100%"] * 2
    ticks = page.get_by_role("img", name="weight as theta falls").locator("[text-anchor=middle]")
    along = sorted(ticks.all(), key=lambda tick: tick.bounding_box()["x"])
    assert float(along[0].text_content()) > float(along[-1].text_content())
    assert "0.0% in training" in page.inner_text("#errors") and "50.0%" in page.inner_text(
        "#errors"
    )
    assert page.get_attribute("#toward", "src") != mean_face
    drawn = page.locator(".features figcaption").all_text_contents()
    assert page.inner_text("#count") == f"Features in use: {len(drawn)}."
    assert drawn and all(re.fullmatch(r"Feature \d+, weight \S+", one) for one in drawn)
    in_the_key = re.findall(r"feature (\d+)", page.locator(".key").first.inner_text())
    assert in_the_key == re.findall(r"Feature (\d+)\nless", words) != []
    assert_fits_a_phone(page)

    page.goto("about:blank")
    page.go_back()
    place = float(markers()[0].rstrip("%"))
    assert place == pytest.approx(100 * int(slider.input_value()) / 39)


@given(st.floats(1e-4, 1e7), st.floats(0, 1))
def test_an_axis_holds_its_values_with_a_few_different_ticks(highest, part):
    for axis, low, high in [
        (Axis.of_counts("", highest), 0, highest),
        (Axis.of_numbers("", highest, -part * highest), -part * highest, highest),
        (Axis.of_shares("", part), 0, part),
    ]:
        assert -1e-6 <= axis.place(low) <= axis.place(high) <= 100 + 1e-6
        assert 2 <= len(set(axis.ticks.values())) == len(axis.ticks) <= 7
    assert Axis.of_shares("", part).end <= 1


def test_bars_are_stacked_to_scale():
    chart = bar_chart("<", "Hour", ["9:00", "10:00"], "Visits", {"a": [2, 0], "b&": [2, 1]})
    bars = ElementTree.fromstring(chart).findall("div/svg/rect")
    sizes = [tuple(float(bar.get(key)[:-1]) for key in ("y", "height")) for bar in bars]
    assert sizes == [(50, 50), (0, 50), (75, 25)]
