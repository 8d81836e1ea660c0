"""Failures that a user can mend. Each message is one line that says what to do."""


class WhitepointError(Exception):
    """Root of every error that whitepoint raises on purpose."""


class InputError(WhitepointError, ValueError):
    """A file, name or value that cannot be used as given."""


class DeviceError(WhitepointError):
    """The board is absent, busy, silent or speaks another protocol."""


class CalibrationError(WhitepointError):
    """The reference light does not explain the readings, or the calibration is another chip's."""
