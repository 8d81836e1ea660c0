"""The vision test in Chromium, taken by a simulated person who sees only the pixels."""

import io
from bisect import bisect_left

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

from whitepoint import vision
from whitepoint.demo.app import create_app
from whitepoint.demo.vision import vision_page
from whitepoint.vision import store
from whitepoint.vision.colours import decode_srgb, rgb_to_xy
from whitepoint.vision.observers import ConeObserver
from whitepoint.vision.sitting import Sitting
from whitepoint.vision.verdict import line_error_deg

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
    page = open_page(create_app(vision_page()), "/vision/")
    settled(page)
    return page


def test_a_deutan_takes_the_whole_test_and_closes_the_tab_halfway(open_page):
    rng = np.random.default_rng(0)
    person = ConeObserver.random("deutan", rng)
    page = open_page(create_app(vision_page()), "/vision/")
    page.fill("[name=name]", "Ann & 'Bo'")
    page.fill("[name=display]", "<b>laptop</b>")
    page.click("text=Start the practice")
    settled(page)
    store.save_sitting(Sitting("Ann & 'Bo'", "<b>laptop</b>", seed=2))  # the same trials on every run
    page.reload()
    settled(page)
    for _ in range(20):
        answer_by_sight(page, person, rng)
    page.close()

    page = open_page(create_app(vision_page()), "/vision/")
    expect(page.locator("#count")).to_have_text("Picture 18 of 44", timeout=60_000)
    for _ in range(27):
        answer_by_sight(page, person, rng)

    page.wait_for_selector("#result[data-type=deutan]")
    text = page.text_content("#result")
    assert "not a diagnosis" in text
    assert "Ann & 'Bo' · screen: <b>laptop</b>" in text
    assert page.locator(".diagram ellipse").count() == page.locator(".diagram .line").count() == 4
    assert page.locator(".diagram .point").count() >= 1
    assert line_error_deg(vision.stored_profile().eye.parameters, person.copunctal_xy) < 3


def test_the_keyboard_alone_gives_answers(started):
    gap = store.latest_sitting().trial().gap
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
    assert [response.outcome for response in store.latest_sitting().responses] == ["found", "unseen"]


def test_the_screen_shows_a_step_finer_than_one_code_among_dots_of_random_lightness(started):
    trial = store.latest_sitting().trial()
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
