"""The live page's main paths in Firefox."""

from whitepoint.demo.live import live_app


def test_the_studio(start_instrument, open_in_firefox):
    page = open_in_firefox(live_app(start_instrument()))
    page.find("#status", "Live")
    page.find("[name=lamp] [value='daylight:6500']").click()
    page.find("#true-cct", "6500 K")
    assert page.find("#ours .score b", "°")
