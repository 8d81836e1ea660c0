"""The share of a core that the host uses while a board streams at its full rate (Linux only).

Run with `python -m benchmarks.stream_load`. The board is a virtual one in another process.
"""

import subprocess
import sys
import time
from itertools import islice
from pathlib import Path

from tests.fixtures.pty_board import behind_pty
from whitepoint.sim.virtual.port import VirtualPort

READINGS = 120
_LINK_ALONE = """
import sys, whitepoint.sensor
board = whitepoint.sensor.open_board(sys.argv[1])
board.configure(frames=1)
for reading in board.stream():
    print(reading.sequence, flush=True)
"""
HOSTS = {
    "link alone": ["-c", _LINK_ALONE],
    "whitepoint stream": ["-m", "whitepoint", "stream", "--frames", "1", "--format", "csv", "--port"],
}


def cpu_s(pid: int) -> float:
    threads = Path(f"/proc/{pid}/task").iterdir()
    return sum(int((thread / "schedstat").read_text().split()[0]) for thread in threads) / 1e9


def load(chip: str, arguments: list[str]) -> tuple[float, float]:
    """Readings per second, and the share of a core, once the stream is under way."""
    with behind_pty(VirtualPort(f"sim://{chip}")) as name:
        command = [sys.executable, *arguments, name]
        with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as host:
            assert host.stdout is not None
            list(islice(host.stdout, 10))
            cpu_before_s, started_s = cpu_s(host.pid), time.perf_counter()
            count = len(list(islice(host.stdout, READINGS)))
            used_s, elapsed_s = cpu_s(host.pid) - cpu_before_s, time.perf_counter() - started_s
            host.kill()
    return count / elapsed_s, used_s / elapsed_s


def main() -> None:
    for chip in ("as7341", "as7343"):
        for host, arguments in HOSTS.items():
            rate, share = load(chip, arguments)
            print(f"{chip.upper()}, {host}: {rate:.1f} readings/s, {share:.2%} of a core")


if __name__ == "__main__":
    main()
