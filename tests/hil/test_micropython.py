"""What only a real interpreter can show."""

import gc
import logging
import os
import subprocess
import sys
from contextlib import closing
from itertools import islice

import numpy as np
import pytest

from whitepoint.device.flashing.files import firmware_files
from whitepoint.locations import FIRMWARE
from whitepoint.sensor import connect, open_board
from whitepoint.sim.replay_rig import Rig
from whitepoint.sim.virtual.setup import VirtualSetup
from whitepoint.spectra.lamps import at_lux, light_spectrum

FRAMES = 100_000
MAIN_THAT_REPORTS_ITS_HEAP = b"""
import gc
from wp_firmware.app import App

def heap(fields):
    gc.collect()
    return "used=%d free=%d" % (gc.mem_alloc(), gc.mem_free())

app = App()
app.commands["heap"] = heap
app.run()
"""


def test_firmware_compiles_with_mpy_cross_and_runs_compiled(start_micropython, tmp_path):
    files = {"main.py": firmware_files()["main.py"]}
    for name in firmware_files():
        compiled = tmp_path / "compiled.mpy"
        subprocess.run([sys.executable, "-m", "mpy_cross", "-o", compiled, FIRMWARE / name], check=True)
        files[name.replace(".py", ".mpy")] = compiled.read_bytes()
    unix = start_micropython(files)
    unix.set_irradiance(VirtualSetup("as7343", light="A").irradiance())
    with connect(open_board(unix.port, timeout_s=60), mode="incident", frames=1) as sensor:
        assert sensor.read().cct_k == pytest.approx(2856, rel=0.05)


@pytest.mark.parametrize("mishap", ["power cut", "Ctrl-C"])
def test_stream_outlasts(start_micropython, mishap):
    unix = start_micropython(firmware_files())
    unix.set_irradiance(unix.setup.irradiance())
    with open_board(unix.port, timeout_s=10) as board:
        board.configure(frames=1, gain=64)
        with closing(board.stream(patience_s=120)) as stream:
            next(stream)
            unix.cut_power() if mishap == "power cut" else board.port.write(b"\x03")
            resumed = next(reading for reading in stream if "resumed" in reading.flags)
    assert (resumed.gain, resumed.frames, resumed.sequence) == (64, 1, 1)
    assert resumed.missed >= 1


def test_replayed_light_leaves_the_board_as_it_was(start_micropython):
    unix = start_micropython(firmware_files(), VirtualSetup("as7341"))
    open_board(unix.port, timeout_s=60).close()
    with Rig.open(unix.port, chip="as7343") as rig:
        assert rig.see_counts(np.full(12, 2.0)).basic_counts == pytest.approx(2, rel=0.1)
    assert unix.bus.chip.starts == 0
    with open_board(unix.port, timeout_s=60) as board:
        assert board.chip == "as7341"
    assert firmware_files(unix.root) == firmware_files()


def test_replay_on_a_board_without_the_firmware(start_micropython, run_cli):
    result = run_cli("replay", "A", "--port", start_micropython({}).port)
    assert result.returncode == 1
    assert "run `whitepoint flash`" in result.stderr


def test_flicker_fits_the_heap_reading_after_reading(start_micropython):
    unix = start_micropython(firmware_files(), VirtualSetup("as7341", flicker=300, clock="fast"))
    unix.set_irradiance(unix.setup.irradiance())
    with open_board(unix.port, timeout_s=60) as board:
        board.configure(frames=1, flicker=True)
        readings = list(islice(board.stream(patience_s=0, max_age_s=600), 30))
    assert [reading.flicker_hz for reading in readings] == pytest.approx([300] * 30, rel=0.02)


def resident_kb():
    return int(subprocess.check_output(["ps", "-o", "rss=", "-p", str(os.getpid())]))


@pytest.mark.timeout(1800)
def test_memory_stays_flat_on_both_sides(start_micropython, caplog):
    caplog.set_level(logging.ERROR, "whitepoint")  # pytest would keep each warning
    files = firmware_files() | {"main.py": MAIN_THAT_REPORTS_ITS_HEAP}
    unix = start_micropython(files, VirtualSetup("as7343", clock="fast"))
    lights = [at_lux(light_spectrum(name), lux) for name, lux in (("A", 30), ("D65", 50_000), ("FL2", 800))]
    heaps, blocks, resident, times_ms = [], [], [], []
    with connect(open_board(unix.port, timeout_s=60), frames=5) as sensor, closing(sensor.stream()) as stream:
        for stage in range(20):
            unix.set_irradiance(lights[stage % 3])
            unix.bus.plug()  # so that recovery is part of it
            while unix.bus.chip.starts < (stage + 1) * FRAMES // 20:
                light = next(stream)
            assert light.status == "ok"
            times_ms.append(light.reading.device_time_ms)
            heaps.append({name: int(size) for name, size in sensor.board.request("heap").items()})
            gc.collect()
            blocks.append(sys.getallocatedblocks())
            resident.append(resident_kb())
    used = [heap["used"] for heap in heaps]
    print("board bytes", used, "host blocks", blocks, "host kB", resident, sep="\n")

    assert heaps[0]["used"] + heaps[0]["free"] <= 100 * 1024
    assert times_ms[-1] > 1 << 30, "the board's ticks should have wrapped"
    # One block lost for each reading would be 15,000 blocks on the host, or 480 kB on the board.
    assert max(used[-5:]) - max(used[:5]) < 1024
    assert max(blocks[-5:]) - max(blocks[:5]) < 1000
    assert max(resident[-5:]) - max(resident[:5]) < 1024
