"""Fuzz a line parser with atheris: `python -m tests.device.fuzz host|firmware FOLDER -max_total_time=60`.

test_protocol.py runs the same checks on what has been found.
"""

import sys
from functools import cache
from pathlib import Path
from zlib import crc32

from tests.sim.rig import Rig
from whitepoint.device import firmware_runtime, protocol

READING = (
    b"reading run=1 seq=2 ms=3 chip=as7341 frames=3 gain=0.5 steps=18000 flags=clipped flicker=100 "
    b"counts=1,2,3,4,5,6,7,8,9,10.25 spread=0,0,0,0,0,0,0,0,0,0.5"
)
SEEDS = [
    READING,
    b"7 start frames=2 gain=64 integration=50 flicker=1",
    b"8 pins sda=4 scl=5 power=7",
    b"identify",
]


def with_checksum(mark, text):
    """No fuzzer guesses a CRC, so every input is also tried as if the other side had meant it."""
    return b"%s%s*%08X\r\n" % (mark, text, crc32(text))


def check_host(data):
    """Whatever arrives is dropped, refused, or a reading that a board could have sent."""
    splitter = protocol.LineSplitter()
    for line in splitter.feed(data) + splitter.feed(with_checksum(b"$", data)):
        if message := protocol.parse_line(line):
            try:
                reading = protocol.parse_reading(message.fields)
            except ValueError:
                continue
            assert 0.5 <= reading.gain <= 2048
            assert 1 <= reading.integration_ms <= 5004
            assert set(reading.flags) <= {"clipped", "unsteady"}
            assert reading.flicker_hz in (None, 0, 100, 120)


def check_firmware(data):
    """Whatever arrives, the board answers in whole lines and can still take a reading."""
    rig = Rig("as7341")
    data = data.replace(b"\x03", b"")[:240]
    for sent in (data + b"\r", with_checksum(b"#", data)):
        rig.write(sent)
        rig.board.run_for(0.02)
        assert all(map(protocol.parse_line, rig.read(wait=False).splitlines()))
    assert rig.type("read frames=1 gain=1 integration=9 flicker=0", seconds=0.1)[-1].kind == "reading"


if __name__ == "__main__":
    import atheris
    from atheris.instrument_bytecode import patch_code

    check = {"host": check_host, "firmware": check_firmware}[sys.argv.pop(1)]
    for index, seed in enumerate(SEEDS):
        Path(sys.argv[1], f"seed-{index}").write_bytes(seed)
    compiled = firmware_runtime._compiled
    firmware_runtime._compiled = cache(lambda name: patch_code(compiled(name), trace_dataflow=True))
    for function in (protocol.parse_line, protocol.parse_reading, protocol.LineSplitter.feed):
        atheris.instrument_func(function)
    atheris.Setup(sys.argv, check)
    atheris.Fuzz()
