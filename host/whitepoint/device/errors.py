"""The ways in which a board can fail to give readings."""

from whitepoint.errors import DeviceError


class NoBoardError(DeviceError):
    """No port looks like a board, or the named one does not exist."""


class PortBusyError(DeviceError):
    """Another program has the port open."""


class PortPermissionError(DeviceError):
    """This user may not open the port."""


class ConnectionLostError(DeviceError):
    """The port went away while it was open."""


class NoAnswerError(DeviceError):
    """The port opens, but no whitepoint firmware answers."""


class AtPromptError(NoAnswerError):
    """MicroPython's prompt answers in place of the firmware."""


class WrongProtocolError(DeviceError):
    """The firmware is older or newer than this package."""


class NoSensorError(DeviceError):
    """The firmware answers, but its sensor is absent or failing."""
