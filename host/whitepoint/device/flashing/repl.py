"""A board's MicroPython prompt and files, through mpremote."""

import ast
import contextlib
import io
import re
import time
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import serial
from mpremote.transport import TransportError, TransportExecError
from mpremote.transport_serial import SerialTransport

from whitepoint.device.flashing.images import processor_in
from whitepoint.device.ports import READ_WAIT_S, open_serial
from whitepoint.errors import DeviceError

PROMPT_WAIT_S = 4
PROMPT_ATTEMPTS = 3  # an ESP32 may reboot when its port is opened, and miss the first
COMMAND_WAIT_S = 60
CHUNK_BYTES = 1024

_FACTS = """
import sys, machine
i = sys.implementation
print((tuple(i.version[:3]), getattr(i, "_machine", ""), machine.unique_id()))
"""
# Another file system mounted under the root, such as an SD card, is none of flashing's business.
_FILE_FUNCTIONS = """
import binascii, hashlib, os
def walk(folder):
    for name in os.listdir(folder or "/"):
        path = folder + "/" + name
        if not os.stat(path)[0] & 0x4000:
            yield path[1:]
        elif os.statvfs(path)[:3] == os.statvfs("/")[:3]:
            yield from walk(path)
def chunks(path, size):
    with open(path, "rb") as file:
        while chunk := file.read(size):
            yield chunk
def sha256(path):
    digest = hashlib.sha256()
    for chunk in chunks(path, 512):
        digest.update(chunk)
    return digest.digest()
def make_parents(path):
    parts = path.split("/")
    for end in range(2, len(parts)):
        if parts[end - 1] not in os.listdir("/".join(parts[:end - 1]) or "/"):
            os.mkdir("/".join(parts[:end]))
"""
# A watchdog that the board's old program started outlives a soft reset, and would reboot it mid-copy.
# Writing bit 30 to this alias of the control register clears its enable bit.
_WATCHDOG_CLEAR_ADDRESS = {"rp2040": 0x4005B000, "rp2350": 0x400DB000}


class NoPromptError(DeviceError):
    """Whatever is on the port, it is not MicroPython."""


@dataclass(frozen=True)
class Facts:
    version: tuple[int, ...]
    description: str  # such as "Raspberry Pi Pico with RP2040"
    board_id: str

    @property
    def processor(self) -> str | None:
        return processor_in(self.description)

    def __str__(self) -> str:
        return f"MicroPython {'.'.join(map(str, self.version))} on {self.description or 'this board'}"


class Repl:
    """Stops the board's program and takes over its prompt. File names are relative to the board's root."""

    def __init__(self, port: str, *, soft_reset: bool = True) -> None:
        self.port = port
        self.boot_py_is_slow = False
        # mpremote drops the reason why a port does not open, and cannot hold DTR low, so it is handed
        # an open one. It documents no Python API at all, which is why its version is pinned.
        self._transport = SerialTransport("loop://")
        self._transport.serial = open_serial(port)
        self._transport.is_pty = True  # wait for each byte, in place of sleeping 10 ms between looks
        try:
            self._transport.serial.timeout = PROMPT_WAIT_S
            self._take_prompt(soft_reset)
            self._transport.serial.timeout = self._transport.serial.write_timeout = COMMAND_WAIT_S
            self.facts = self._read_facts()
            if address := _WATCHDOG_CLEAR_ADDRESS.get(self.facts.processor or ""):
                self.run(f"machine.mem32[{address}] = 1 << 30")
            self.run(_FILE_FUNCTIONS)
        except BaseException:
            self.close()
            raise

    def __enter__(self) -> "Repl":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        with contextlib.suppress(OSError):  # a board that has been reset has no port left to close
            self._transport.close()
        self._transport.serial.close()

    def hand_over(self) -> serial.Serial:
        """The open port, for the program that `start` began."""
        self._transport.serial.timeout = READ_WAIT_S
        return self._transport.serial

    def run(self, code: str) -> str:
        """Run code on the board, and return what it printed."""
        with self._one_line_errors():
            output, error = self._transport.exec_raw(code, timeout=COMMAND_WAIT_S)
            if error:
                raise TransportExecError(output, error.decode(errors="replace"))
        return output.decode(errors="replace")

    def start(self, code: str) -> None:
        """Run code that does not come back to the prompt."""
        with self._one_line_errors():
            self._transport.exec_raw_no_follow(code)

    def reset(self, *, to_bootloader: bool = False) -> None:
        # The pause lets the board acknowledge the command before its port vanishes.
        self.start(f"import time; time.sleep_ms(100); machine.{'bootloader' if to_bootloader else 'reset'}()")

    def names(self) -> list[str]:
        return self._value("list(walk(''))")

    def sha256(self, name: str) -> bytes:
        return self._value(f"sha256({'/' + name!r})")

    def read(self, name: str) -> bytes:
        with self._one_line_errors():
            return bytes(self._transport.fs_readfile(f"/{name}", CHUNK_BYTES))

    def write(self, name: str, content: bytes) -> None:
        self.run(f"make_parents({'/' + name!r})")
        with self._one_line_errors():
            self._transport.fs_writefile(f"/{name}", content, CHUNK_BYTES)

    def rename(self, old: str, new: str) -> None:
        self.run(f"os.rename({'/' + old!r}, {'/' + new!r})")

    def remove(self, name: str) -> None:
        self.run(f"os.remove({'/' + name!r})")

    def _value(self, expression: str) -> Any:
        return self._parse(self.run(f"print(repr({expression}))"))

    def _parse(self, printed: str) -> Any:
        try:
            return ast.literal_eval(printed.strip())
        except (SyntaxError, ValueError):
            raise DeviceError(
                f"another program on the board at {self.port} keeps printing; stop it"
            ) from None

    def _take_prompt(self, soft_reset: bool) -> None:
        if not any(self._enter_raw_repl(soft_reset=False) for _ in range(PROMPT_ATTEMPTS)):
            raise NoPromptError(f"MicroPython does not answer on {self.port}; run `whitepoint flash`")
        # A soft reset stops the old program's timers and threads. It runs boot.py, which may never return.
        self.boot_py_is_slow = soft_reset and not self._enter_raw_repl(soft_reset=True)
        if self.boot_py_is_slow and not self._enter_raw_repl(soft_reset=False):
            raise DeviceError(f"the board at {self.port} stopped answering; plug it in again")

    def _enter_raw_repl(self, *, soft_reset: bool) -> bool:
        port, deadline_s = self._transport.serial, time.monotonic() + 2 * PROMPT_WAIT_S

        # mpremote's own limit counts only silence, and some other program may print for ever.
        def read_in_time(size: int = 1) -> bytes:
            if time.monotonic() > deadline_s:
                raise TimeoutError
            return serial.Serial.read(port, size)

        port.read = read_in_time
        try:
            with contextlib.redirect_stdout(io.StringIO()):
                self._transport.enter_raw_repl(soft_reset, PROMPT_WAIT_S)
        except (TransportError, OSError):
            return False
        finally:
            del port.read
        return True

    def _read_facts(self) -> Facts:
        if (name := self._value("__import__('sys').implementation.name")) != "micropython":
            raise NoPromptError(f"the board at {self.port} runs {name}, not MicroPython")
        version, description, unique_id = self._parse(self.run(_FACTS))
        return Facts(version, description, unique_id.hex())

    @contextlib.contextmanager
    def _one_line_errors(self) -> Iterator[None]:
        try:
            with contextlib.redirect_stdout(io.StringIO()):  # mpremote prints what it did not expect
                yield
        except (TransportError, OSError) as error:
            reason = str(error).strip().rpartition("\n")[2]
            if re.search(r"Errno 28\b|OSError: 28\b|ENOSPC", reason):
                raise DeviceError(f"the board at {self.port} is full; delete some of its files") from error
            raise DeviceError(
                f"the transfer to {self.port} failed ({reason}); replug the board and repeat the command"
            ) from error
