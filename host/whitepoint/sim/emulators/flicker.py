"""The flicker engine: it samples one diode into the FIFO, and looks for mains ripple by itself."""

import math
from collections import deque
from collections.abc import Callable

from whitepoint.sim.emulators.illumination import Illumination
from whitepoint.sim.quirks import Quirks

FIFO_ENTRIES = 128
_VALID, _SATURATED, _FOUND = 0x2C, 0x10, 0x03  # bits of FD_STATUS
_MAINS_BITS = {100: 0x01, 120: 0x02}
_LEAST_DEPTH = 0.05  # the real detector's threshold is unpublished


class FlickerEngine:
    def __init__(
        self,
        registers: dict[str, int],
        light: Illumination,
        sample: Callable[[float, float, int], tuple[int, bool]],
    ) -> None:
        """`sample(from_s, to_s, steps)` gives the count of one integration, and whether it saturated."""
        self.fifo: deque[int] = deque()
        self.sample_start_s = self._result_due_s = math.inf
        self._registers, self._light, self._sample = registers, light, sample
        self._last_result = self._repeats = 0

    def start(self, now_s: float, quirks: Quirks) -> None:
        self.sample_start_s, self._result_due_s = now_s, now_s + quirks.flicker_ms / 1000

    def stop(self) -> None:
        self.sample_start_s = self._result_due_s = math.inf

    def catch_up(self, now_s: float, quirks: Quirks) -> None:
        if now_s > self.sample_start_s:
            self._take_samples(now_s, quirks)
        if now_s >= self._result_due_s:
            self._detect(now_s, quirks)

    def _take_samples(self, now_s: float, quirks: Quirks) -> None:
        registers = self._registers
        steps = max((registers["FD_TIME_2"] & 7) * 256 + registers["FD_TIME_1"] + quirks.fd_extra_steps, 1)
        period_s = steps * quirks.step_us / 1e6
        finished = int((now_s - self.sample_start_s) / period_s)
        room = FIFO_ENTRIES - len(self.fifo) if registers["FD_CFG0"] & 0x80 else 0
        for index in range(min(finished, room)):  # a full FIFO drops what is new
            from_s = self.sample_start_s + index * period_s
            count, saturated = self._sample(from_s, from_s + period_s, steps)
            self.fifo.append(count)
            if saturated:
                registers["FD_STATUS"] |= _SATURATED
        self.sample_start_s += finished * period_s

    def _detect(self, now_s: float, quirks: Quirks) -> None:
        """The bits for 100 and 120 Hz change only after 2 ** (FD_PERS − 1) like results."""
        result = 0
        for glow, _ in self._light.during(now_s - 1e-3, now_s)[0]:
            if glow.ripple_depth >= _LEAST_DEPTH:
                result |= _MAINS_BITS.get(round(glow.ripple_hz), 0)
        self._last_result, self._repeats = result, self._repeats + 1 if result == self._last_result else 1
        status = self._registers["FD_STATUS"] | _VALID
        if self._repeats >= 2 ** ((self._registers["CFG10"] & 7) - 1):
            status = (status if quirks.flicker_bits_stick else status & ~_FOUND) | result
        self._registers["FD_STATUS"] = status
        self._result_due_s = now_s + quirks.flicker_ms / 1000
