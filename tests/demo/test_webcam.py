"""A webcam's cast: how the server finds it, and the corrected pixels in Chromium."""

import numpy as np
import pytest
from playwright.sync_api import expect

from tests.fixtures.webcam import (
    GREY_PATCH,
    cast_deg,
    face_the_still_life,
    linear_frame,
    pixel,
    rows_of,
    webcam_script,
)
from whitepoint.demo.catalogue import one_lux_of
from whitepoint.demo.live import live_app
from whitepoint.spectra.grid import angle_deg

UNDER_A = "sim://as7343?light=A&noise=0&clock=fast"


def found_cast(client, frame, **more):
    """The server's answer, and the cast in degrees that it leaves on the chart's grey."""
    small = frame[::4, ::4]
    found = client.post("/api/cast", json={"width": small.shape[1], "pixels": small.ravel().tolist(), **more})
    grey = np.array(found.json["matrix"] or np.eye(3)) @ frame[GREY_PATCH[::-1]]
    return found.json, angle_deg(grey, (1, 1, 1))


def settle(instrument, client, **settings):
    for name, value in settings.items():
        assert client.patch("/api/settings", json={name: value}).status_code == 200
    for _ in range(2):
        instrument.next_sample()


@pytest.mark.parametrize("balanced_for", ["D65", "blackbody:4000", "blackbody:2200"])
@pytest.mark.parametrize("use", ["sensor", "picture", "both"])
def test_a_cast_is_removed_whatever_balance_the_webcam_applied(start_instrument, use, balanced_for):
    client = live_app(instrument := start_instrument(UNDER_A)).test_client()
    face_the_still_life(instrument, "A")
    settle(instrument, client, use=use, smooth=False)
    frame = linear_frame("A", balanced_for)
    found, left_deg = found_cast(client, frame)
    assert found["basis"] == use
    assert left_deg < 8 < angle_deg(frame[GREY_PATCH[::-1]], (1, 1, 1)) / 2


def test_a_coloured_wall_is_not_taken_for_a_cast(start_instrument):
    client = live_app(instrument := start_instrument(UNDER_A)).test_client()
    ours_deg, grey_world_deg = [], []
    for paint in ("bluish green", "red", "blue", "orange yellow", "foliage"):
        face_the_still_life(instrument, "A", paint)
        settle(instrument, client, smooth=False)
        frame = linear_frame("A", "A", paint)
        ours_deg.append(found_cast(client, frame)[1])
        grey_world_deg.append(angle_deg(frame[GREY_PATCH[::-1]] / frame.mean((0, 1)), (1, 1, 1)))
    assert np.mean(ours_deg) < np.mean(grey_world_deg) / 2


def test_it_says_why_it_cannot_correct(start_instrument):
    client = live_app(instrument := start_instrument(UNDER_A)).test_client()
    frame = linear_frame("A", "D65")
    for sent, settings, obstacle in (
        (frame * 0, {}, "dark"),
        (np.ones_like(frame) * [0, 0.3, 0], {}, "other_scene"),
        (frame, {"mode": "incident", "use": "sensor"}, "incident"),
    ):
        settle(instrument, client, **settings)
        small = sent[::4, ::4]
        found = client.post(
            "/api/cast", json={"width": small.shape[1], "pixels": small.ravel().tolist()}
        ).json
        assert (found["obstacle"], found["matrix"]) == (obstacle, None)
    for bad in ({}, {"width": 2, "pixels": [1]}, {"width": 1, "pixels": [1, 1, 1], "grey": {"rgb": [0, 1]}}):
        assert client.post("/api/cast", json=bad).status_code == 400


def test_a_clicked_grey_follows_the_light_only_on_a_webcam_that_cannot(start_instrument):
    client = live_app(instrument := start_instrument(UNDER_A)).test_client()
    settle(instrument, client, mode="incident", smooth=False)
    frame = linear_frame("A", "blackbody:4600")
    grey = {"rgb": frame[GREY_PATCH[::-1]].tolist(), "white": found_cast(client, frame)[0]["white"]}
    assert found_cast(client, frame, grey=grey)[1] < 0.01

    instrument.sensor.board.port.set_irradiance(1000 * one_lux_of("D65"))
    settle(instrument, client)
    frame = linear_frame("D65", "blackbody:4600")
    assert found_cast(client, frame, grey=grey | {"follows": True})[1] < 4
    assert found_cast(client, frame, grey=grey)[0]["basis"] == "picture"


@pytest.fixture
def filming(start_instrument, open_page):
    def open_filming(script):
        page = open_page(live_app(start_instrument(UNDER_A)), init_script=script)
        expect(page.locator("#status")).to_contain_text("Live")
        return page

    return open_filming


def test_a_webcam_that_cannot_be_locked_is_corrected_after_a_reload_and_a_calibration_too(filming):
    page = filming(webcam_script(linear_frame("A", "D65")))

    def check_corrected():
        expect(page.locator("#webcam-note")).to_contain_text("balance cannot be locked")
        assert cast_deg(pixel(page, "uncorrected", GREY_PATCH)) > 30
        pixel(page, "ours", GREY_PATCH, lambda grey: cast_deg(grey) < 10)

    check_corrected()
    page.reload()
    check_corrected()
    page.click("#calibrate")
    page.fill("[name=reference]", "A")
    page.click("#measure")
    expect(page.locator("#calibration")).to_have_text("in use")
    page.reload()
    check_corrected()

    page.route("**/api/**", lambda route: route.abort())
    expect(page.locator("#webcam-note")).to_contain_text("Not correcting")
    expect(page.locator("#ours-caption")).to_have_text("Not correcting")
    pixel(page, "ours", GREY_PATCH, pixel(page, "uncorrected", GREY_PATCH).__eq__)


def test_a_clicked_grey_overrides_the_estimate_and_survives_a_reload(filming):
    frame = linear_frame("A", "D65", "red")  # the sensor faces a grey card, so it is misled
    page = filming(webcam_script(frame))
    expect(page.locator("#webcam-note")).to_contain_text("Correcting")
    box = page.locator("#uncorrected .picture").bounding_box()
    x, y = (np.array(GREY_PATCH) + 0.5) * box["width"] / frame.shape[1]
    page.mouse.click(box["x"] + x, box["y"] + y)
    for _ in range(2):
        expect(page.locator("#ours-caption")).to_have_text("From the grey that you clicked")
        pixel(page, "ours", GREY_PATCH, lambda grey: cast_deg(grey) < 1.5)
        page.reload()
    page.click("#webcam-forget")
    expect(page.locator("#ours-caption")).to_contain_text("From the sensor")


def test_a_locked_webcam_is_corrected_from_the_incident_light_and_released(filming):
    page = filming(webcam_script(linear_frame("A", "blackbody:4600"), lockable=True))
    page.click("[value=incident]")
    expect(page.locator("#quality")).to_be_visible()
    page.click("[value=sensor]")
    expect(page.locator("#ours-caption")).to_have_text("From the sensor alone")
    expect(page.locator("#webcam-note")).to_contain_text("locked at 4600 K")
    assert cast_deg(pixel(page, "uncorrected", GREY_PATCH)) > 20
    pixel(page, "ours", GREY_PATCH, lambda grey: cast_deg(grey) < 4)

    page.evaluate("film", rows_of(np.zeros((150, 225, 3))))
    expect(page.locator("#webcam-note")).to_have_text("Not correcting: the picture is too dark.")
    assert page.evaluate("dispatchEvent(new Event('pagehide')), camera.whiteBalanceMode") == "continuous"


def test_without_a_webcam_the_measurements_go_on_and_a_double_click_opens_one_stream(filming):
    page = filming("navigator.mediaDevices.getUserMedia = async () => { throw Error('denied'); }")
    expect(page.locator("#webcam-note")).to_contain_text("No webcam (denied)")
    expect(page.locator("#cct_k")).to_contain_text("K")
    page.evaluate(webcam_script(linear_frame("A", "D65"), lockable=True))
    page.eval_on_selector("#webcam-start", "(button) => { button.click(); button.click(); }")
    page.wait_for_function("() => streams.length === 2")
    expect(page.locator("#webcam-note")).to_contain_text("locked at 4600 K")
    assert page.evaluate("streams.filter((stream) => stream.active).length") == 1
    assert page.evaluate("dispatchEvent(new Event('pagehide')), camera.whiteBalanceMode") == "continuous"
