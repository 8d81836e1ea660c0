"""Turns frames into one reading: frames of one light, at one gain and exposure."""

from math import sqrt

from micropython import const

from wp_firmware.chip import Chip
from wp_firmware.ranging import Ranging
from wp_firmware.ticks import ticks_ms

TYPE_CHECKING = False
if TYPE_CHECKING:
    from wp_firmware.chip import Waits

_SPARE_FRAMES = const(6)  # for ranging and changes of light, before a reading is due anyway


class Average:
    """Sums are of differences from the first frame, which keeps them exact and small."""

    def __init__(self, channels: int) -> None:
        self._first = [0] * channels
        self._sums = [0] * channels
        self._squares = [0] * channels
        self.gain_code = self.integration_ms = self.ended_ms = 0
        self.clear()

    def clear(self) -> None:
        self.frames = 0
        self.clipped = self.unsteady = False

    def collect(self, chip: Chip, ranging: Ranging, frames: int) -> "Waits":
        """Average `frames` frames, or as many as the light allows within a bounded time."""
        self.clear()
        for _ in range(frames + _SPARE_FRAMES):
            yield from chip.measure(ranging.gain_code, ranging.integration_ms)
            if ranging.update(chip):
                self.clear()
            elif chip.clipped or chip.overloaded or self.clipped:
                self._add(chip)
            elif not chip.unsteady:
                if self._is_another_light(chip):
                    self.clear()
                self._add(chip)
            if self.frames == frames:
                break
        if not self.frames:
            self._add(chip)
            self.unsteady = True

    def means(self) -> str:
        texts = []
        for first, total in zip(self._first, self._sums):
            hundredths = first * 100 + (total * 200 + self.frames) // (2 * self.frames)
            texts.append("%d.%02d" % divmod(hundredths, 100))
        return ",".join(texts)

    def spreads(self) -> str:
        """Sample standard deviations; zero for a single frame."""
        pairs = max(self.frames * (self.frames - 1), 1)
        return ",".join(
            "%.1f" % sqrt((self.frames * squares - total * total) / pairs)
            for total, squares in zip(self._sums, self._squares)
        )

    def _is_another_light(self, frame: Chip) -> bool:
        if self.frames:
            for channel in range(frame.CHANNELS):
                mean = self._first[channel] + self._sums[channel] // self.frames
                if abs(frame.counts[channel] - mean) > 2 * frame.noise_counts + mean // 10:
                    return True
        return False

    def _add(self, frame: Chip) -> None:
        for channel in range(frame.CHANNELS):
            if not self.frames:
                self._first[channel] = frame.counts[channel]
                self._sums[channel] = self._squares[channel] = 0
            difference = frame.counts[channel] - self._first[channel]
            self._sums[channel] += difference
            self._squares[channel] += difference * difference
        self.frames += 1
        self.clipped = self.clipped or frame.clipped or frame.overloaded
        self.gain_code, self.integration_ms = frame.gain_code, frame.integration_ms
        self.ended_ms = ticks_ms()
