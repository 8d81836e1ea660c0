"""A virtual board behind a pseudo-terminal, so that the host's real serial code is what runs."""

import select
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager

from whitepoint.sim.port import VirtualPort
from whitepoint.sim.terminal import Terminal


@contextmanager
def behind_pty(port: VirtualPort) -> Iterator[str]:
    """The name of a serial port that leads to a real-time virtual board, and vanishes afterwards."""
    done = threading.Event()

    def relay() -> None:
        while not done.is_set():
            idle_s = min(max(port.board.wakes_at_s - port.monotonic_s(), 0), 0.1)
            select.select([terminal.descriptor], [], [], idle_s)
            port.write(terminal.read())
            terminal.write(port.read(wait=False))

    with closing(Terminal()) as terminal:
        thread = threading.Thread(target=relay)
        thread.start()
        try:
            yield terminal.name
        finally:
            done.set()
            thread.join()
