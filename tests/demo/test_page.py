"""The live page's studio in Chromium."""

import dataclasses
import re

import numpy as np
import pytest
from playwright.sync_api import expect

from tests.fixtures.webcam import cast_deg, linear_frame, pixel, webcam_script
from tests.formats.test_sketch import LINES, sketch
from whitepoint import vision
from whitepoint.demo.live import live_app
from whitepoint.spectra.grid import VISIBLE, VISIBLE_NM, angle_deg
from whitepoint.spectra.lamps import light_spectrum
from whitepoint.spectra.srgb import decode_srgb, encode_srgb
from whitepoint.vision import store
from whitepoint.vision.observers import ConeObserver

STUDIO = "sim://as7343?noise=0&clock=fast"
GREY_PATCH, APPLE, WALL = (418, 464), (640, 535), (500, 120)
# Elements whose text is cut off or sticks out.
OVERFLOWING = """() => [...document.querySelectorAll("main .panel, th, td, dd, #person-note")]
    .filter((each) => each.scrollWidth > each.clientWidth + 1).map((each) => each.id || each.textContent)"""


@pytest.fixture
def live_page(start_instrument, open_page):
    def open_live(port=STUDIO, profile_name=None, **size):
        page = open_page(live_app(start_instrument(port), profile_name), **size)
        expect(page.locator("#status")).to_contain_text("Live")
        return page

    return open_live


def save_person(name, kind):
    rng = np.random.default_rng(0)
    answers = ConeObserver.random(kind, rng).take_adaptive_test(24, rng, 0.2)
    vision.save_profile(profile := dataclasses.replace(vision.fit(answers), name=name))
    return profile


def test_the_studio_by_keyboard(live_page):
    page = live_page()
    expect(page.locator("#board")).to_contain_text("simulated")
    uncorrected_deg = cast_deg(pixel(page, "uncorrected", GREY_PATCH))
    pixel(page, "ours", GREY_PATCH, lambda grey: cast_deg(grey) < uncorrected_deg / 2)

    page.focus("[name=mode]:checked")
    page.keyboard.press("ArrowRight")
    expect(page.locator("#lux-detail")).to_have_text("relative")
    for key in ["Tab"] * 5 + ["ArrowDown"] * 4:
        page.keyboard.press(key)
    expect(page.locator("#true-cct")).to_have_text(re.compile(r"true 650\d K"))
    expect(page.locator("#ours .score b")).to_contain_text("°")
    assert abs(int(page.inner_text("#cct_k").split()[0]) - 6500) < 800
    expect(page.locator("#cct_k-detail")).to_have_text(re.compile(r"\d+ to \d+"))
    expect(page.locator("#cri_ra-detail")).to_contain_text("±")
    expect(page.locator("#grey_world .closest")).to_be_hidden()
    pixel(page, "uncorrected", GREY_PATCH, lambda grey: cast_deg(grey) < 3)

    for key in ["Tab"] * 4 + ["ArrowLeft"] * 4:
        page.keyboard.press(key)
    expect(page.locator("#paint-text")).to_have_text("Red")
    pixel(page, "ours", WALL, lambda wall: wall[0] > 2 * wall[2])
    assert page.locator("#channels rect").count() == 12


def test_a_narrow_window_shows_each_trouble_in_words(live_page):
    save_person("W" * 80, "deutan")
    page = live_page(width=360, height=700)
    expect(page.locator("#person")).to_contain_text("W" * 80)
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    assert page.evaluate(OVERFLOWING) == []
    assert min(page.locator("[value=Moss]").bounding_box()[side] for side in ("width", "height")) >= 44
    for control, key, words in (
        ("log_lux", "Home", "Dark"),
        ("log_lux", "End", "Clipped"),
        ("plugged", "Space", "Disconnected"),
    ):
        page.press(f"[name={control}]", key)
        expect(page.locator("#status")).to_contain_text(words)
        expect(page.locator("#ours .cover")).to_contain_text(words)
        expect(page.locator("#cct_k")).to_have_text("–")


def test_the_switch_chooses_the_evidence_and_the_picture_carries_on_unplugged(live_page):
    page = live_page()
    expect(page.locator("[value=both]")).to_be_checked()
    errors = set()
    for use, words in (("sensor", "sensor alone"), ("picture", "picture alone"), ("both", "sensor and the")):
        page.click(f"[value={use}]")
        expect(page.locator("#ours-caption")).to_contain_text(words)
        expect(page.locator("#ours .score b")).to_contain_text("°")
        errors.add(page.inner_text("#x"))
    assert len(errors) == 3
    page.click("[name=plugged]")
    expect(page.locator("#ours-caption")).to_have_text("From the picture alone")
    page.select_option("[name=lamp]", "daylight:10000")
    pixel(page, "uncorrected", GREY_PATCH, lambda grey: grey[2] > grey[0])
    pixel(page, "ours", GREY_PATCH, lambda grey: cast_deg(grey) < 12)


def test_nothing_stale_or_refused_stays_when_requests_fail(live_page):
    page = live_page()
    page.click("#store-reference")
    expect(page.locator(".closest:visible")).to_have_count(1)
    page.route(re.compile("api/(studio|settings)"), lambda route: route.abort())
    page.select_option("[name=lamp]", "FL2")
    page.click("[value=incident]")
    expect(page.locator("#message")).to_contain_text("whitepoint does not answer")
    expect(page.locator("[name=lamp]")).to_have_value("incandescent:2700")
    expect(page.locator("[value=scene]")).to_be_checked()

    page.route("**/api/**", lambda route: route.abort())
    expect(page.locator("#status")).to_contain_text("Stopped")
    expect(page.locator(".closest:visible")).to_have_count(0)
    for figures in (".score b", "#readout dd span:visible", "#visibility td", "#mired_shift", "#flicker"):
        assert set(page.locator(figures).all_inner_texts()) == {"–"}
    page.unroute_all()
    expect(page.locator(".closest:visible")).to_have_count(1)


def test_reference_calibration_recording_and_export(live_page):
    page = live_page()
    page.click("#store-reference")
    page.select_option("[name=lamp]", "daylight:10000")
    expect(page.locator("#gels")).to_contain_text("CTO")
    page.click("#calibrate")
    page.click("#measure")
    expect(page.locator("#calibration-report")).to_contain_text("fitted to Open shade")
    page.keyboard.press("Escape")
    expect(page.locator("#calibration")).to_have_text("in use")

    page.click("#record")
    expect(page.locator("#record")).to_contain_text(re.compile(r"Stop \([1-9]"))
    expect(page.locator("#ours-caption")).to_have_text("From the sensor alone")
    page.click("[value=incident]")
    expect(page.locator("#message")).to_contain_text("Stop the recording first")
    expect(page.locator("[value=scene]")).to_be_checked()
    page.dblclick("#record", delay=200)
    expect(page.locator("#message")).to_contain_text("Saved")
    page.wait_for_timeout(500)
    expect(page.locator("#record")).to_have_text("Record")
    for link, start in (("Download a copy", "# whitepoint recording"), ("Export CSV", "time,x,y,cct_k")):
        with page.expect_download() as download:
            page.get_by_text(link).click()
        assert download.value.path().read_text().startswith(start)


def test_a_profile_recolours_the_pictures_and_its_name_stays_text(live_page):
    profile = save_person(name := "R&amp;D", "deutan")
    page = live_page()
    expect(page.locator("#person")).to_contain_text(name)
    expect(page.locator("#visibility tbody tr").first).to_have_text(
        re.compile(r"Uncorrected(visible [\d.]+){2}")
    )
    expected = decode_srgb(np.array(pixel(page, "grey_world", APPLE)) / 255)
    for switch, change in (("recolour", vision.recolour), ("simulate", vision.simulate)):
        page.check(f"#{switch}")
        before, expected = expected, change(expected, profile)
        assert angle_deg(before, expected) > 3
        pixel(page, "grey_world", APPLE, pytest.approx(list(255 * encode_srgb(expected)), abs=4).__eq__)


@pytest.mark.parametrize("profile_name", [None, "ana"])
def test_each_tab_keeps_its_own_person(live_page, profile_name):
    def check_shows(page, profile):
        expect(page.locator("#person-note")).to_have_text(f"{profile.name}: {profile.headline}")
        expect(page.locator("#person-choice")).to_have_value(profile.name)
        return page.inner_text("#visibility tbody tr:first-child td:last-child")

    ana = save_person("Ana", "deutan")
    first = live_page(profile_name=profile_name)
    anas_figure = check_shows(first, ana)
    first.check("#simulate")

    ben = save_person("Ben", "tritan")
    second = first.context.new_page()
    second.goto(first.url.partition("?")[0])
    check_shows(second, ana if profile_name else ben)
    second.select_option("#person-choice", "Ben")
    bens_figure = check_shows(second, ben)
    assert check_shows(first, ana) == anas_figure != bens_figure
    expect(first.locator("#simulate")).to_be_checked()
    for page, profile, figure in ((first, ana, anas_figure), (second, ben, bens_figure)):
        page.reload()
        assert check_shows(page, profile) == figure

    second.check("#simulate")
    store.forget("Ben")
    expect(second.locator("#person-note")).to_contain_text("No figures")
    expect(second.locator("#visibility tbody td:last-child")).to_have_text(["–"] * 3)
    expect(second.locator("#simulate")).not_to_be_checked()


def test_the_page_works_on_a_foreign_sketch_with_eight_channels_and_no_exposure(start_instrument, open_page):
    with sketch("".join(LINES[:8])) as port:
        app = live_app(start_instrument(f"listen://{port}"))
        page = open_page(app, init_script=webcam_script(linear_frame("D65", "A")))
        expect(page.locator("#cct_k")).to_contain_text("K")
        expect(page.locator("#channels")).to_have_attribute("aria-label", re.compile("NIR absent"))
        expect(page.locator("#ours-caption")).to_contain_text("From the sensor")
        for unknown in ("#reflected_lux", "#flicker"):
            expect(page.locator(unknown)).to_have_text("–")
        expect(page.locator("#exposure")).to_be_empty()


def test_a_file_for_calibration_can_be_removed_and_one_of_its_spectra_picked(live_page):
    page = live_page("sim://as7343?light=A&clock=fast")
    rows = np.c_[VISIBLE_NM, light_spectrum("D65")[VISIBLE], light_spectrum("A")[VISIBLE]]
    table = "wavelength_nm,sky,bulb\n" + "".join(f"{nm},{sky},{bulb}\n" for nm, sky, bulb in rows)

    def choose(content):
        page.set_input_files(
            "[name=spectrum]", {"name": "電球.csv", "mimeType": "", "buffer": content.encode()}
        )

    page.click("#calibrate")
    choose("no numbers")
    expect(page.locator("#calibration-report")).to_contain_text("電球.csv")
    page.click("#remove-file")
    expect(page.locator("[name=spectrum]")).to_have_value("")
    choose(table)
    page.select_option("[name=which]", "bulb")
    page.click("#measure")
    expect(page.locator("#calibration-report")).to_contain_text("fitted to 電球.csv:bulb")
