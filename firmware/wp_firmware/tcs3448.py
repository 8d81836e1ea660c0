"""TCS3448: the AS7343's registers and identity, at another address."""

from wp_firmware.as7343 import AS7343


class TCS3448(AS7343):
    NAME = "tcs3448"
    ADDRESS = 0x59
