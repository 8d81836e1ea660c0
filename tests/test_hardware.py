import re
import subprocess
from dataclasses import fields
from pathlib import Path

import pytest

from tests.fixtures.programs import require_program
from whitepoint.device.board import Board
from whitepoint.sim.quirks import Quirks
from whitepoint.sim.virtual.port import VirtualPort

HARDWARE = Path(__file__).parent.parent / "hardware"


def openscad(tmp_path, **settings):
    require_program("openscad")
    definitions = [f"-D{name}={value!r}".replace("'", '"') for name, value in {"$fn": 8, **settings}.items()]
    command = [
        "openscad",
        *definitions,
        "-o",
        tmp_path / "part.stl",
        HARDWARE / "enclosure" / "enclosure.scad",
    ]
    return subprocess.run(command, capture_output=True, text=True).stderr


@pytest.mark.parametrize("breakout, controller", [("adafruit-4698", "pico"), ("sparkfun-23220", "qt-py")])
def test_boards_fit_the_enclosure(tmp_path, breakout, controller):
    log = openscad(tmp_path, part="collisions", breakout=breakout, controller=controller)
    assert "top level object is empty" in log
    assert "ERROR" not in log


def test_enclosure_notices_what_does_not_fit(tmp_path):
    assert "is empty" not in openscad(tmp_path, part="collisions", standoff=2.5)
    assert "must overlap its window" in openscad(tmp_path, part="lid", diffuser_diameter=10)


@pytest.mark.parametrize("name, processor", [("pico", "RP2040"), ("esp32-s3", "ESP32S3")])
def test_firmware_finds_a_sensor_wired_as_drawn(name, processor):
    drawing = (HARDWARE / "wiring" / f"{name}.yml").read_text()
    pins = tuple(map(int, re.search(r"GP(?:IO)?(\d+), GP(?:IO)?(\d+)\]", drawing).groups()))
    port = VirtualPort("sim://as7343?clock=fast")
    port.bus.sda, port.bus.scl = pins
    port.board.processor = processor
    port.board.reset()
    assert Board(port).identity.pins == pins


def test_checklist_covers_every_unknown_behaviour():
    checklist = (HARDWARE / "first-power-up.md").read_text(encoding="utf-8")
    assert [field.name for field in fields(Quirks) if f"`{field.name}`" not in checklist] == []
