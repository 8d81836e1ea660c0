"""`i2c://`, with a chip emulator behind smbus2's interface. It has not run on a Raspberry Pi."""

import ctypes
import errno
import os
import sys
import time
from types import SimpleNamespace

import pytest

if sys.platform != "linux":
    pytest.skip("i2c:// needs Linux", allow_module_level=True)

import smbus2

import whitepoint
from tests.sim.rig import every_chip
from whitepoint.sim.virtual.setup import VirtualSetup


@pytest.fixture
def pi(monkeypatch, tmp_path):
    """Bus 1, on which `attach` puts a chip."""
    pi = SimpleNamespace(chip=None, open_error=None)

    def attach(chip="as7343", **light):
        setup = VirtualSetup(chip, **light)
        emulator = setup.emulator(time.monotonic)
        setup.shine(emulator, [setup.lamp(setup.irradiance())])
        pi.chip = emulator

    class Bus(smbus2.SMBus):
        def open(self, number):
            if code := pi.open_error or (number != 1 and errno.ENOENT):
                raise OSError(code, os.strerror(code))
            self.fd = os.open(tmp_path / "i2c-1", os.O_CREAT | os.O_RDWR)

        def i2c_rdwr(self, *messages):
            chip = pi.chip
            for message in messages:
                if chip is None or not chip.acknowledges(message.addr):
                    raise OSError(errno.EREMOTEIO, "Remote I/O error")
                if message.flags & smbus2.smbus2.I2C_M_RD:
                    ctypes.memmove(message.buf, chip.read(message.len), message.len)
                else:
                    chip.write(bytes(message))

    monkeypatch.setattr(smbus2, "SMBus", Bus)
    pi.attach = attach
    return pi


@every_chip
def test_a_lamp_is_read_and_the_chip_left_idle(pi, chip):
    pi.attach(chip, light="A")
    with whitepoint.connect("i2c://1", mode="incident", frames=1) as sensor:
        assert (sensor.chip, sensor.board_id, sensor.simulated) == (chip, "i2c-1", False)
        assert next(sensor.stream()).cct_k == pytest.approx(2856, rel=0.05)
    assert not pi.chip.measuring


def test_a_stream_outlasts_a_loose_wire(pi):
    pi.attach()
    with whitepoint.connect("i2c://1", frames=1) as sensor:
        lights = sensor.stream(patience_s=60)
        next(lights)
        pi.chip.strict = False  # for the transfer that the dip cuts in two
        pi.chip.power_on()
        assert next(light for light in lights if "resumed" in light.reading.flags).status == "ok"


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("read --frames 1", "CCT"),
        ("stream --frames 1 --count 2 --format csv", ",ok"),
        ("record saved.csv --frames 1 --count 2", "saved.csv: 2"),
        ("doctor", "AS7343"),
        ("calibrate --reference daylight:6500", "i2c-1"),
    ],
)
def test_commands(pi, run_cli, tmp_path, monkeypatch, arguments, words):
    monkeypatch.chdir(tmp_path)
    pi.attach()
    result = run_cli(*arguments.split(), "--port", "i2c://1")
    assert result.returncode == 0, result.stderr
    assert words in result.stdout + result.stderr


@pytest.mark.parametrize(
    ("port", "open_error", "advice"),
    [
        ("i2c://", None, "i2c://1"),
        ("i2c://7", None, "raspi-config"),
        ("i2c://1", errno.EACCES, "usermod -aG i2c"),
        ("i2c://1", None, "no sensor answers at 0x39"),
    ],
)
def test_what_is_missing_gets_one_line(pi, run_cli, port, open_error, advice):
    pi.open_error = open_error
    result = run_cli("read", "--port", port)
    assert (result.returncode, result.stderr.count("\n")) == (1, 1)
    assert advice in result.stderr


def test_one_program_at_a_time(pi):
    pi.attach()
    with whitepoint.connect("i2c://1"), pytest.raises(whitepoint.DeviceError, match="in use"):
        whitepoint.connect("i2c://1")
    whitepoint.connect("i2c://1").close()
