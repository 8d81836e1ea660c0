"""A board, virtual or real, whose emulated sensor sees whatever light is played to it."""

from dataclasses import fields, replace
from typing import Any, Protocol, Self
from urllib.parse import quote

import numpy as np

from whitepoint.arrays import Floats
from whitepoint.chips import CHANNELS
from whitepoint.device.board import Board
from whitepoint.device.reading import Reading
from whitepoint.device.source import scheme_of
from whitepoint.errors import InputError
from whitepoint.sim.emulators.bus import Bus
from whitepoint.sim.virtual.port import VirtualPort
from whitepoint.sim.virtual.setup import SCHEME, VirtualSetup
from whitepoint.spectra.grid import WAVELENGTHS_NM

DEFAULT_CHIP = "as7343"
# Each bus transfer is a round trip to the host, so on a slow board even `identify` takes long.
RELAY_TIMEOUT_S = 60.0


class SensorStage(Protocol):
    """Whatever holds the emulated sensor."""

    setup: VirtualSetup
    bus: Bus

    def set_irradiance(self, irradiance: Floats) -> None: ...


class Rig:
    def __init__(self, board: Board, stage: SensorStage) -> None:
        self.board, self.stage, self.setup = board, stage, stage.setup

    @classmethod
    def open(cls, port: str | None = None, default_chip: str = DEFAULT_CHIP, **changes: Any) -> Self:
        """`changes` are fields of `VirtualSetup`, such as chip or lux; they override a `sim://` URL's."""
        changes = {name: value for name, value in changes.items() if value is not None}
        if port and scheme_of(port) not in ("", "sim"):
            raise InputError(f"{port} has no microcontroller to play light through; leave out --port")
        if port and not scheme_of(port):
            from whitepoint.sim.targets.relay import RelayPort

            relay = RelayPort(port, replace(VirtualSetup(default_chip), **changes))
            return cls(Board(relay, timeout_s=RELAY_TIMEOUT_S), relay)
        setup = VirtualSetup.from_url(port) if port else VirtualSetup(default_chip)
        if setup.light != VirtualSetup.light:
            raise InputError(f"replay brings its own light; remove light= from {port}")
        virtual = VirtualPort(_url(replace(setup, **changes, clock="fast")), np.zeros(len(WAVELENGTHS_NM)))
        return cls(Board(virtual), virtual)

    @property
    def is_virtual(self) -> bool:
        return isinstance(self.stage, VirtualPort)

    def see(self, irradiance: Floats) -> Reading:
        """A reading of a spectrum in W/m²/nm."""
        self.stage.set_irradiance(irradiance)
        return self.board.read()

    def see_counts(self, basic_counts: Floats) -> Reading:
        """A reading of the light that gives the channels these basic counts."""
        levels = basic_counts.clip(0).tolist()
        self.stage.bus.chip.shine(dict(zip(CHANNELS[self.setup.chip], levels, strict=True)))
        return self.board.read()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.board.close()


def _url(setup: VirtualSetup) -> str:
    changed = [field.name for field in fields(setup)[1:] if getattr(setup, field.name) != field.default]
    options = "&".join(f"{name}={quote(str(getattr(setup, name)))}" for name in changed)
    return f"{SCHEME}{setup.chip}?{options}"
