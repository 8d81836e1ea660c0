"""What every source of readings offers, and the table that finds one by its port's scheme."""

import logging
import math
from abc import ABC, abstractmethod
from collections.abc import Generator
from pkgutil import resolve_name
from typing import Any, NamedTuple, Self

from whitepoint.arrays import Floats
from whitepoint.device.reading import Reading
from whitepoint.device.settings import ReadingSettings
from whitepoint.errors import InputError

log = logging.getLogger("whitepoint")

DEFAULT_TIMEOUT_S = 5.0
# Classes go by name, so that each is imported only when used and may live in a later layer.
SOURCES = {
    "": "whitepoint.device.board:Board",
    "i2c": "whitepoint.device.linux_i2c:I2CSource",
    "listen": "whitepoint.formats.sketch:SketchSource",
    "sim": "whitepoint.sim.virtual.source:VirtualSource",
}


class SimulatedLight(NamedTuple):
    """The light that a virtual board was asked for."""

    name: str
    spectrum: Floats  # relative power of the lamp on the grid, before any surface reflects it
    lux: float  # at the sensor


class Source(ABC):
    """Gives readings to one thread at a time. Any thread may call `close`, which ends a stream."""

    settings = ReadingSettings()

    @classmethod
    @abstractmethod
    def open(cls, url: str, timeout_s: float = DEFAULT_TIMEOUT_S) -> Self:
        """Open a port, named with its scheme. `timeout_s` bounds the wait for each answer."""

    @property
    @abstractmethod
    def name(self) -> str:
        """The port, as messages name it."""

    @property
    @abstractmethod
    def chip(self) -> str:
        """A key of `chips.CHIPS`. Raises `DeviceError` if no sensor answers."""

    @property
    @abstractmethod
    def board_id(self) -> str:
        """Tells this unit from others. Its calibration is stored under this name."""

    @property
    def simulated(self) -> bool:
        return False

    @property
    def simulated_light(self) -> SimulatedLight | None:
        return None

    @abstractmethod
    def configure(self, **changes: Any) -> None:
        """Change fields of `settings`. An open stream goes on with them."""

    @abstractmethod
    def read(self) -> Reading:
        """One reading, measured after this call."""

    @abstractmethod
    def stream(
        self, *, patience_s: float = math.inf, max_age_s: float = 1.0
    ) -> Generator[Reading, None, None]:
        """Readings as they come, until the generator or the source is closed.

        After a fault the stream resumes with the same settings; it raises `DeviceError` only if
        that takes more than `patience_s`. A reading that waited more than `max_age_s` for a slow
        reader is dropped. Either way, the next one's `missed` says how many were lost.
        """

    @abstractmethod
    def close(self) -> None: ...

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()


def scheme_of(url: str) -> str:
    """In lower case; empty for a plain serial port."""
    return url.partition("://")[0].lower() if "://" in url else ""


def open_source(url: str, timeout_s: float = DEFAULT_TIMEOUT_S) -> Source:
    scheme = scheme_of(url)
    if scheme not in SOURCES:
        known = ", ".join(f"{name}://" for name in SOURCES if name)
        raise InputError(f"no port starts with {scheme}://; name a serial port, or one of {known}")
    log.debug("opening %s as %s", url, SOURCES[scheme])
    source_class: type[Source] = resolve_name(SOURCES[scheme])
    return source_class.open(url, timeout_s)
