"""The board's end of a pseudo-terminal that any serial program can open by name."""

import os
import tty
from contextlib import suppress


class Terminal:
    def __init__(self) -> None:
        # The far end stays open here too, so that clients may come and go.
        self.descriptor, self._far_end = os.openpty()
        tty.setraw(self._far_end)
        os.set_blocking(self.descriptor, False)
        self.name = os.ttyname(self._far_end)

    def read(self) -> bytes:
        try:
            return os.read(self.descriptor, 4096)
        except BlockingIOError:
            return b""

    def write(self, data: bytes | bytearray) -> None:
        """As on USB, what nobody reads is lost once the buffer is full."""
        with suppress(BlockingIOError):
            os.write(self.descriptor, data)

    def close(self) -> None:
        os.close(self.descriptor)
        os.close(self._far_end)
