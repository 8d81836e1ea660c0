"""A new user's first commands, on a real Pico image with the emulated chip on its own I2C controller."""

import pytest

from whitepoint.sensor import connect, open_board

pytestmark = [pytest.mark.xdist_group("pico"), pytest.mark.timeout(1800)]


def test_flash_takes_a_bare_pico_to_a_first_reading(pico):
    assert "MicroPython 1." in pico.flashing.stderr
    assert "Raspberry Pi Pico with RP2040" in pico.flashing.stderr
    assert "Simulated AS7341 on SDA 4, SCL 5" in pico.flashing.stdout


def test_its_own_sensor_gives_the_lamp(pico):
    with connect(open_board(pico.port, timeout_s=120), mode="incident", frames=1) as sensor:
        assert sensor.simulated
        assert sensor.read().cct_k == pytest.approx(4224, rel=0.05)
