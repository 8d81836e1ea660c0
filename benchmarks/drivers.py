"""Our firmware beside Adafruit's CircuitPython drivers, on the same emulated chips and virtual clock.

Run with `python -m benchmarks.drivers`. The clock counts the bus and the chip, not the interpreter,
so the figures are the same on every machine.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import islice
from types import SimpleNamespace
from typing import NamedTuple
from unittest.mock import patch

import adafruit_as7341
import adafruit_as7343
import numpy as np

from whitepoint.chips import CHANNELS
from whitepoint.device.board import Board
from whitepoint.sim.emulators.bus import Bus
from whitepoint.sim.quirks import Quirks
from whitepoint.sim.virtual.port import VirtualPort

GAIN, GAIN_CODE = 16, 5
FRAMES = 200


class Cost(NamedTuple):
    bytes_per_frame: float
    transactions_per_frame: float
    frames_per_s: float


class BusioI2C:
    """CircuitPython's `busio.I2C` on an emulated bus."""

    def __init__(self, bus: Bus) -> None:
        self._bus = bus

    def try_lock(self) -> bool:
        return True

    def unlock(self) -> None:
        pass

    def writeto(self, address: int, buffer: bytes, *, start: int = 0, end: int | None = None) -> None:
        self._bus.transfer(address, bytes(buffer[start:end]))

    def readfrom_into(
        self, address: int, buffer: bytearray, *, start: int = 0, end: int | None = None
    ) -> None:
        self.writeto_then_readfrom(address, b"", buffer, in_start=start, in_end=end)

    def writeto_then_readfrom(
        self,
        address: int,
        written: bytes,
        buffer: bytearray,
        *,
        out_start: int = 0,
        out_end: int | None = None,
        in_start: int = 0,
        in_end: int | None = None,
    ) -> None:
        count = len(buffer[in_start:in_end])
        buffer[in_start:in_end] = self._bus.transfer(address, bytes(written[out_start:out_end]), count)


@contextmanager
def adafruit_driver(port: VirtualPort) -> Iterator[Callable[[], dict[str, int]]]:
    """A function that takes one 50 ms frame with their driver, and names its counts as they do."""

    def sleep(seconds: float) -> None:
        port.clock.now_s += seconds

    port.bus.chip.strict = False  # their drivers overwrite reserved bits
    with (
        patch.multiple(adafruit_as7341, sleep=sleep, monotonic=port.clock),
        patch.object(adafruit_as7343, "time", SimpleNamespace(sleep=sleep, monotonic=port.clock)),
    ):
        if port.setup.chip == "as7341":
            driver = adafruit_as7341.AS7341(BusioI2C(port.bus))
            words = {f"F{index + 1}": index for index in range(8)}
        else:
            driver = adafruit_as7343.AS7343(BusioI2C(port.bus))
            words = {name: getattr(adafruit_as7343.Channel, name) for name in CHANNELS["as7343"]}
        driver.atime, driver.astep, driver.gain = 29, 599, GAIN_CODE

        def take_frame() -> dict[str, int]:
            counts = driver.all_channels
            return {name: counts[word] for name, word in words.items()}

        yield take_frame


def cost_of(take_frame: Callable[[], object], port: VirtualPort) -> Cost:
    def totals() -> np.ndarray:
        return np.array([port.bus.bytes_moved, port.bus.transactions, port.clock.now_s])

    take_frame()
    before = totals()
    for _ in range(FRAMES):
        take_frame()
    moved, transactions, seconds = (totals() - before) / FRAMES
    return Cost(moved, transactions, 1 / seconds)


def compare(chip: str, quirks: Quirks) -> tuple[Cost, Cost]:
    """Our cost and theirs."""
    ours, theirs = (VirtualPort(f"sim://{chip}?clock=fast") for _ in range(2))
    ours.bus.chip.quirks = theirs.bus.chip.quirks = quirks
    with Board(ours) as board, adafruit_driver(theirs) as take_frame:
        board.configure(frames=1, gain=GAIN, integration_ms=50)
        return cost_of(board.stream().__next__, ours), cost_of(take_frame, theirs)


def frames_to_settle(chip: str, from_lux: float, to_lux: float) -> int:
    """Which frame, counted from a step of the light, is the first at the gain and exposure that stay."""
    port = VirtualPort(f"sim://{chip}?clock=fast&lux={from_lux}")
    with Board(port) as board:
        board.configure(frames=1)
        readings = board.stream()
        next(readings)
        port.set_irradiance(port.setup.irradiance() * to_lux / from_lux)
        starts = port.bus.chip.starts
        first = next(readings)
        frames = (port.bus.chip.starts - starts) // (2 if chip == "as7341" else 1)
        for later in islice(readings, 3):
            if first.flags or later.exposure != first.exposure:
                raise RuntimeError(f"{chip} had not settled after a step from {from_lux} to {to_lux} lux")
        return frames


def slowest_settling(chip: str) -> tuple[int, int]:
    """Over thousandfold steps up, and down, between 1 lux and 100,000."""
    dim_levels_lux = np.geomspace(1, 100, 21)
    return (
        max(frames_to_settle(chip, lux, 1000 * lux) for lux in dim_levels_lux),
        max(frames_to_settle(chip, 1000 * lux, lux) for lux in dim_levels_lux),
    )


def main() -> None:
    print("Simulated: 50 ms, 400 kHz, polling included. Each cell is ours / Adafruit's.\n")
    print("| Chip | Auto-zero per start | I2C bytes per frame | Share | Transactions | Frames/s |")
    print("|---|---|---|---|---|---|")
    for chip in ("as7341", "as7343"):
        for auto_zero_ms in (12, 0, 15):
            ours, theirs = compare(chip, Quirks(auto_zero_ms=auto_zero_ms))
            print(
                f"| {chip.upper()} | {auto_zero_ms} ms "
                f"| {ours.bytes_per_frame:.0f} / {theirs.bytes_per_frame:.0f} "
                f"| {ours.bytes_per_frame / theirs.bytes_per_frame:.0%} "
                f"| {ours.transactions_per_frame:.0f} / {theirs.transactions_per_frame:.0f} "
                f"| {ours.frames_per_s:.2f} / {theirs.frames_per_s:.2f} |"
            )
    print()
    for chip in CHANNELS:
        up, down = slowest_settling(chip)
        print(
            f"{chip.upper()}: after a thousandfold step, frame {up} is right going up, and {down} going down"
        )


if __name__ == "__main__":
    main()
