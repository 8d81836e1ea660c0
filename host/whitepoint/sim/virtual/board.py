"""A microcontroller with the real firmware, an emulated chip and a serial console."""

import math
from typing import Any

from whitepoint.device.firmware_runtime import PACKAGE, Runtime, console_modules, time_module
from whitepoint.sim.emulators.bus import Bus, VirtualClock
from whitepoint.sim.virtual.machine import machine_module

OUTPUT_BYTES = 4096 + 256  # a host's serial driver, and the board's USB queue
_INPUT_BYTES = 512
_WRITE_STALL_S = 0.5
_CTRL_C, _CTRL_D = b"\x03", b"\x04"
_INTERRUPTED = (
    b'Traceback (most recent call last):\r\n  File "main.py", line 5, in <module>\r\nKeyboardInterrupt: \r\n'
    b'MicroPython on a virtual board\r\nType "help()" for more information.\r\n>>> '
)


class VirtualBoard:
    """It has no thread: time passes only in `run_until`."""

    def __init__(
        self,
        bus: Bus,
        clock: VirtualClock,
        unique_id: bytes,
        *,
        processor: str = "RP2040",
        first_tick_ms: int = 0,
    ) -> None:
        self.bus, self.clock, self.unique_id, self.processor = bus, clock, unique_id, processor
        self.files: dict[str, str] = {}
        self.driven_pins: list[tuple[int, str]] = []
        self.output = bytearray()  # written by the board, and not yet taken by the host
        self.wakes_at_s = math.inf  # when the firmware next has something to do
        self._input = bytearray()
        self._horizon_s = 0.0
        self.reset(first_tick_ms)

    def reset(self, first_tick_ms: int = 0) -> None:
        """Restart the firmware. The chip keeps its registers, and the board its files."""
        platform = "esp32" if self.processor.startswith("ESP32") else "rp2"
        description = f"Virtual board with {self.processor}"
        stand_ins = {
            "machine": machine_module(self.bus, self.unique_id, platform, self.processor, self.driven_pins),
            "time": time_module(self.clock, self.clock.sleep, first_tick_ms),
            **console_modules(platform, description, self._poll, self._input, self._write),
        }
        self._input.clear()
        self.runtime = Runtime(stand_ins, self.files)
        self.app: Any = self.runtime.module(f"{PACKAGE}.app").App()  # None at the prompt

    def send(self, data: bytes) -> None:
        """Bytes from the host. Ctrl-C leads to a prompt, and Ctrl-D from there reboots."""
        if self.app is not None:
            data, interrupt, rest = data.partition(_CTRL_C)
            self._input += data[: _INPUT_BYTES - len(self._input)]
            if interrupt:
                self.app = None
                self._write(_INTERRUPTED)
                self.send(rest)
        else:
            typed, reboot, rest = data.partition(_CTRL_D)
            self._write(typed.replace(b"\r", b"\r\n>>> "))
            if reboot:
                self._write(b"\r\nMPY: soft reboot\r\n")
                self.reset()
                self.send(rest)

    def run_until(self, time_s: float, *, or_output: bool = False) -> None:
        """Let the firmware run. It always serves the input that is waiting."""
        self._horizon_s = time_s
        while (self.clock.now_s < time_s or self._input) and not (or_output and self.output):
            if self.app is None:
                self.clock.now_s, self.wakes_at_s = max(time_s, self.clock.now_s), math.inf
                return
            self.wakes_at_s = self.clock.now_s
            self.app.step()

    def run_for(self, seconds: float) -> None:
        self.run_until(self.clock.now_s + seconds)

    def _poll(self, timeout_ms: int) -> bool:
        if not self._input:
            self.wakes_at_s = self.clock.now_s + timeout_ms / 1000
            self.clock.now_s = max(min(self.wakes_at_s, self._horizon_s), self.clock.now_s)
        return bool(self._input)

    def _write(self, data: bytes) -> int:
        fitting = data[: max(OUTPUT_BYTES - len(self.output), 0)]
        self.output += fitting
        if len(fitting) < len(data):
            self.clock.now_s += _WRITE_STALL_S
        return len(fitting)
