"""The live page's main paths in Firefox."""

from tests.fixtures.webcam import GREY_PATCH, cast_deg, linear_frame, pixel, webcam_script
from whitepoint.demo.live import live_app


def test_the_studio_with_a_reference_a_calibration_and_a_recording(start_instrument, open_in_firefox):
    page = open_in_firefox(live_app(start_instrument()))
    page.find("#status", "Live")
    grey_patch = (418, 464)
    uncorrected_deg = cast_deg(pixel(page, "uncorrected", grey_patch))
    pixel(page, "ours", grey_patch, lambda grey: cast_deg(grey) < uncorrected_deg / 2)
    page.find("#store-reference:enabled").click()
    page.find("#reference-name", "K")
    page.find("[name=lamp] [value='daylight:6500']").click()
    page.find("#gels", "CTO")
    page.find("#ours .score b", "°")

    page.find("#calibrate").click()
    page.find("#measure").click()
    page.find("#calibration-report", "fitted to Overcast sky")
    page.find("#close-calibration").click()
    page.find("#mode label", "Incident").click()
    page.find("#lux", "lux")
    page.find("#record").click()
    page.until(lambda: page.find("#record", "Stop").text != "■ Stop (0)")
    page.find("#record").click()
    assert "Saved" in page.find("#message").text


def test_a_webcam_is_corrected(start_instrument, open_in_firefox):
    page = open_in_firefox(live_app(start_instrument("sim://as7343?light=A&clock=fast")))
    pixel(page, "uncorrected", (9, 9))  # from Firefox's own fake webcam, which shows one colour
    page.evaluate(f"() => {webcam_script(linear_frame('A', 'D65'))}")
    page.evaluate("() => document.querySelector('#webcam-start').click()")
    page.until(lambda: page.evaluate("() => document.querySelector('#ours canvas').width") == 225)
    page.find("#webcam-note", "Correcting")
    assert cast_deg(pixel(page, "uncorrected", GREY_PATCH)) > 30
    pixel(page, "ours", GREY_PATCH, lambda grey: cast_deg(grey) < 10)
