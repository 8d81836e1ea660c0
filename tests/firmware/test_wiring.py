from pathlib import Path

import pytest

from tests.sim.rig import Rig, every_chip
from whitepoint.device.board import Board
from whitepoint.device.errors import NoSensorError
from whitepoint.errors import InputError

SAMPLE = Path(__file__).with_name("whitepoint-v1.json")
# Pins that carry flash, PSRAM or USB, or the Pico W's radio and the Pico's VBUS.
FORBIDDEN = {
    "RP2040": {24, 25, 29},
    "ESP32": {*range(6, 12), 16, 17, 18, 23, 1, 3},
    "ESP32-S2": {*range(26, 33), 19, 20},
    "ESP32S3": {*range(26, 38), 19, 20},
    "ESP32-C3": set(range(11, 20)),
    "ESP32-C6": {*range(24, 31), 12, 13},
}


def wired(sda, scl, processor="RP2040", settings_file=None):
    rig = Rig("as7343")
    rig.bus.sda, rig.bus.scl, rig.board.processor = sda, scl, processor
    if settings_file is not None:
        rig.board.files["whitepoint.json"] = settings_file
    rig.board.reset()
    return rig


@pytest.mark.parametrize(
    ("processor", "sda", "scl"),
    [
        *[("RP2040", sda, sda + 1) for sda in (4, 22, 2, 12, 16, 6)],
        ("RP2350", 4, 5),
        ("ESP32", 21, 22),
        ("ESP32S3", 41, 40),
        ("ESP32-S3", 8, 9),
        ("ESP32-S3", 3, 4),
        ("ESP32C3", 5, 6),
        ("ESP32-S3-FN8", 8, 9),
        ("ESP32-S2FN4R2", 8, 9),
        ("ESP32-C3FH4", 6, 7),
        ("ESP32-PICO-D4", 21, 22),
        ("RP2350", 20, 21),
        ("RP2350-RISCV", 2, 3),
    ],
)
def test_the_usual_pins_are_found_and_no_other_is_driven(processor, sda, scl):
    rig = wired(sda, scl, processor)
    board = Board(rig)
    assert board.identity.pins == (sda, scl)
    assert rig.is_right(board.read())
    assert {pin for pin, _ in rig.board.driven_pins} == {sda, scl}


@pytest.mark.parametrize("processor", FORBIDDEN)
def test_pins_that_the_processor_needs_are_never_touched(processor):
    pairs = wired(4, 5, processor).board.runtime.module("wp_firmware.wiring").usual_pins()
    assert pairs
    assert not {pin for pair in pairs for pin in pair} & FORBIDDEN[processor]


@pytest.mark.parametrize("processor", ["RP2040", "RP2350", "ESP32-S3", "ESP32-P4"])
def test_without_a_sensor_no_pin_is_driven_and_the_message_says_what_to_do(processor):
    rig = wired(14, 15, processor)
    with pytest.raises(NoSensorError, match=r"usual pins; check 3V3, GND, SDA and SCL.*--sda"):
        Board(rig)
    assert rig.board.driven_pins == []


@every_chip
@pytest.mark.parametrize("clocks", [1, 5, 9])
def test_a_bus_that_is_stuck_at_boot_is_clocked_free(chip, clocks):
    rig = Rig(chip)
    rig.bus.stuck_for_clocks = clocks
    assert rig.is_right(Board(rig).read())
    pulses, stop = [(5, "low"), (5, "high")] * clocks, [(4, "low"), (4, "high")]
    assert rig.board.driven_pins[: 2 * clocks + 2] == pulses + stop


def test_a_bus_that_stays_stuck_gets_nine_clocks_and_a_message():
    rig = Rig("as7343")
    rig.bus.stuck_for_clocks = 1000
    with pytest.raises(NoSensorError):
        Board(rig)
    assert rig.board.driven_pins.count((5, "low")) == 9


def test_saved_pins_outlast_a_reset_until_they_are_cleared():
    rig = wired(14, 15)
    Board(rig, need_sensor=False).save_pins(14, 15, power=7)
    rig.board.driven_pins.clear()
    rig.board.reset()
    board = Board(rig)
    assert (board.identity.saved_pins, rig.board.driven_pins[0]) == ((14, 15), (7, "high"))
    assert rig.is_right(board.read())
    board.save_pins()
    rig.board.reset()
    assert board.identify().chip is None


def test_wrong_pins_are_not_saved():
    rig = wired(4, 5)
    board = Board(rig)
    for pins in ((14, 15), (5, 4), (40, 41)):
        with pytest.raises(NoSensorError, match="not saved"):
            board.save_pins(*pins)
    for pins in ((4, 4), (4, None), (4, -5), (4, 5, 5)):
        with pytest.raises(InputError, match="GPIO numbers"):
            board.save_pins(*pins)
    assert rig.board.files == {}
    assert rig.is_right(board.read())


def test_a_missing_sensor_on_saved_pins_names_them():
    with pytest.raises(NoSensorError, match=r"saved pins \(SDA 14, SCL 15\)"):
        Board(wired(4, 5, settings_file=SAMPLE.read_text()))


def test_version_1_settings_always_open():
    assert Board(wired(14, 15, settings_file=SAMPLE.read_text())).identity.pins == (14, 15)


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ('{"version": 2, "wires": []}', "from a newer firmware"),
        ('{"version": 1, "pins": {"sda": 4', "damaged"),
        ('{"version": 1, "pins": {"sda": "4", "scl": 5}}', "damaged"),
        ('{"version": 1, "pins": [4, 5]}', "damaged"),
        ("[]", "damaged"),
        ("", "damaged"),
    ],
)
def test_a_damaged_or_newer_settings_file_is_reported_and_left_alone(text, complaint, caplog):
    rig = wired(4, 5, settings_file=text)
    assert rig.is_right(Board(rig).read())
    assert complaint in caplog.text
    assert rig.board.files == {"whitepoint.json": text}


def test_a_stand_in_can_take_the_place_of_the_sensor():
    rig = wired(14, 15)
    machine, runtime = rig.board.runtime.module("machine"), rig.board.runtime
    del machine.SIMULATED
    rig.simulated = False
    i2c = machine.I2C(1, sda=machine.Pin(14), scl=machine.Pin(15))
    app = runtime.module("wp_firmware.app").App(lambda: runtime.module("wp_firmware.wiring").detect(i2c))
    app.commands["echo"] = lambda fields: "heard=" + fields["word"]
    rig.board.app = app
    board = Board(rig)
    assert board.read().simulated
    assert board.request("echo", word="lamp")["heard"] == "lamp"
