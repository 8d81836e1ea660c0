"""Samples the flicker diode in two bursts, for the host to analyse.

Their rates differ, so that a ripple too fast for them shows at a different frequency in each.
The chip's own mains detector is not used: it lags, its bits can stick, and it gives no depth.
"""

from binascii import b2a_base64
from math import cos, pi

from micropython import const

from wp_firmware.chip import Burst, Chip

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from wp_firmware.chip import Waits

# 5 kHz and 4.5 kHz. Faster, a sample's full scale of one count a step is too coarse for the depth.
_STEPS = (72, 80)
_SAMPLES = const(1024)  # 0.2 s: four periods of the slowest ripple sought
_SLOWEST = const(2)  # halvings of the rate, for dim light or a slow bus
_FEW_COUNTS = const(24)  # a peak under this is too coarse
_FIRST_GAIN_OFFSET = const(-3)  # the diode is larger than the channels' own
_TRIES = const(12)
_LINE_SAMPLES = const(256)
_MAINS_POINTS = const(256)
_LEAST_MAINS_DEPTH = 0.05


class Flicker:
    """After `measure`, `lines` go before the reading and `fields` into it."""

    def __init__(self) -> None:
        self._gain_offset = _FIRST_GAIN_OFFSET  # from the frames' gain code; it suits the last light
        self.clear()

    def clear(self) -> None:
        self._bursts: list[Burst] = []
        self._trouble = ""

    def measure(self, chip: Chip, watchful: bool) -> "Waits":
        """If `watchful`, give up as soon as the light differs from that of the last frame."""
        yield from chip.begin_flicker(watchful)
        yield from self._sample(chip)
        chip.stop()

    def lines(self) -> "Iterator[str]":
        for index, burst in enumerate(self._bursts):
            for at in range(0, len(burst.samples), _LINE_SAMPLES):
                data = b2a_base64(burst.samples[at : at + _LINE_SAMPLES]).decode().strip()
                yield "burst=%d at=%d data=%s" % (index, at, data)

    def fields(self) -> str:
        """Each with a space before it."""
        if not self._bursts:
            return " flicker_trouble=" + self._trouble if self._trouble else ""
        first = self._bursts[0]
        return "%s samples=%d sample_steps=%s sample_ns=%s" % (
            " flicker=%d" % _mains_hz(first) if max(first.samples) >= _FEW_COUNTS else "",
            len(first.samples),
            ",".join(str(burst.steps) for burst in self._bursts),
            ",".join(str(burst.period_ns) for burst in self._bursts),
        )

    def _sample(self, chip: Chip) -> "Waits":
        """Settle the gain and rate on short bursts, then take the two long ones."""
        gain_code = min(max(chip.gain_code + self._gain_offset, 0), chip.MAX_GAIN_CODE)
        highest_code, halvings, settled = chip.MAX_GAIN_CODE, 0, False
        bursts: list[Burst] = []
        for _ in range(_TRIES):
            count = _SAMPLES >> halvings
            burst = Burst(count if settled else count // 4, _STEPS[len(bursts)] << halvings)
            yield from chip.sample_flicker(gain_code, burst)
            peak, ceiling = max(burst.samples), min(burst.steps, 255)
            if burst.failure == "changed":
                return
            if burst.failure == "silent":
                break
            if burst.failure == "overflow":
                halvings, bursts = min(halvings + 1, _SLOWEST), []
            elif burst.saturated or peak >= ceiling - 3:  # a clipped count reads up to 3 short
                if not gain_code:
                    self._trouble = "bright"
                    return
                highest_code = gain_code - 1
                gain_code, bursts, settled = max(gain_code - 3, 0), [], False
            elif settled:
                bursts.append(burst)
                if len(bursts) == len(_STEPS):
                    self._bursts, self._gain_offset = bursts, gain_code - chip.gain_code
                    return
            else:
                settled = True
                while gain_code < highest_code and (peak + 1) * 2 <= ceiling * 9 // 10:
                    gain_code += 1
                    settled = settled and peak >= _FEW_COUNTS // 2  # or that was only a guess
                    peak = 2 * peak + (not peak)
                if peak < _FEW_COUNTS and gain_code == chip.MAX_GAIN_CODE and halvings < _SLOWEST:
                    halvings, settled = halvings + 1, False
        self._trouble = "lost"


def _mains_hz(burst: Burst) -> int:
    """100, 120 or 0 for neither, for a terminal or a host that takes no samples. Goertzel's algorithm."""
    block = len(burst.samples) // _MAINS_POINTS
    points = [sum(burst.samples[at : at + block]) for at in range(0, len(burst.samples), block)]
    total = sum(points)
    mean = total / len(points)
    found_hz, strongest = 0, (_LEAST_MAINS_DEPTH * total / 2) ** 2
    for hz in (100, 120):
        feedback = 2 * cos(2 * pi * hz * block * burst.period_ns / 1e9)
        last = before = 0.0
        for point in points:
            last, before = point - mean + feedback * last - before, last
        power = last * last + before * before - feedback * last * before
        if power > strongest:
            found_hz, strongest = hz, power
    return found_hz
