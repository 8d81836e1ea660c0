"""What a board says about itself."""

from dataclasses import dataclass

from whitepoint.chips import CHANNELS
from whitepoint.device.errors import WrongProtocolError
from whitepoint.device.ports import Port
from whitepoint.device.protocol import PROTOCOL

# An emulated microcontroller runs a stock MicroPython, which can own up in no other way.
EMULATED_BOARD_ID = b"EMULATED".hex()


@dataclass(frozen=True)
class Identity:
    board_id: str  # the microcontroller's serial number, in hexadecimal
    chip: str | None  # None if no sensor answers
    firmware: str
    platform: str
    pins: tuple[int, ...]  # (SDA, SCL) where the sensor was found, or empty
    saved_pins: tuple[int, ...]  # (SDA, SCL) where it was told to look, or empty
    settings_file: str  # "none", "ok", "damaged" or "newer"
    simulated: bool

    @classmethod
    def from_reply(cls, fields: dict[str, str], port: Port) -> "Identity":
        protocol = fields.get("protocol", "")
        if protocol != str(PROTOCOL):
            newer = protocol.isdigit() and int(protocol) > PROTOCOL
            raise WrongProtocolError(
                f"the firmware at {port.name} speaks protocol {protocol or 'unknown'}, and this whitepoint "
                f"speaks {PROTOCOL}; {'upgrade whitepoint, or ' if newer else ''}run `whitepoint flash`"
            )
        try:
            return cls(
                board_id=fields["board"],
                chip=fields["chip"] if fields["chip"] in CHANNELS else None,
                firmware=fields["firmware"],
                platform=fields["platform"],
                pins=_numbers(fields["pins"]),
                saved_pins=_numbers(fields["saved"]),
                settings_file=fields["stored"],
                simulated=port.simulated
                or fields["simulated"] == "1"
                or fields["board"] == EMULATED_BOARD_ID,
            )
        except (KeyError, ValueError) as error:
            raise WrongProtocolError(
                f"the firmware at {port.name} does not identify itself properly; run `whitepoint flash`"
            ) from error


def _numbers(text: str) -> tuple[int, ...]:
    return tuple(int(number) for number in text.split(",") if number)
