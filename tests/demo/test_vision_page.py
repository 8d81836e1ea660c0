"""The vision test in browsers, taken by simulated people, one of whom sees only the pixels."""

import io
from bisect import bisect_left

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect
from selenium.webdriver import Keys

from benchmarks.vision import by_sight, take_test
from whitepoint import vision
from whitepoint.demo.app import create_app
from whitepoint.demo.vision import front_door, vision_page
from whitepoint.spectra.srgb import decode_srgb
from whitepoint.vision import store
from whitepoint.vision.classification import line_error_deg
from whitepoint.vision.colours import rgb_to_xy
from whitepoint.vision.observers import ConeObserver
from whitepoint.vision.sitting import SHORTEST_TEST, Sitting

WEBER_IN_NOISE = 0.25
# The mean light from patches of the plate: its centre, the ring's diagonals, and where the gap may be.
LOOK = """(position) => {
  const slider = document.getElementById("slider"), canvas = document.getElementById("dots");
  slider.value = position;
  slider.dispatchEvent(new Event("input"));
  const linear = Array.from({ length: 256 }, (_, code) => code / 255)
    .map((value) => (value <= 0.04045 ? value / 12.92 : ((value + 0.055) / 1.055) ** 2.4));
  const radius = canvas.width / 2;
  const patch = (x, y, half) => {
    const box = [x - half + 1, y - half + 1, 2 * half, 2 * half].map((length) => Math.round(length * radius));
    const { data } = canvas.getContext("2d").getImageData(...box), sum = [0, 0, 0];
    let count = 0;
    for (let at = 0; at < data.length; at += 4) {
      if (data[at + 3] < 255) continue;
      count++;
      for (let channel = 0; channel < 3; channel++) sum[channel] += linear[data[at + channel]];
    }
    return sum.map((total) => total / count);
  };
  return {
    centre: patch(0, 0, 0.22),
    ring: [[1, 1], [1, -1], [-1, 1], [-1, -1]].map(([x, y]) => patch(0.38 * x, 0.38 * y, 0.1)),
    gaps: [[0, -1], [1, 0], [0, 1], [-1, 0]].map(([x, y]) => patch(0.54 * x, 0.54 * y, 0.13)),
  };
}"""


def settled(page):
    page.wait_for_selector("#test[aria-busy=false], #result")


def answer_by_sight(page, person, rng):
    def steps(position, where):
        seen = page.evaluate(LOOK, position)
        patches = np.mean(seen["ring"], axis=0) if where == "ring" else np.array(seen["gaps"])
        return person.steps_between(np.array(seen["centre"]), patches, WEBER_IN_NOISE)

    last = int(page.get_attribute("#slider", "max"))
    stop = bisect_left(range(last + 1), rng.lognormal(0, 0.2), lo=1, key=lambda at: steps(at, "ring"))
    gap = ["up", "right", "down", "left"][steps(min(stop, last), "gaps").argmin()]
    page.dispatch_event("#unseen" if stop > last else f".gap.{gap}", "click")
    settled(page)


@pytest.fixture
def started(open_page):
    store.save_sitting(Sitting("me", "", seed=1))
    page = open_page(create_app(vision_page()), "/vision/test/1-me/")
    settled(page)
    return page


def stored(name, type, pictures=np.inf, seed=1):
    """A simulated person's test, finished or stopped after so many pictures."""
    rng = np.random.default_rng(seed)
    stop_at = by_sight(ConeObserver.random(type, rng, remaining=0.05), rng, 0.1)
    store.save_sitting(sitting := take_test(stop_at, Sitting(name, "", seed), pictures))
    return sitting


def see_no_ring(page):
    page.locator("#slider").fill("100")
    page.click("#unseen")
    settled(page)


def point_to(page, gap):
    page.locator("#slider").fill("90")
    page.click(f".gap.{gap}")
    settled(page)


def test_a_deutan_takes_the_whole_test_and_closes_the_tab_halfway(open_page):
    rng = np.random.default_rng(0)
    person = ConeObserver.random("deutan", rng)
    page = open_page(create_app(vision_page()), "/vision/")
    page.fill("[name=name]", "Ann & 'Bo'")
    page.fill("[name=display]", "<b>laptop</b>")
    page.click("text=Start the practice")
    settled(page)
    store.save_sitting(Sitting("Ann & 'Bo'", "<b>laptop</b>", seed=2))  # the same trials on every run
    page.click("text=Pause")
    page.click(".people a")
    settled(page)
    for _ in range(20):
        answer_by_sight(page, person, rng)
    page.close()

    page = open_page(create_app(vision_page()), "/vision/")
    expect(page.locator(".people")).to_contain_text("after 17 pictures")
    page.click(".people a")
    expect(page.locator("#count")).to_have_text("Picture 18 of at most 88", timeout=60_000)
    while not page.locator("#result").count():
        answer_by_sight(page, person, rng)

    page.wait_for_selector("#result[data-type=deutan]")
    text = page.text_content("#result")
    assert "not a diagnosis" in text
    assert "Ann & 'Bo' · screen: <b>laptop</b>" in text
    assert page.locator(".diagram ellipse").count() == page.locator(".diagram .line").count() == 4
    assert page.locator(".diagram .point").count() >= 1
    assert line_error_deg(vision.stored_profile().eye.parameters, person.copunctal_xy) < 3


def test_two_people_in_two_tabs_each_keep_their_own_test(open_page, tmp_path):
    ann = stored("Ann", "protan")
    stored("Bo", "tritan", SHORTEST_TEST - 1, seed=2)
    anns_tab = open_page(create_app(vision_page(), front_door()))
    welcome = anns_tab.url
    anns_tab.click(".people >> text=Ann")
    bos_tab = anns_tab.context.new_page()
    bos_tab.goto(welcome)
    bos_tab.click(".people >> text=Bo")
    settled(bos_tab)

    # A third test, the newest, starts with a double click while both pages are open.
    third_tab = anns_tab.context.new_page()
    third_tab.goto(welcome)
    third_tab.fill("[name=name]", "Cy")
    third_tab.dblclick("text=Start the practice")
    settled(third_tab)

    see_no_ring(bos_tab)
    expect(bos_tab.locator("#result[data-type=tritan]")).to_contain_text("Result for Bo", timeout=60_000)
    bo = store.stored_sitting("Bo"), vision.stored_profile("Bo").created

    with anns_tab.expect_download() as download:
        anns_tab.click("text=Download answers")
    assert download.value.suggested_filename == "answers-Ann.csv"
    assert vision.read_answers(download.value.path()).gamma == pytest.approx(ann.answers.gamma)

    anns_tab.click("text=Refine")
    settled(anns_tab)
    see_no_ring(anns_tab)
    expect(anns_tab.locator("#count")).to_have_text("Extra picture 2 of 22")
    anns_tab.click("text=Stop and see the result")
    expect(anns_tab.locator("#result[data-type=protan]")).to_contain_text("Result for Ann", timeout=60_000)

    assert (store.stored_sitting("Bo"), vision.stored_profile("Bo").created) == bo
    assert {each.name: each.sitting.answered for each in vision.people()} == {"Ann": 34, "Bo": 33, "Cy": 0}
    assert store.stored_sitting("Cy").responses == []


def test_an_open_test_that_is_forgotten_says_so(started):
    store.forget("me")
    store.save_sitting(Sitting("me", "", seed=2))
    started.locator("#slider").fill("100")
    started.click("#unseen")
    expect(started.locator("[role=alert]")).to_contain_text("no longer stored", timeout=60_000)
    assert store.stored_sitting("me").responses == []


def test_practice_praises_only_right_answers_and_explains_the_check(started):
    see_no_ring(started)
    expect(started.locator("#prompt")).to_contain_text("did have a ring")
    point_to(started, store.stored_sitting("me").trial().gap)
    expect(started.locator("#prompt")).to_contain_text("That’s right")
    point_to(started, "up")
    expect(started.locator("#prompt")).to_contain_text("a check, with no ring")


def test_a_long_name_fits_every_page_of_a_phone(open_page):
    name = "W" * 80
    stored(name, "deutan")
    page = open_page(create_app(vision_page()), "/vision/", width=360, height=740)
    for link, arrived in (
        (None, ".people"),
        (".people a", "#result"),
        ("text=Refine", "#count:has-text('1')"),
    ):
        if link:
            page.click(link)
        page.wait_for_selector(arrived)
        box = page.locator("bdi", has_text=name).bounding_box()
        assert 0 <= box["x"] < box["x"] + box["width"] <= 360
        assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_firefox_practises_finishes_and_refines(open_in_firefox):
    stored("Ann", "deutan", SHORTEST_TEST - 1)
    page = open_in_firefox(create_app(vision_page(), front_door()))
    page.find("[name=name]").send_keys("Bo" + Keys.ENTER)
    page.find("#count", "Practice 1")
    trial = store.stored_sitting("Bo").trial()
    seen = page.evaluate(LOOK, 100)
    assert rgb_to_xy(np.mean(seen["ring"], axis=0)) == pytest.approx(
        rgb_to_xy(trial.ring_rgb[100]), abs=0.002
    )
    page.find("#slider").send_keys(Keys.LEFT, Keys.ENTER, getattr(Keys, trial.gap.upper()))
    page.find("#prompt", "That’s right")

    page.find(".leave").click()
    page.find(".people a", "Ann").click()
    page.find("#count", "Picture 33")
    page.find("#slider").send_keys(Keys.END, "n")
    page.find("#result[data-type=deutan] button", "Refine").click()
    page.find("#count", "Extra picture 1")
    page.find(".leave").click()
    page.find("#result[data-type=deutan] .diagram")


def test_the_keyboard_alone_gives_answers(started):
    gap = store.stored_sitting("me").trial().gap
    for key in ["End", "ArrowLeft", "ArrowLeft", "Enter", "Escape", "ArrowRight"]:
        started.keyboard.press(key)
    assert started.input_value("#slider") == "99"
    started.keyboard.press("n")  # not before the slider's end
    started.keyboard.press("Enter")
    started.keyboard.press("Arrow" + gap.capitalize())
    started.wait_for_selector("text=That’s right.")
    started.keyboard.press("End")
    started.keyboard.press("n")
    started.wait_for_selector("text=Practice 3 of 3")
    assert [response.outcome for response in store.stored_sitting("me").responses] == ["found", "unseen"]


def test_the_screen_shows_a_step_finer_than_one_code_among_dots_of_random_lightness(started):
    trial = store.stored_sitting("me").trial()
    position = int(np.searchsorted(trial.gamma, 0.0004))
    started.locator("#slider").fill(str(position))
    codes = np.asarray(Image.open(io.BytesIO(started.locator("#dots").screenshot())).convert("RGB"))
    y, x = np.meshgrid(*(np.linspace(-1, 1, size) for size in codes.shape[:2]), indexing="ij")
    in_dot = codes.min(-1) > 85
    ring = in_dot & (np.abs(np.hypot(x, y) - 0.54) < 0.14) & (np.minimum(np.abs(x), np.abs(y)) > 0.24)
    ring_xy, background_xy = (
        rgb_to_xy(decode_srgb(codes[where] / 255).mean(0))
        for where in (ring, in_dot & (np.hypot(x, y) > 0.78))
    )
    assert ring_xy - background_xy == pytest.approx(trial.gamma[position] * trial.direction, abs=8e-5)
    assert codes[ring, 1].std() > 8
