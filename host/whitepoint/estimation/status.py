"""Whether an estimate can be used."""

from enum import StrEnum


class Status(StrEnum):
    OK = "ok"
    UNFAMILIAR = "unfamiliar"  # unlike anything in training: the numbers are a plain reconstruction's
    # The rest have no numbers.
    DARK = "dark"
    CLIPPED = "clipped"
    UNSTEADY = "unsteady"  # the light changed within a frame
    IMPOSSIBLE = "impossible"  # no light gives these counts on a working sensor
    INVALID = "invalid"  # a count is missing or is not a number


ANSWERED = (Status.OK, Status.UNFAMILIAR)
