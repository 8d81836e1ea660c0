"""The live page in Chromium."""

import dataclasses
import json
import re

import numpy as np
import pytest
from playwright.sync_api import expect

from whitepoint import vision
from whitepoint.demo.live import live_app
from whitepoint.estimation.light import Light
from whitepoint.integrations.temperature import adaptation, xy_at
from whitepoint.spectra.grid import angle_deg
from whitepoint.spectra.lamps import light_spectrum
from whitepoint.vision.colours import D65, XYZ_TO_RGB, decode_srgb, encode_srgb
from whitepoint.vision.observers import ConeObserver

expect.set_options(timeout=90_000)
STUDIO = "sim://as7343?noise=0"
GREY_PATCH, APPLE, WALL = (418, 464), (640, 535), (500, 120)
PIXEL = """([view, x, y]) => [...document.querySelector(`#${view} canvas`).getContext("2d")
    .getImageData(x, y, 1, 1).data.slice(0, 3)]"""
# A webcam that shows one colour and follows the Image Capture controls.
LOCKABLE_WEBCAM = """navigator.mediaDevices.getUserMedia = async () => {
    const context = document.createElement("canvas").getContext("2d");
    setInterval(() => { context.fillStyle = `rgb(${COLOUR})`; context.fillRect(0, 0, 300, 150); }, 200);
    const stream = context.canvas.captureStream();
    window.camera = { whiteBalanceMode: "continuous", colorTemperature: 3000 };
    Object.assign(stream.getVideoTracks()[0], {
        getCapabilities: () => ({
            whiteBalanceMode: ["continuous", "manual"], colorTemperature: { min: 2800, max: 6500, step: 10 },
        }),
        getSettings: () => ({ ...camera }),
        applyConstraints: async ({ advanced }) => Object.assign(camera, ...advanced),
    });
    return stream;
};"""


@pytest.fixture
def live_page(start_instrument, open_page):
    def open_live(port=STUDIO, **size):
        page = open_page(live_app(start_instrument(port)), **size)
        expect(page.locator("#status")).to_contain_text("Live")
        return page

    return open_live


def pixel(page, view, place, wanted=any):
    """Its colour, once that is as wanted; by default, once it is drawn."""
    for _ in range(300):
        if wanted(colour := page.evaluate(PIXEL, [view, *place])):
            return colour
        page.wait_for_timeout(150)
    pytest.fail(f"{view} stays {colour}")


def cast_deg(colour):
    return angle_deg(decode_srgb(np.array(colour) / 255), (1, 1, 1))


def test_the_studio_by_keyboard(live_page):
    page = live_page()
    expect(page.locator("#board")).to_contain_text("simulated")
    uncorrected_deg = cast_deg(pixel(page, "uncorrected", GREY_PATCH))
    pixel(page, "ours", GREY_PATCH, lambda grey: cast_deg(grey) < uncorrected_deg / 2)

    page.focus("[name=mode]:checked")
    page.keyboard.press("ArrowRight")
    expect(page.locator("#level-name")).to_have_text("Illuminance")
    for key in ["Tab"] * 4 + ["ArrowDown"] * 4:
        page.keyboard.press(key)
    expect(page.locator("#true-cct")).to_have_text("true 6500 K")
    expect(page.locator("#ours .score b")).to_contain_text("°")
    assert abs(int(page.inner_text("#cct").split()[0]) - 6500) < 500
    expect(page.locator("#uncorrected .closest")).to_be_visible()  # ours loses to a camera set for this sky
    pixel(page, "uncorrected", GREY_PATCH, lambda grey: cast_deg(grey) < 3)

    for key in ["Tab"] * 4 + ["ArrowLeft"] * 4:
        page.keyboard.press(key)
    expect(page.locator("#paint-text")).to_have_text("Red")
    pixel(page, "ours", WALL, lambda wall: wall[0] > 2 * wall[2])
    assert page.locator("#channels rect").count() == 12


def test_a_narrow_window_shows_each_trouble_in_words(live_page):
    page = live_page(STUDIO + "&clock=fast", width=360, height=700)
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    for control, key, words in (
        ("log_lux", "Home", "Dark"),
        ("log_lux", "End", "Clipped"),
        ("plugged", "Space", "Disconnected"),
    ):
        page.press(f"[name={control}]", key)
        expect(page.locator("#status")).to_contain_text(words)
        expect(page.locator("#ours .cover")).to_contain_text(words)
        expect(page.locator("#cct")).to_have_text("–")
    page.route("**/api/state*", lambda route: route.abort())
    expect(page.locator("#status")).to_contain_text("Stopped")


def test_reference_calibration_recording_and_export(live_page):
    page = live_page()
    page.click("#store-reference")
    page.select_option("[name=lamp]", "daylight:10000")
    expect(page.locator("#gel")).to_contain_text("CTO")
    page.click("#calibrate")
    page.click("#measure")
    expect(page.locator("#calibration-report")).to_contain_text("fitted to Open shade")
    page.keyboard.press("Escape")
    expect(page.locator("#calibration")).to_have_text("in use")

    page.click("#record")
    expect(page.locator("#record")).to_contain_text(re.compile(r"Stop \([1-9]"))
    page.click("[value=incident]")
    expect(page.locator("#message")).to_contain_text("Stop the recording first")
    expect(page.locator("[value=scene]")).to_be_checked()
    page.click("#record")
    for link, start in (("Download a copy", "# whitepoint recording"), ("Export CSV", "time,x,y,cct_k")):
        with page.expect_download() as download:
            page.get_by_text(link).click()
        assert download.value.path().read_text().startswith(start)


def test_a_profile_recolours_the_pictures_and_its_name_stays_text(live_page):
    rng, name = np.random.default_rng(0), "R&amp;D"
    answers = ConeObserver.random("deutan", rng).take_adaptive_test(24, rng, 0.2)
    vision.save_profile(profile := dataclasses.replace(vision.fit(answers), name=name))
    page = live_page()
    expect(page.locator("#person")).to_have_text(name)
    expect(page.locator("#visibility tbody tr").first).to_have_text(
        re.compile(r"Uncorrected cast(visible [\d.]+){2}")
    )
    expected = decode_srgb(np.array(pixel(page, "grey_world", APPLE)) / 255)
    for switch, change in (("recolour", vision.recolour), ("simulate", vision.simulate)):
        page.check(f"#{switch}")
        before, expected = expected, change(expected, profile)
        assert angle_deg(before, expected) > 5
        pixel(page, "grey_world", APPLE, pytest.approx(list(255 * encode_srgb(expected)), abs=4).__eq__)


def test_a_webcam_that_cannot_be_locked_is_called_approximate(live_page):
    page = live_page("sim://as7341?light=A")
    expect(page.locator("#webcam-note")).to_contain_text("Only approximate")
    red, green, blue = pixel(page, "ours", (700, 470))  # Chromium's fake camera shows a green field
    assert green > 100 > red + blue


def test_a_locked_webcam_is_corrected_in_linear_light_and_released(live_page):
    page = live_page("sim://as7343?light=A&noise=0")
    lamp = Light.from_spectrum(light_spectrum("A"))
    card = 0.25 * XYZ_TO_RGB @ adaptation(xy_at(4600), D65) @ lamp.xyz
    colour = np.rint(255 * encode_srgb(card)).tolist()
    page.add_init_script(LOCKABLE_WEBCAM.replace("COLOUR", json.dumps(colour)))
    page.reload()
    page.check("[value=incident]")
    expect(page.locator("#webcam-note")).to_contain_text("locked at 4600 K")
    expect(page.locator("#level-name")).to_have_text("Illuminance")
    assert pixel(page, "uncorrected", (9, 9)) == pytest.approx(colour, abs=1)
    assert cast_deg(pixel(page, "grey_world", (9, 9))) < 1
    assert cast_deg(colour) > 20
    pixel(page, "ours", (9, 9), lambda grey: cast_deg(grey) < 4)
    assert page.evaluate("dispatchEvent(new Event('pagehide')), camera.whiteBalanceMode") == "continuous"


def test_without_a_webcam_the_measurements_go_on(live_page):
    page = live_page("sim://as7341?light=A")
    page.add_init_script("navigator.mediaDevices.getUserMedia = async () => { throw Error('denied'); }")
    page.reload()
    expect(page.locator("#webcam-note")).to_contain_text("No webcam (denied)")
    expect(page.locator("#webcam-start")).to_be_visible()
    expect(page.locator("#cct")).to_contain_text("K")
