import tomllib
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.sim.rig import Rig, every_chip
from whitepoint.device import settings
from whitepoint.device.protocol import PROTOCOL, encode_command


def kinds(messages):
    return [message.kind for message in messages]


def test_firmware_and_host_are_of_one_release():
    project = tomllib.loads((Path(__file__).parents[2] / "pyproject.toml").read_text("utf-8"))["project"]
    identity = Rig("as7343").type("identify")[0].fields
    assert (identity["protocol"], identity["firmware"]) == (str(PROTOCOL), project["version"])


def test_a_person_can_type_commands():
    rig = Rig("as7343")
    assert rig.type("status")[0].fields["frames"] == str(settings.DEFAULT_FRAMES)
    assert rig.type("configure frames=2  gain=8")[0].fields["frames"] == "2"
    assert kinds(rig.type("read", seconds=5)) == ["ok", "reading"]
    assert kinds(rig.type(b"start integration=50\r\n", seconds=1)) == ["ok", "reading", "reading", "reading"]
    assert kinds(rig.type(b"stop\n", seconds=5)) == ["ok"]
    assert not rig.chip.measuring


@every_chip
def test_commands_are_answered_during_an_exposure(chip):
    rig = Rig(chip)
    rig.type("start integration=5000 gain=1", seconds=1)
    for verb in ("identify", "status", "stop"):
        assert rig.chip.measuring
        assert kinds(rig.type(verb, seconds=0.001)) == ["ok"]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("dance", "command"),
        ("configure frames=0", "frames"),
        (f"configure frames={settings.MAX_FRAMES + 1}", "frames"),
        ("configure frames=-1", "frames"),
        ("configure frames", "frames"),
        ("start gain=3", "gain"),
        ("start gain=2048", "gain"),
        (f"read integration={settings.MAX_INTEGRATION_MS + 1}", "integration"),
        ("configure frames=2 flicker=yes", "flicker"),
        ("configure colour=red", "field"),
        ("pins sda=4", "pins"),
        ("start " + "x" * 300, "too-long"),
        ("#7 start*00000000", "damaged"),
        ("7 start*00000000", "damaged"),
        ("#", "damaged"),
        (" ", "damaged"),
        ("stärt", "damaged"),
    ],
)
def test_a_bad_command_is_refused_and_changes_nothing(line, cause):
    rig = Rig("as7341")
    rig.type("identify")
    before = rig.type("status")
    assert rig.type(line, seconds=2) == [("refused", {"tag": "0", "cause": cause})]
    assert rig.type("status") == before


@pytest.mark.parametrize("length", [63, 64, 65, 128, 200])
def test_commands_at_usb_packet_lengths_are_answered(length):
    assert kinds(Rig("as7343").type("status".ljust(length - 1))) == ["ok"]


def test_half_a_command_never_stalls_streaming():
    rig = Rig("as7343")
    rig.type("start frames=1 gain=16")
    assert kinds(rig.type(b"ident", seconds=1)) == ["reading"] * 6
    assert rig.type("ify")[0].fields["chip"] == "as7343"


def test_a_flood_of_junk_never_stalls_streaming():
    rig = Rig("as7343")
    rig.type("start frames=1 gain=16")
    messages = [message for _ in range(100) for message in rig.type(b"x" * 500, seconds=0.01)]
    assert kinds(messages) == ["reading"] * 6


def test_a_repeated_start_does_not_restart_the_run():
    rig = Rig("as7343")
    command = encode_command(5, "start", {"frames": 1, "gain": 16})
    assert kinds(rig.type(command, seconds=0.1) + rig.type(command, seconds=0.1)) == ["ok", "ok", "reading"]


def test_the_firmware_does_not_answer_its_own_echo():
    rig = Rig("as7343")
    rig.write(b"identify\r")
    assert rig.type(rig.read(wait=False)) == []


def test_output_is_printable_and_ctrl_c_reaches_the_prompt():
    rig = Rig("as7343", level=1e4)
    rig.write(b"identify\rread flicker=1 integration=400\r")
    rig.board.run_for(10)
    lines = rig.read(wait=False).decode("ascii").split("\r\n")
    assert len(lines) == 5
    assert all(line.isprintable() and len(line) < 300 for line in lines)
    rig.write(b"\x03")
    assert rig.read(wait=False).endswith(b">>> ")


def test_an_unexpected_error_does_not_end_the_main_loop():
    rig = Rig("as7343")
    app, printed, errors = rig.board.app, [], [KeyboardInterrupt(), MemoryError()]
    rig.board.runtime.module("sys").print_exception = printed.append
    rig.type("start")

    def fail():
        raise errors.pop()

    app.step = fail
    with pytest.raises(KeyboardInterrupt):
        app.run()
    del app.step
    assert list(map(type, printed)) == [MemoryError]
    assert rig.connect().read().trouble is None


@given(st.binary(max_size=400).map(lambda junk: junk.replace(b"\x03", b"")))
def test_a_command_is_understood_after_any_junk(junk):
    rig = Rig("as7341")
    assert rig.type(junk + encode_command(42, "identify", {}))[-1].fields["tag"] == "42"


@given(st.data())
def test_no_damaged_command_is_carried_out(data):
    rig = Rig("as7341")
    command = bytearray(encode_command(42, "configure", {"frames": 17}))
    position = data.draw(st.integers(0, len(command) - 2))
    replacement = st.binary(max_size=1).filter(
        lambda new: new not in (b"\x03", command[position : position + 1])
    )
    command[position : position + 1] = data.draw(replacement)
    # A line end in place of the "*" leaves a tagged line without its checksum.
    assert "ok" not in kinds(rig.type(bytes(command)))
