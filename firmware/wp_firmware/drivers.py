"""The table of drivers, and finding the one that fits the chip on a bus."""

from machine import I2C

from wp_firmware.as7341 import AS7341
from wp_firmware.as7343 import AS7343
from wp_firmware.chip import Chip
from wp_firmware.tcs3448 import TCS3448
from wp_firmware.ticks import sleep_ms

# The AS7341 is asked twice, as a glitch must not send the AS7343's probe to its reserved registers.
DRIVERS = (AS7341, AS7341, AS7343, TCS3448)


def detect(i2c: I2C) -> Chip | None:
    """The driver for the chip on this bus, set up and stopped."""
    for address in sorted({driver.ADDRESS for driver in DRIVERS}):
        for _ in range(3):  # a chip that has just been powered does not answer yet
            try:
                for driver in DRIVERS:
                    if address == driver.ADDRESS and (chip := driver(i2c)).is_present():
                        chip.set_up()
                        return chip
                break
            except OSError:
                sleep_ms(1)
    return None
