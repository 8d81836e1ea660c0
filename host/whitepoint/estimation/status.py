"""Whether an estimate can be used."""

from enum import StrEnum


class Status(StrEnum):
    """How an estimate came about, or why it has no numbers. Each compares equal to its text."""

    OK = "ok"
    UNFAMILIAR = "unfamiliar"  # unlike anything in training: the numbers are a plain reconstruction's
    PICTURE_ONLY = "picture_only"  # the sensor had no answer, so the numbers are the picture's
    PICTURE_MISMATCH = "picture_mismatch"  # not a raw picture under this light: the numbers are the sensor's
    # The rest have no numbers.
    DARK = "dark"
    CLIPPED = "clipped"
    UNSTEADY = "unsteady"  # the light changed within a frame
    INFRARED = "infrared"  # nearly all the signal is infrared, so the light has no colour to estimate
    IMPOSSIBLE = "impossible"  # no light gives these counts on a working sensor
    INVALID = "invalid"  # a count is missing or is not a number
    FEATURELESS = "featureless"  # a picture with no sensor is uniform, or has too few pixels


ANSWERED = (Status.OK, Status.UNFAMILIAR, Status.PICTURE_ONLY, Status.PICTURE_MISMATCH)
