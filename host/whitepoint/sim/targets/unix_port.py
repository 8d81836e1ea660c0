"""Real MicroPython, its unix port, behind a pseudo-terminal and with an emulated sensor. Not on Windows."""

import os
import select
import signal
import struct
import subprocess
import termios
import threading
import time
import tty
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Self

from whitepoint.arrays import Floats
from whitepoint.sim.targets.remote_chip import RemoteChip
from whitepoint.sim.targets.terminal import Terminal
from whitepoint.sim.virtual.setup import VirtualSetup

HEAP_KB = 100

_BOOT_S = 0.1
_ON_BOARD = Path(__file__).parent / "onboard"
_REQUEST = struct.Struct("<BcIBBB")  # tag, kind, ticks, I2C address, bytes to write, bytes to read
_REPLY_BYTES = 64
_CTRL_A, _CTRL_C = b"\x01", b"\x03"
_PROMPT, _RAW_BANNER = b">>> ", b"raw REPL; CTRL-B to exit"
_LOCAL_MODES = 3  # in the list from tcgetattr


class _Interpreter:
    """One run of MicroPython, from a reset to the next."""

    def __init__(self, program: str, root: Path, fast: bool, run_main: bool) -> None:
        self.console, self._its_console = os.openpty()
        tty.setraw(self._its_console)
        # The prompt clears this flag while it reads keys, which tells when Ctrl-C is only a byte.
        modes = termios.tcgetattr(self._its_console)
        modes[_LOCAL_MODES] |= termios.NOFLSH
        termios.tcsetattr(self._its_console, termios.TCSANOW, modes)
        self.requests, its_requests = os.pipe()
        its_replies, self.replies = os.pipe()
        boot = (
            f"import sys; sys.path.append({str(_ON_BOARD)!r}); "
            f"__import__('unix_boot').boot({str(root)!r}, {its_requests}, {its_replies}, {fast}, {run_main})"
        )
        self.process = subprocess.Popen(
            [program, "-X", f"heapsize={HEAP_KB}k", "-i", "-c", boot],
            stdin=self._its_console,
            stdout=self._its_console,
            stderr=self._its_console,
            pass_fds=(its_requests, its_replies),
            env={"HOME": os.devnull},  # no history file
            start_new_session=True,
        )
        os.close(its_requests)
        os.close(its_replies)

    @property
    def at_prompt(self) -> bool:
        return not termios.tcgetattr(self._its_console)[_LOCAL_MODES] & termios.NOFLSH

    def stop(self) -> None:
        self.process.kill()
        self.process.wait()
        for descriptor in (self.console, self._its_console, self.requests, self.replies):
            os.close(descriptor)


class UnixBoard:
    """Serves `port` from a thread, with the folder `root` as the board's files.

    It adds what the unix port lacks: Ctrl-C, and soft and hard resets. With `setup.clock` "fast", the
    firmware's waits take no real time.
    """

    def __init__(self, program: str, root: Path, setup: VirtualSetup) -> None:
        self.setup, self.root = setup, root
        self.on_bootloader: Callable[[], None] = lambda: None  # what happens before it boots again
        self._program = program
        self._chip = RemoteChip(setup)
        self.bus = self._chip.bus
        self._terminal = Terminal()
        self.port = self._terminal.name
        self._lock = threading.Lock()
        self._closed = False
        self._start(into_raw_prompt=False)
        self._thread = threading.Thread(target=self._serve, daemon=True)
        self._thread.start()

    def set_irradiance(self, irradiance: Floats) -> None:
        with self._lock:
            self.setup.shine(self.bus.chip, [self.setup.lamp(irradiance)])

    def cut_power(self) -> None:
        """Kill the interpreter in the middle of whatever it is doing, and boot again."""
        with self._lock:
            self._restart()
            # A board's port is gone while it boots, so what was sent before the cut never arrives.
            time.sleep(_BOOT_S)
            termios.tcflush(self._terminal.descriptor, termios.TCIFLUSH)

    def close(self) -> None:
        self._closed = True
        self._thread.join()
        self._interpreter.stop()
        self._terminal.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def _start(self, into_raw_prompt: bool, run_main: bool = True) -> None:
        fast = self.setup.clock == "fast"
        self._interpreter = _Interpreter(self._program, self.root, fast, run_main and not into_raw_prompt)
        self._input = b""
        self._recent_output = b""
        self._in_raw_prompt = False
        self._hiding_banner = into_raw_prompt
        self._interrupted = False

    def _restart(self, into_raw_prompt: bool = False) -> None:
        self._interpreter.stop()
        self._start(into_raw_prompt)

    def _serve(self) -> None:
        while not self._closed:
            interpreter = self._interpreter
            sources = [self._terminal.descriptor, interpreter.console, interpreter.requests]
            try:
                ready, _, _ = select.select(sources, [], [], 0.002 if self._input else 0.05)
            except OSError:  # the power was cut just then
                continue
            with self._lock:
                if interpreter is self._interpreter:
                    self._step(ready)

    def _step(self, ready: list[int]) -> None:
        if self._interpreter.console in ready:
            self._pass_output(os.read(self._interpreter.console, 4096))
        elif self._interpreter.requests in ready:
            self._answer(os.read(self._interpreter.requests, _REQUEST.size))
        if self._terminal.descriptor in ready:
            self._input += self._terminal.read()
        if self._input:
            self._pass_input()

    def _pass_output(self, data: bytes) -> None:
        recent = self._recent_output = self._recent_output[-len(_RAW_BANNER) :] + data
        if _RAW_BANNER in recent or _PROMPT in recent:
            self._in_raw_prompt = recent.rfind(_RAW_BANNER) > recent.rfind(_PROMPT)
        if not self._hiding_banner:
            self._terminal.write(data)
        elif recent.endswith(_PROMPT):
            self._hiding_banner = False
            os.write(self._interpreter.console, _CTRL_A)

    def _pass_input(self) -> None:
        interpreter = self._interpreter
        running_raw = self._in_raw_prompt and not self._recent_output.endswith(b">")
        if interpreter.at_prompt and not running_raw:
            self._interrupted = False
            os.write(interpreter.console, self._input)
            self._input = b""
        elif not self._interrupted:  # else what follows Ctrl-C waits for the prompt
            data, interrupt, self._input = self._input.partition(_CTRL_C)
            os.write(interpreter.console, data)
            if interrupt:
                self._hiding_banner = False
                self._interrupted = True
                interpreter.process.send_signal(signal.SIGINT)

    def _answer(self, request: bytes) -> None:
        if not request:
            self._exited()
            return
        tag, kind, ticks_ms, address, length, count = _REQUEST.unpack(request)
        if kind == b"I":
            written = os.read(self._interpreter.requests, length)
            try:
                reply = b"\0" + self._chip.transfer(ticks_ms, address, written, count)
            except OSError as error:
                reply = bytes([error.errno or 5])
            with suppress(BrokenPipeError):
                os.write(self._interpreter.replies, (bytes([tag]) + reply).ljust(_REPLY_BYTES, b"\0"))
        else:
            if kind == b"B":
                self.on_bootloader()
            self._restart()

    def _exited(self) -> None:
        """The unix port exits where a board would do a soft reset, or if Ctrl-C comes as it starts."""
        waiting = self._input
        if self._interpreter.process.wait() == -signal.SIGINT:
            self._interpreter.stop()
            self._start(into_raw_prompt=False, run_main=False)
        else:
            self._terminal.write(b"MPY: soft reboot\r\n")
            self._restart(into_raw_prompt=self._in_raw_prompt)
        self._input = waiting
