"""Connecting, the link, and the virtual board on its fast clock."""

from collections import deque
from collections.abc import Iterator
from functools import partial
from itertools import islice
from pathlib import Path

import whitepoint
from benchmarks.timing import Case
from whitepoint.chips import CHANNELS
from whitepoint.device.protocol import LineSplitter, parse_line, parse_reading
from whitepoint.sim.virtual.port import VirtualPort


def _take(items: Iterator[object], count: int) -> None:
    deque(islice(items, count), maxlen=0)


def _connect_and_read(url: str) -> None:
    with whitepoint.connect(url) as sensor:
        sensor.read()


def _parse(data: bytes) -> None:
    for line in LineSplitter().feed(data):
        if message := parse_line(line):
            parse_reading(message.fields)


def cases(folder: Path) -> Iterator[Case]:
    for chip in CHANNELS:
        url, name = f"sim://{chip}?clock=fast", chip.upper()
        yield Case(f"connect and read, virtual {name}", "api", "1 reading", partial(_connect_and_read, url))
        with whitepoint.connect(url, frames=1) as sensor:
            for feature, stream in (("raw stream", sensor.board.stream), ("Sensor.stream", sensor.stream)):
                yield Case(
                    f"{feature}, virtual {name}", "api", "1,000 frames", partial(_take, stream(), 1000), 1000
                )

    port = VirtualPort("sim://as7343?clock=fast")
    port.write(b"read\r")
    port.board.run_for(2)
    line = port.read(wait=False).splitlines(keepends=True)[-1]
    for count in (1, 100_000):
        yield Case(
            "parse the wire format",
            "api",
            f"{count:,} line{'s' * (count > 1)}",
            partial(_parse, line * count),
            count,
        )
