"""What the rest of the firmware needs of a sensor's driver. It knows no register.

Whatever takes time is a generator that yields the milliseconds it wants to wait, so commands
are answered meanwhile. It may be abandoned at any yield.
"""

from machine import I2C

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Generator

    Waits = Generator[int, None, None]


class SensorFault(Exception):
    """The frame cannot be trusted. The argument is the protocol's name for the cause."""


class Burst:
    """Successive samples of the flicker diode, a byte each. The driver fills all but `steps`."""

    def __init__(self, count: int, steps: int) -> None:
        self.steps = steps  # of the chip's timer in one sample, and so its full scale
        self.samples = bytearray(count)
        self.period_ns = 0  # by the board's clock, as the chip's has no stated tolerance
        self.saturated = False
        self.failure = ""  # "overflow" of the FIFO, "silent" if it stays empty, or "changed" light


class Chip:
    """After `measure`, the frame is in `counts`, `peak`, `clipped`, `overloaded` and `unsteady`."""

    NAME: str  # as the host's registry of chips has it
    ADDRESS: int
    CHANNELS: int
    MAX_GAIN_CODE: int  # code c is a gain of 2 ** (c - 1)
    STEPS_PER_MS: int  # of its timer; a channel counts at most once a step

    def __init__(self, i2c: I2C) -> None:
        self._i2c = i2c
        self.gain_code = -1
        self.integration_ms = 0
        self.noise_counts = 0
        self.counts = [0] * self.CHANNELS
        self.peak = 0  # the highest count that ranging must keep on scale
        self.clipped = False
        self.overloaded = False  # the analog stage, which can give out below full scale
        self.unsteady = False

    def full_scale(self, integration_ms: int) -> int:
        return min(integration_ms * self.STEPS_PER_MS, 0xFFFF)

    def is_present(self) -> bool:
        """Whether the chip at `ADDRESS` is of this type. Raises OSError if nothing answers."""
        raise NotImplementedError

    def set_up(self) -> None:
        """Leave it stopped and ready. It keeps another program's registers across our reset."""
        raise NotImplementedError

    def stop(self) -> None:
        raise NotImplementedError

    def frame_ms(self, integration_ms: int) -> int:
        """How long one frame takes."""
        raise NotImplementedError

    def measure(self, gain_code: int, integration_ms: int) -> "Waits":
        """Take one frame, wholly integrated after this call. The chip is stopped before and after."""
        raise NotImplementedError

    def begin_flicker(self, watchful: bool) -> "Waits":
        """Get ready for `sample_flicker`, until `stop`. If `watchful`, a change of light ends a burst."""
        raise NotImplementedError

    def sample_flicker(self, gain_code: int, burst: Burst) -> "Waits":
        raise NotImplementedError
