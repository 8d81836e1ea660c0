"""Chooses gain and exposure from a ladder on which each rung is twice as sensitive as the last."""

from micropython import const

from wp_firmware.chip import Chip

# Multiples of 50 ms hold whole periods of both 100 Hz and 120 Hz ripple.
_BASE_MS = const(50)
_LONGER_MS = (100, 200, 400)
_FIRST_GAIN_CODE = const(5)
_BEST_GAIN_CODE = const(10)  # above 512x the channels' gains differ by several percent
# Slower or less even rungs are worth it only while they leave the peak under these counts.
_LONGER_CEILING = const(1200)
_HIGH_GAIN_CEILING = const(200)
_OVERLOAD_MEMORY_FRAMES = const(500)


class Ranging:
    def __init__(self, chip: Chip, gain_code: int | None, integration_ms: int | None) -> None:
        """`None` leaves that setting to the ladder."""
        base_ms = integration_ms or _BASE_MS
        codes = range(_BEST_GAIN_CODE + 1) if gain_code is None else range(gain_code, gain_code + 1)
        # (gain code, integration, the highest peak to aim for)
        rungs = [(code, base_ms, chip.full_scale(base_ms) * 6 // 10) for code in codes]
        if integration_ms is None:
            rungs += [(codes[-1], longer_ms, _LONGER_CEILING) for longer_ms in _LONGER_MS]
        if gain_code is None:
            longest_ms = rungs[-1][1]
            for code in range(_BEST_GAIN_CODE + 1, chip.MAX_GAIN_CODE + 1):
                rungs.append((code, longest_ms, _HIGH_GAIN_CEILING))
        self._rungs = rungs
        self._safe_counts_per_ms = chip.STEPS_PER_MS
        self._frames_since_overload = 0
        self._move_to(_FIRST_GAIN_CODE if gain_code is None else 0)

    def update(self, frame: Chip) -> bool:
        """Take note of a frame, and say whether the next needs other settings."""
        before = self._rung
        self._track_overload(frame)
        if frame.overloaded or frame.peak * 100 >= frame.full_scale(frame.integration_ms) * 99:
            self._move_to(0)  # the level is unknown; the lowest rung measures it in one frame
        else:
            peak = frame.peak + 1
            # Stay unless the move would also be right for a light 30 to 40% different.
            if not self._best_rung(peak * 7 // 5) <= before <= self._best_rung(peak * 5 // 7):
                self._move_to(self._best_rung(peak))
        return self._rung != before

    def _track_overload(self, frame: Chip) -> None:
        """Pulsed light overloads the analog stage below full scale; aim lower for a while."""
        self._frames_since_overload = min(self._frames_since_overload + 1, _OVERLOAD_MEMORY_FRAMES)
        if frame.overloaded and not frame.clipped and not frame.unsteady:
            self._safe_counts_per_ms = max(frame.peak // frame.integration_ms // 2, frame.STEPS_PER_MS // 64)
            self._frames_since_overload = 0
        elif self._frames_since_overload == _OVERLOAD_MEMORY_FRAMES:
            self._safe_counts_per_ms = frame.STEPS_PER_MS

    def _best_rung(self, peak: int) -> int:
        for rung in range(len(self._rungs) - 1, 0, -1):
            _, integration_ms, ceiling = self._rungs[rung]
            expected = peak << (rung - self._rung) if rung > self._rung else peak >> (self._rung - rung)
            if expected <= ceiling and expected <= self._safe_counts_per_ms * integration_ms:
                return rung
        return 0

    def _move_to(self, rung: int) -> None:
        self._rung = rung
        self.gain_code, self.integration_ms, _ = self._rungs[rung]
