import subprocess
import sys
import threading
from itertools import islice

import numpy as np
import pytest

from whitepoint.device.board import Board
from whitepoint.errors import InputError
from whitepoint.sim.virtual.port import VirtualPort
from whitepoint.sim.virtual.setup import VirtualSetup
from whitepoint.spectra.grid import WAVELENGTHS_NM
from whitepoint.spectra.lamps import illuminance_lux

FLAT = np.full(len(WAVELENGTHS_NM), 0.01)


def counts(options, chip="as7343"):
    return Board(VirtualPort(f"sim://{chip}?clock=fast&{options}")).read().basic_counts


def test_a_url_as_people_type_it():
    assert VirtualSetup.from_url(
        "SIM://AS7343/?Light=LED-B3&scene=blue%20sky&lux=1e3&unit=7&"
    ) == VirtualSetup("as7343", light="LED-B3", scene="blue sky", lux=1000, unit=7)
    assert VirtualSetup.from_url(r"sim://as7341?light=C:\lamps\R+G #2.csv").light == r"C:\lamps\R+G #2.csv"


@pytest.mark.parametrize(
    ("url", "complaint"),
    [
        ("sim://", "choose as7341 or as7343"),
        ("sim://as7342", "choose as7341 or as7343"),
        ("sim://as7343?ligth=A", "no option 'ligth'"),
        ("sim://as7343?light=A&light=D65", "twice"),
        ("sim://as7343?light=candelabra", "candelabra"),
        ("sim://as7343?light=", "light"),
        ("sim://as7343?scene=tartan", "tartan"),
        ("sim://as7343?lux=-1", "lux is a number"),
        ("sim://as7343?lux=nan", "lux is a number"),
        ("sim://as7343?lux=1,5", "lux is a number"),
        ("sim://as7343?seed=1.5", "whole number"),
        ("sim://as7343?clock=slow", "real or fast"),
    ],
)
def test_a_bad_url_names_its_fault(url, complaint):
    with pytest.raises(InputError, match=complaint):
        VirtualPort(url)


def test_lux_is_at_the_sensor_whatever_the_scene():
    assert illuminance_lux(VirtualSetup("as7343", scene="foliage", lux=250).irradiance()) == pytest.approx(
        250
    )
    assert counts("lux=1000") / counts("lux=500") == pytest.approx(2, rel=0.01)
    assert counts("lux=0").max() < 1e-5


def test_the_light_may_be_a_file(tmp_path):
    path = tmp_path / "red lamp.csv"
    path.write_text(
        "wavelength_nm,power\n" + "".join(f"{nm},{int(610 < nm < 660)}\n" for nm in range(380, 781, 5))
    )
    assert counts(f"light={path}").argmax() == 8  # F6


def test_noise_is_seeded_and_can_be_switched_off():
    assert counts("seed=1").tolist() == counts("seed=1").tolist() != counts("seed=2").tolist()
    assert counts("seed=1&noise=0").tolist() == counts("seed=2&noise=0").tolist()


def test_each_unit_has_its_own_response_and_board_id():
    assert 0.05 < np.abs(counts("unit=1") / counts("") - 1).max() < 1
    urls = ["sim://as7343", "sim://as7343?light=A", "sim://as7343?unit=1", "sim://as7341"]
    first, same, *others = (Board(VirtualPort(url, FLAT)).identity.board_id for url in urls)
    assert first == same
    assert len({first, *others}) == 3


def test_the_light_can_flicker():
    board = Board(VirtualPort("sim://as7341?clock=fast&flicker=120"))
    board.configure(flicker=True)
    assert board.read().flicker_hz == 120


def test_boards_in_one_process_share_nothing():
    bright, dim = (Board(VirtualPort("sim://as7343?clock=fast", level * FLAT)) for level in (10, 0.1))
    bright.configure(frames=1)
    pairs = list(islice(zip(bright.stream(), dim.stream(), strict=True), 3))
    assert [(a.sequence, b.sequence, a.frames, b.frames) for a, b in pairs] == [
        (n, n, 1, 3) for n in (1, 2, 3)
    ]
    assert pairs[-1][0].gain < pairs[-1][1].gain


def test_in_real_time_the_board_never_runs_ahead_and_follows_a_light_set_by_another_thread():
    port = VirtualPort("sim://as7341", FLAT)
    with Board(port) as board:
        board.configure(frames=1)
        readings = board.stream()
        before = next(readings)
        threading.Timer(0.1, port.set_irradiance, [FLAT / 2]).start()
        after = next(r for r in readings if r.basic_counts[0] < 0.51 * before.basic_counts[0])
    assert after.device_time_ms <= 1000 * port.monotonic_s() + 5
    assert after.basic_counts == pytest.approx(before.basic_counts / 2, rel=0.05)


def test_a_board_that_is_given_its_light_needs_no_colour_science_or_terminal():
    script = """
import sys, numpy
sys.modules["colour"] = sys.modules["scipy"] = sys.modules["pty"] = sys.modules["tty"] = None
from whitepoint.device.board import Board
from whitepoint.sim.virtual.port import VirtualPort
print(Board(VirtualPort("sim://as7343?clock=fast&unit=1", numpy.full(141, 0.01))).read().frames)
"""
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout == "3\n"
