"""Finds the sensor: on the saved pins, or else on the pins that boards usually use for I2C."""

import sys

import machine
from machine import I2C, Pin
from micropython import const

from wp_firmware.chip import Chip
from wp_firmware.drivers import detect
from wp_firmware.ticks import sleep_ms, sleep_us

_FREQUENCY_HZ = const(400_000)
# The RP2350's register for GPIO 0's pad, at the aliases that set and clear bits.
_PAD_SET, _PAD_CLEAR = 0x4003A004, 0x4003B004
_INPUT_ENABLE = const(0x40)

# (SDA, SCL). No list has a pin that its processor needs for flash, PSRAM or USB.
_RP2_PINS = ((4, 5), (22, 23), (2, 3), (12, 13), (16, 17), (6, 7), (8, 9), (0, 1), (20, 21))
_ESP32_PINS = {
    "ESP32": ((21, 22),),  # its modules differ in which other pins carry flash
    "ESP32S2": ((8, 9), (41, 40), (3, 4), (7, 6)),
    "ESP32S3": ((8, 9), (41, 40), (3, 4), (7, 6), (5, 6)),
    "ESP32C3": ((5, 6), (6, 7), (8, 9)),
    "ESP32C6": ((22, 23), (6, 7)),
}


def processor() -> str:
    """The family, such as "ESP32S3", from a name such as "NanoS3 with ESP32-S3-FN8"."""
    name = sys.implementation._machine.split(" with ")[-1].upper().replace("-", "")
    if not name.startswith("ESP32"):
        return name[:6]
    return name[:7] if len(name) > 6 and name[5] in "CHPS" and name[6] in "123456789" else "ESP32"


def usual_pins() -> tuple:
    return _ESP32_PINS.get(processor(), ()) if sys.platform == "esp32" else _RP2_PINS


class Wiring:
    def __init__(self, saved: dict) -> None:
        self.saved = saved  # "sda", "scl" and perhaps "power"; empty to search
        self.pins: tuple = ()  # where the sensor was last found

    def find_sensor(self) -> Chip | None:
        if self.saved:
            if "power" in self.saved:
                Pin(self.saved["power"], Pin.OUT, value=1)
                sleep_ms(10)
            return self._try(self.saved["sda"], self.saved["scl"])
        # Other hardware may hang on these pins, so a pair is driven only if it looks like a
        # bus: both lines pulled up from outside or, failing that, SDA held by a stuck chip.
        pairs = sorted(usual_pins(), key=lambda pair: pair != self.pins)
        for stuck in (False, True):
            for sda, scl in pairs:
                sda_fits = not _level(sda, Pin.PULL_UP) if stuck else _level(sda, Pin.PULL_DOWN)
                if sda_fits and _level(scl, Pin.PULL_DOWN):
                    chip = self._try(sda, scl)
                    if chip:
                        return chip
        return None

    def release(self) -> None:
        for pin in self.pins:
            Pin(pin, Pin.IN, None)

    def _try(self, sda: int, scl: int) -> Chip | None:
        if not _level(sda, Pin.PULL_UP):
            _free_bus(sda, scl)
        bus = 0 if sys.platform == "esp32" else sda >> 1 & 1
        chip = detect(I2C(bus, sda=Pin(sda), scl=Pin(scl), freq=_FREQUENCY_HZ))
        self.pins = (sda, scl)
        if not chip:
            self.release()  # or they stay joined to the controller, beside the next pair
            self.pins = ()
        return chip


def _level(number: int, pull: int) -> int:
    """Read a pin against a weak pull, and leave it floating."""
    pin = Pin(number, Pin.IN, pull)
    # Erratum E9: the RP2350's input buffer leaks enough to hold a floating pin high against the
    # pull-down. So it is off while the pin settles.
    leaks = pull == Pin.PULL_DOWN and processor() == "RP2350"
    if leaks:
        machine.mem32[_PAD_CLEAR + 4 * number] = _INPUT_ENABLE
    sleep_us(50)
    if leaks:
        machine.mem32[_PAD_SET + 4 * number] = _INPUT_ENABLE
    level = pin.value()
    Pin(number, Pin.IN, None)
    return level


def _free_bus(sda_number: int, scl_number: int) -> None:
    """Clock out the byte that a chip was sending when we were reset, then send STOP."""
    sda = Pin(sda_number, Pin.OPEN_DRAIN, Pin.PULL_UP, value=1)
    scl = Pin(scl_number, Pin.OPEN_DRAIN, Pin.PULL_UP, value=1)
    for _ in range(9):
        if sda.value():
            break
        _pulse_low(scl)
    _pulse_low(sda)  # with SCL high: START, then STOP, and no clock edge for the chip to answer


def _pulse_low(pin: Pin) -> None:
    for level in (0, 1):
        pin.value(level)
        sleep_us(5)
