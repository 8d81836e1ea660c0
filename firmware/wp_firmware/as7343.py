"""AS7343: the chip itself steps through three routings, and gives 18 words at once."""

from micropython import const

from wp_firmware.as734x import ATIME, ATIME_VALUE, CONTROL, REG_BANK
from wp_firmware.as734x_flicker import AS734xWithFlicker
from wp_firmware.ticks import elapsed_ms, sleep_ms, ticks_ms

TYPE_CHECKING = False
if TYPE_CHECKING:
    from wp_firmware.chip import Waits

_ID = const(0x5A)  # bank 1
_CFG20 = const(0xD6)

_PART_NUMBER = const(0x81)
_THREE_CYCLES = const(0x60)
_SW_RESET = const(0x08)
_RESET_LIMIT_MS = const(2000)  # the need is unpublished; this is the longest that other drivers wait

# Early datasheets gave the third cycle as F1, F5, F7, F8; it is F1, F7, F8, F5.
_WORD_OF_CHANNEL = (12, 6, 0, 7, 8, 1, 15, 2, 9, 13, 14, 3)
_VIS_WORD = const(4)
_FD_WORD = const(5)


class AS7343(AS734xWithFlicker):
    """`counts` is F1, F2, FZ, F3, F4, FY, F5, FXL, F6, F7, F8, NIR."""

    NAME = "as7343"
    CHANNELS = 12
    MAX_GAIN_CODE = 12
    STARTS = 1
    CYCLES = 3

    STATUS2 = 0x90
    CFG0 = 0xBF
    CFG1 = 0xC6
    CFG3 = 0xC7
    ASTEP = 0xD4
    AZ_CONFIG = 0xDE
    FD_CFG0 = 0xDF
    FD_TIME_1 = 0xE0
    FD_TIME_2 = 0xE2
    FD_STATUS = 0xE3

    def is_present(self) -> bool:
        try:
            self._change(self.CFG0, REG_BANK, REG_BANK)
            return self._read(_ID) == _PART_NUMBER
        finally:
            self._change(self.CFG0, REG_BANK, 0)

    def set_up(self) -> None:
        self._reset()
        super().set_up()
        self._change(_CFG20, _THREE_CYCLES, _THREE_CYCLES)

    def _reset(self) -> None:
        """Only a reset clears the multiplexer, whose state from an earlier run can mix up the channels."""
        self.stop()
        self._write(ATIME, ATIME_VALUE)  # the proof of a reset is that this returns to 0
        started_ms = ticks_ms()
        while elapsed_ms(started_ms) < _RESET_LIMIT_MS:
            try:
                if not self._read(ATIME):
                    return
                self._write(CONTROL, _SW_RESET)
            except OSError:  # it may not acknowledge that write, or anything until it is ready
                pass
            sleep_ms(2)
        raise OSError("no reset")

    def _fill_frame(self) -> "Waits":
        yield from self._integrate()
        for channel in range(self.CHANNELS):
            self.counts[channel] = self._channel(_WORD_OF_CHANNEL[channel])
        # The flags are chip-wide, and the large flicker diode trips them long before any
        # channel does. They concern a channel only if it is about as high.
        self.overloaded = self._flagged and self.peak * 10 >= self._word(_FD_WORD) * 9
        first, second, third = self._word(_VIS_WORD), self._word(_VIS_WORD + 6), self._word(_VIS_WORD + 12)
        brightest = max(first, second, third)
        self._compare(min(first, second, third), brightest)
        self.peak = max(self.peak, brightest)  # a clipped VIS would hide a change of light
