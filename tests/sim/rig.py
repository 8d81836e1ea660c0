"""A virtual board on the fast clock, whose diodes the test lights directly."""

import numpy as np
import pytest

from whitepoint.chips import CHANNELS, CHIPS
from whitepoint.device.board import Board
from whitepoint.device.protocol import parse_line
from whitepoint.sim.virtual.port import VirtualPort
from whitepoint.spectra.grid import WAVELENGTHS_NM

every_chip = pytest.mark.parametrize("chip", CHANNELS)
each_register_map = pytest.mark.parametrize("chip", sorted({chip.register_map for chip in CHIPS.values()}))
MS = 50.04


class Rig(VirtualPort):
    def __init__(self, chip, quirks=None, *, noise=0, level=1.0):
        super().__init__(f"sim://{chip}?clock=fast&noise={noise}", np.zeros(len(WAVELENGTHS_NM)))
        self.chip = self.bus.chip
        self.channels = CHANNELS[chip]
        if quirks:
            self.chip.quirks = quirks
            self.chip.power_on()
        # Every channel differs from every other.
        self.pattern = np.linspace(0.3, 1, len(self.channels))
        self.shine(level * self.pattern)

    def shine(self, basic_counts, **when_and_ripple):
        """Light the channels, and the other diodes in about their true proportion."""
        mean = np.mean(basic_counts)
        others = {"VIS": mean, "FD": 20 * mean, "Flicker": 8 * mean}
        self.chip.shine(dict(zip(self.channels, basic_counts, strict=True)) | others, **when_and_ripple)
        self.light = np.asarray(basic_counts)

    def connect(self, **settings):
        board = Board(self)
        board.configure(**settings)
        return board

    def true_counts(self, reading, light=None):
        gain = self.chip.gains[round(np.log2(2 * reading.gain))]
        integration_ms = reading.integration_ms * self.chip.quirks.step_us / 2.78
        return (self.light if light is None else light) * gain * integration_ms

    def is_right(self, reading, light=None):
        errors = np.abs(reading.counts - self.true_counts(reading, light))
        return reading.trouble is None and errors.max() <= 0.501

    def type(self, text, seconds=0.01):
        """Act as a terminal, and return the messages that come within some seconds."""
        self.write(text if isinstance(text, bytes) else text.encode() + b"\r")
        self.board.run_for(seconds)
        lines = self.read(wait=False).split(b"\n")
        return [message for message in map(parse_line, lines) if message and message.kind != "hello"]
