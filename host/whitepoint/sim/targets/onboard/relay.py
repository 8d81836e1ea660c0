"""For tests only: the firmware, with its sensor's bus led over the console to the host.

`sim/relay.py` runs this in a board's RAM. Nothing is stored, and no pin is touched.
"""
# ruff: noqa: UP031

from binascii import hexlify, unhexlify

import machine

from wp_firmware.app import App
from wp_firmware.ticks import elapsed_ms, ticks_ms
from wp_firmware.wiring import detect

_REPLY_WAIT_MS = 30_000


class RelayedBus:
    def __init__(self) -> None:
        self._app = App(stand_in=lambda: detect(self))
        self._console = self._app._console
        self._receive = self._console.receive
        self._console.receive = self._next_command  # type: ignore[method-assign]
        self._commands: list[bytes] = []  # those that came during a transfer

    def run(self) -> None:
        self._app.run()

    def writeto_mem(self, address: int, register: int, data: bytes) -> None:
        self._transfer(address, bytes([register]) + data, 0)

    def readfrom_mem_into(self, address: int, register: int, buffer: bytearray) -> None:
        buffer[:] = self._transfer(address, bytes([register]), len(buffer))

    def _next_command(self, wait_ms: int) -> bytes | None:
        return self._commands.pop(0) if self._commands else self._receive(wait_ms)

    def _transfer(self, address: int, written: bytes, count: int) -> bytes:
        started_ms = ticks_ms()
        self._console.send(
            "bus ms=%d address=%d write=%s read=%d" % (started_ms, address, hexlify(written).decode(), count)
        )
        while elapsed_ms(started_ms) < _REPLY_WAIT_MS:
            line = self._receive(1000)
            if line == b"=nak":
                raise OSError(5)
            if line and line.startswith(b"="):
                return unhexlify(line[1:])
            if line and line not in self._commands:
                self._commands.append(line)
        return machine.reset()  # the host has gone: back to the real sensor


RelayedBus().run()
