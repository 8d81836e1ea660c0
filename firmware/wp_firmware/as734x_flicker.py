"""The flicker engine of the AS7341 and AS7343, whose raw samples come through the FIFO."""

from machine import I2C
from micropython import const

from wp_firmware.as734x import ASTATUS, CONTROL, ENABLE, PON, SP_EN, AS734x
from wp_firmware.chip import Burst
from wp_firmware.ticks import elapsed_ms, ticks_diff, ticks_ms, ticks_us

TYPE_CHECKING = False
if TYPE_CHECKING:
    from wp_firmware.chip import Waits

_FIFO_MAP = const(0xFC)
_FIFO_LVL = const(0xFD)
_FDATA = const(0xFE)

_FDEN = const(0x40)
_FIFO_CLR = const(0x02)
_FIFO_SOURCES = const(0x7F)
_FIFO_WRITE_FD = const(0x80)
_FD_SATURATED = const(0x10)

_FIFO_ENTRIES = const(128)
_FIFO_POLL_MS = const(3)  # it fills in 26 ms at the fastest rate
_FIFO_SILENCE_MS = const(100)
_TRANSFER_ENTRIES = const(30)
_WATCH_MS = const(20)
_PROMPT_US = const(1000)  # a slower look at the FIFO's level cannot be timed
_NEVER = (1 << 29, 0, 0)


class AS734xWithFlicker(AS734x):
    FD_CFG0: int
    FD_TIME_1: int
    FD_TIME_2: int
    FD_STATUS: int

    def __init__(self, i2c: I2C) -> None:
        super().__init__(i2c)
        self._entries = memoryview(bytearray(2 * _TRANSFER_ENTRIES))
        self._watched: list[int] = []  # the last frame's words, while a burst watches for a change

    def set_up(self) -> None:
        super().set_up()
        self._change(_FIFO_MAP, _FIFO_SOURCES, 0)
        self._change(self.FD_CFG0, _FIFO_WRITE_FD, _FIFO_WRITE_FD)

    def begin_flicker(self, watchful: bool) -> "Waits":
        self._watched = [self._word(index) for index in range(6 * self.CYCLES)] if watchful else []
        yield from self._route_flicker(watchful)

    def sample_flicker(self, gain_code: int, burst: Burst) -> "Waits":
        fd_time = burst.steps - 1
        self._write(self.FD_TIME_1, fd_time & 0xFF)
        self._write(self.FD_TIME_2, gain_code << 3 | fd_time >> 8)
        self._write(self.FD_STATUS, _FD_SATURATED)  # writing 1 clears it
        self._write(CONTROL, _FIFO_CLR)
        self._write(ENABLE, PON | SP_EN | _FDEN)
        yield from self._drain_fifo(burst)
        burst.saturated = bool(self._read(self.FD_STATUS) & _FD_SATURATED)
        self._write(ENABLE, PON | SP_EN)
        self._check_power()

    def _route_flicker(self, watchful: bool) -> "Waits":
        yield 0

    def _drain_fifo(self, burst: Burst) -> "Waits":
        """What the first look finds is dropped, as the diode may not have settled; it starts the clock."""
        taken = level = 0
        started_us = None
        timer = _SampleTimer(burst, self.STEPS_PER_MS)
        heard_ms = watched_ms = ticks_ms()
        while taken < len(burst.samples):
            yield _FIFO_POLL_MS
            asked_us = ticks_us()
            last_level, level = level, self._read(_FIFO_LVL)
            now_us = ticks_us()
            # A full FIFO drops samples, and reading it clears its flag. This sum cannot miss one.
            if last_level + level >= _FIFO_ENTRIES:
                burst.failure = "overflow"
            elif not level and elapsed_ms(heard_ms) > _FIFO_SILENCE_MS:
                burst.failure = "silent"
            elif self._watched and elapsed_ms(watched_ms) >= _WATCH_MS:
                watched_ms = ticks_ms()
                burst.failure = "changed" if self._light_has_changed() else ""
            if burst.failure:
                return
            if level:
                heard_ms = ticks_ms()
                self._take_entries(level, burst, len(burst.samples) if started_us is None else taken)
                if started_us is None:
                    started_us = now_us
                else:
                    taken += level
                if ticks_diff(now_us, asked_us) <= _PROMPT_US:
                    timer.note(taken, ticks_diff(now_us, started_us))
        burst.period_ns = timer.period_ns()

    def _take_entries(self, count: int, burst: Burst, at: int) -> None:
        """Read from the FIFO into a burst, from index `at`. What does not fit is dropped."""
        samples, entries = burst.samples, self._entries
        while count:
            now = min(count, _TRANSFER_ENTRIES)
            self._i2c.readfrom_mem_into(self.ADDRESS, _FDATA, entries[: 2 * now])
            for index in range(min(now, len(samples) - at)):
                samples[at + index] = 255 if entries[2 * index + 1] else entries[2 * index]
            count, at = count - now, at + now

    def _light_has_changed(self) -> bool:
        """Flicker detection takes the sixth converter; the other five go on measuring."""
        self._i2c.readfrom_mem_into(self.ADDRESS, ASTATUS, self._block)
        self.unsteady = False
        for index, word in enumerate(self._watched):
            if index % 6 != 5:
                self._compare(word, self._word(index))
        return self.unsteady


class _SampleTimer:
    """Times a burst. The look near each end that comes soonest after a sample is the most exact."""

    def __init__(self, burst: Burst, steps_per_ms: int) -> None:
        self._third = len(burst.samples) // 3
        self._nominal_ns = burst.steps * 1_000_000 // steps_per_ms
        self._first = self._last = _NEVER  # lateness in us, samples made, time in us

    def note(self, samples: int, elapsed_us: int) -> None:
        look = (elapsed_us - samples * self._nominal_ns // 1000, samples, elapsed_us)
        if samples < self._third:
            self._first = min(self._first, look)
        elif samples >= 2 * self._third:
            self._last = min(self._last, look)

    def period_ns(self) -> int:
        if _NEVER in (self._first, self._last):
            return self._nominal_ns
        return (self._last[2] - self._first[2]) * 1000 // (self._last[1] - self._first[1])
