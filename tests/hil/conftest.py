"""The targets. A test that takes `rig` runs on each, and its name says which."""

import os
import shutil
import subprocess
import sys
from contextlib import ExitStack

import pytest

from tests.fixtures.programs import unavailable
from whitepoint.chips import CHANNELS
from whitepoint.device.board import Board
from whitepoint.device.flashing import procedure, uf2_drive
from whitepoint.device.flashing.files import firmware_files
from whitepoint.device.ports import SerialPort
from whitepoint.sim.replay_rig import RELAY_TIMEOUT_S, Rig
from whitepoint.sim.virtual.setup import VirtualSetup

# Under xdist's --dist loadgroup, one worker has the board.
ON_PICO = [pytest.mark.xdist_group("pico"), pytest.mark.timeout(1800)]
ON_PHYSICAL = pytest.mark.xdist_group("physical")


def pytest_configure(config):
    config.addinivalue_line("markers", "short: also runs on the emulated Pico, which is slow")


def pytest_generate_tests(metafunc):
    if "target" not in metafunc.fixturenames:
        return
    marks = {"cpython": (), "micropython": ()}
    if metafunc.config.getoption("--port"):
        marks["physical"] = ON_PHYSICAL
    targets = [pytest.param(target, chip, marks=marks[target]) for target in marks for chip in CHANNELS]
    if metafunc.definition.get_closest_marker("short"):
        targets.append(pytest.param("emulated-pico", "as7343", marks=ON_PICO))
    metafunc.parametrize("target, chip", targets)


@pytest.fixture
def rig(request, target, chip, start_micropython):
    """The firmware on one target, before a noiseless chip in the dark."""
    if target == "micropython":
        unix = start_micropython(firmware_files(), VirtualSetup(chip, noise=0))
        opened = Rig(Board(SerialPort(unix.port), timeout_s=RELAY_TIMEOUT_S), unix)
    elif target == "emulated-pico":  # by the same path as a physical board
        opened = Rig.open(request.getfixturevalue("pico").port, chip=chip, noise=0)
    else:
        opened = Rig.open(
            request.config.getoption("--port") if target == "physical" else None, chip=chip, noise=0
        )
    with opened:
        yield opened


@pytest.fixture
def start_micropython(tmp_path_factory):
    """Starts MicroPython's unix port behind a pty, as a board that has the given files."""
    with ExitStack() as boards:

        def start(files, setup=None):
            program = os.environ.get("WHITEPOINT_MICROPYTHON") or shutil.which("micropython")
            if not program or os.name != "posix":
                unavailable("micropython is not on PATH or in WHITEPOINT_MICROPYTHON")
            from whitepoint.sim.targets.unix_port import UnixBoard

            root = tmp_path_factory.mktemp("board")
            for name, content in files.items():
                (root / name).parent.mkdir(parents=True, exist_ok=True)
                (root / name).write_bytes(content)
            return boards.enter_context(UnixBoard(program, root, setup or VirtualSetup("as7343")))

        yield start


@pytest.fixture(scope="session")
def pico(request, whitepoint_command, tmp_path_factory):
    """A bare emulated Pico with an AS7341 under FL2, after `whitepoint flash`."""
    image = request.config.getoption("--pico-image")
    if not image:
        unavailable("the emulated Pico needs --pico-image")
    command = [sys.executable, "-m", "whitepoint.sim.pico", image, "sim://as7341?light=FL2"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as emulator:
        try:
            emulator.port = emulator.stdout.readline().strip()
            assert emulator.port, "the emulator did not start"
            emulator.flashing = subprocess.run(
                [*whitepoint_command, "flash", "--port", emulator.port],
                env={**os.environ, "WHITEPOINT_HOME": str(tmp_path_factory.mktemp("home"))},
                capture_output=True,
                text=True,
            )
            assert emulator.flashing.returncode == 0, emulator.flashing.stderr
            yield emulator
        finally:
            emulator.kill()


@pytest.fixture(autouse=True)
def attached(monkeypatch):
    """What flashing sees of this computer: only the ports and drives that a test adds."""

    class Attached:
        def __init__(self):
            self.ports, self.mount_points = [], []

    seen = Attached()
    monkeypatch.setattr(procedure, "usb_ports", lambda: list(seen.ports))
    monkeypatch.setattr(uf2_drive, "mount_points", lambda: list(seen.mount_points))
    return seen
