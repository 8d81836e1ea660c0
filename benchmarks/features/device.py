"""Connecting, the link, and the virtual board on its fast clock."""

import subprocess
import sys
from collections import deque
from collections.abc import Iterator
from functools import partial
from itertools import islice
from pathlib import Path

import whitepoint
from benchmarks.commands import command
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

    with whitepoint.connect("sim://as7343?clock=fast&flicker=300", frames=1, flicker=True) as sensor:
        yield Case("reading with flicker, virtual AS7343", "api", "1 reading", sensor.read)
    with whitepoint.connect("sim://as7343") as sensor:
        yield Case("Sensor.latest", "api", "1 call", sensor.latest)

    bare = [sys.executable, "-c", "import numpy, onnxruntime"]
    yield Case("import numpy and onnxruntime alone", "cli", "", partial(subprocess.run, bare, check=True))
    yield Case(
        "read, virtual AS7343", "cli", "1 reading", command("read", "--port", "sim://as7343?light=FL2")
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
