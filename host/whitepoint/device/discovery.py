"""Finds the board without disturbing other serial devices."""

import logging
from collections.abc import Callable

from whitepoint.device.errors import NoAnswerError, NoBoardError
from whitepoint.device.ports import no_board_advice, usb_ports
from whitepoint.device.source import Source
from whitepoint.errors import DeviceError

log = logging.getLogger("whitepoint")


def candidate_ports() -> list[str]:
    """The ports with a MicroPython board's USB identity. Any other may be someone's printer."""
    ports = usb_ports()
    candidates = [port.device for port in ports if port.is_micropython]
    log.debug("USB serial ports: %s; of them, boards: %s", [str(port) for port in ports], candidates)
    if candidates:
        return candidates
    raise NoBoardError(f"no board found; {no_board_advice(ports)}, or try --port sim://as7343")


def find_board(open_named: Callable[[str], Source]) -> Source:
    """The first candidate that opens and passes the handshake."""
    candidates = candidate_ports()
    failures: list[DeviceError] = []
    for index, name in enumerate(candidates):
        try:
            board = open_named(name)
        except DeviceError as error:
            log.debug("passing over %s: %s", name, error)
            failures.append(error)
        else:
            if untried := candidates[index + 1 :]:
                log.warning("using the board at %s; for %s, name it with --port", name, " or ".join(untried))
            return board
    # A port with some other program on it says least about where ours is.
    raise min(failures, key=lambda error: isinstance(error, NoAnswerError))
