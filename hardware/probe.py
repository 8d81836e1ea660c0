"""Measures what the datasheets leave open, on a flashed board: `mpremote run hardware/probe.py`.

Each name is a field of `whitepoint.sim.quirks.Quirks`, so a finding can be tried on the emulator.
It needs steady light, bright enough to clip the highest gain.
"""

from wp_firmware import storage
from wp_firmware.as734x import ASTATUS, ENABLE, PON, REG_BANK, SP_EN, AS734x
from wp_firmware.chip import Burst
from wp_firmware.ticks import elapsed_ms, sleep_ms, ticks_ms
from wp_firmware.wiring import Wiring

AVALID, ASAT_ANALOG = 0x40, 0x08
AS7341_ID = 0x92


class Probe:
    def __init__(self, chip: AS734x) -> None:
        self.chip = chip

    def finish(self, waits: object) -> None:
        for wait_ms in waits:
            sleep_ms(wait_ms)

    def frame(self, gain_code: int, integration_ms: int = 50) -> None:
        """Through the driver, which leaves the chip stopped with these settings."""
        self.finish(self.chip.measure(gain_code, integration_ms))

    def start(self) -> None:
        self.chip._write(ENABLE, PON | SP_EN)

    def run_once(self) -> None:
        """Leave a finished measurement of 50 ms cycles unread, and the chip running."""
        self.start()
        sleep_ms(self.chip.CYCLES * 55 + 20)

    def block(self, skip: int = 0) -> bytes:
        data = bytearray(1 + 12 * self.chip.CYCLES - skip)
        self.chip._i2c.readfrom_mem_into(self.chip.ADDRESS, ASTATUS + skip, data)
        return bytes(data)

    def status(self, bit: int) -> bool:
        return bool(self.chip._read(self.chip.STATUS2) & bit)

    def avalid_cleared_by(self) -> str:
        for name, action in (("stop", self.chip.stop), ("read", self.block)):
            self.frame(5)
            self.run_once()
            action()
            cleared = not self.status(AVALID)
            self.chip.stop()
            if cleared:
                return name
        return "nothing"

    def ms_to_avalid(self, integration_ms: int) -> int:
        self.frame(0, integration_ms)
        self.start()
        started_ms = ticks_ms()
        while not self.status(AVALID) and elapsed_ms(started_ms) < 5000:
            sleep_ms(1)
        waited_ms = elapsed_ms(started_ms)
        self.block()
        self.chip.stop()
        return waited_ms

    def timing(self) -> None:
        short_ms, long_ms = self.ms_to_avalid(100), self.ms_to_avalid(1100)
        cycles = max(round((long_ms - short_ms) / 1000), 1)
        print("avalid_after_first_cycle =", cycles < self.chip.CYCLES)
        print("step_us = %.3f" % ((long_ms - short_ms) / cycles / self.chip.STEPS_PER_MS))
        print("auto_zero_ms = %.0f" % (short_ms - (long_ms - short_ms) / 10))

    def astatus(self) -> None:
        self.frame(5)
        self.run_once()
        gains = [self.chip._read(ASTATUS) & 0x0F for _ in range(5)]
        self.chip.stop()
        print("astatus_late_reads =", gains.index(5) if 5 in gains else "over 4")
        print("astatus_clears_on_read =", gains[-1] != 5)

    def gain_lags(self) -> bool:
        self.frame(5)
        self.chip._write(self.chip.CFG1, 6)
        self.chip.gain_code = 6
        self.run_once()
        lags = 6 not in [self.chip._read(ASTATUS) & 0x0F for _ in range(5)]
        self.chip.stop()
        return lags

    def data_needs_latch(self) -> bool:
        self.frame(self.chip.MAX_GAIN_CODE)
        bright = self.block(skip=1)
        self.chip._write(self.chip.CFG1, 0)
        self.chip.gain_code = 0
        self.run_once()
        sleep_ms(self.chip.CYCLES * 55)  # a second measurement, in case the gain lags
        frozen = self.block(skip=1) == bright
        self.chip.stop()
        return frozen

    def saturation(self) -> None:
        full_scale, overload = 50 * self.chip.STEPS_PER_MS, "not seen"
        for gain_code in range(self.chip.MAX_GAIN_CODE + 1):
            self.frame(gain_code)
            self.run_once()
            flagged, data = self.status(ASAT_ANALOG), self.block()
            self.chip.stop()
            peak = max(data[index] | data[index + 1] << 8 for index in range(1, len(data), 2))
            if flagged and overload == "not seen":
                overload = "under %.2f" % (peak / full_scale) if peak < 0.99 * full_scale else "over 1"
        print(
            "clip_shortfall =", full_scale - peak if peak > 0.9 * full_scale else "not seen: use more light"
        )
        print("analog_limit =", overload)

    def fd_extra_steps(self) -> object:
        """From the periods of flicker samples at two settings of FD_TIME."""
        self.frame(0)
        self.finish(self.chip.begin_flicker(watchful=False))
        short, long = Burst(4000, 100), Burst(1000, 400)
        for burst in (short, long):
            self.finish(self.chip.sample_flicker(0, burst))
        self.chip.stop()
        if short.failure or long.failure:
            return "not seen: " + (short.failure or long.failure)
        step_ns = (long.period_ns - short.period_ns) / (long.steps - short.steps)
        return round(short.period_ns / step_ns - (short.steps - 1))

    def unlisted_value(self) -> int:
        """The address that tells the chips apart: unlisted on an AS7343, in the closed bank on an AS7341."""
        self.chip._change(self.chip.CFG0, REG_BANK, REG_BANK if self.chip.NAME == "as7341" else 0)
        value = self.chip._read(AS7341_ID)
        self.chip._change(self.chip.CFG0, REG_BANK, 0)
        return value

    def report(self) -> None:
        print("chip =", self.chip.NAME)
        cleared_by = self.avalid_cleared_by()
        print("avalid_cleared_by =", cleared_by)
        if cleared_by != "nothing":  # or there is nothing to time
            self.timing()
        self.astatus()
        for name in ("gain_lags", "data_needs_latch", "fd_extra_steps", "unlisted_value"):
            print(name, "=", getattr(self, name)())
        self.saturation()


found = Wiring(storage.load_pins()[0]).find_sensor()
if found:
    Probe(found).report()
else:
    print("no sensor found; run `whitepoint doctor`")
