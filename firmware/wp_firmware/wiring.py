"""Finds the sensor: on the saved pins, or else on the pins that boards usually use for I2C."""

import sys

from machine import I2C, Pin
from micropython import const

from wp_firmware.as7341 import AS7341
from wp_firmware.as7343 import AS7343
from wp_firmware.chip import Chip
from wp_firmware.ticks import sleep_ms, sleep_us

_FREQUENCY_HZ = const(400_000)

# (SDA, SCL). No list has a pin that its processor needs for flash, PSRAM or USB.
_RP2_PINS = ((4, 5), (22, 23), (2, 3), (12, 13), (16, 17), (6, 7), (8, 9), (0, 1), (20, 21))
_ESP32_PINS = {
    "ESP32": ((21, 22),),  # its modules differ in which other pins carry flash
    "ESP32S2": ((8, 9), (41, 40), (3, 4), (7, 6)),
    "ESP32S3": ((8, 9), (41, 40), (3, 4), (7, 6), (5, 6)),
    "ESP32C3": ((5, 6), (6, 7), (8, 9)),
    "ESP32C6": ((22, 23), (6, 7)),
}


def usual_pins() -> tuple:
    if sys.platform != "esp32":
        return _RP2_PINS
    # For example "Generic ESP32S3 module with ESP32-S3".
    processor = sys.implementation._machine.split()[-1]
    return _ESP32_PINS.get(processor.upper().replace("-", ""), ())


def detect(i2c: I2C) -> Chip | None:
    """The driver for the chip on this bus, set up and stopped."""
    for _ in range(3):  # a chip that has just been powered does not answer yet
        try:
            # Twice, as a glitch must not send the AS7343's probe to an AS7341's reserved register.
            for driver in (AS7341, AS7341, AS7343):
                chip = driver(i2c)
                if chip.is_present():
                    chip.set_up()
                    return chip
            return None
        except OSError:
            sleep_ms(1)
    return None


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
    sleep_us(50)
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
