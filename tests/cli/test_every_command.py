import json
import logging
import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import click
import pytest
from PIL import Image

from whitepoint.cli.main import SUMMARIES, cli

BOARD = "sim://as7343?clock=fast"
VISION_SAMPLES = Path(__file__).parent.parent / "vision" / "samples"
posix_only = pytest.mark.skipif(sys.platform == "win32", reason="uses a POSIX shell")


@pytest.fixture
def inputs(run_cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    run_cli("record", "one.csv", "--port", BOARD, "--count", 1)
    saves = "--save-spectrum", "lamp.csv", "--grey-card", "1,2,1.5", "--save-camera", "camera.json"
    run_cli("read", "--port", BOARD, *saves)
    os.link("one.csv", "linked.csv")
    shutil.copy(VISION_SAMPLES / "simulated-deutan.csv", "answers.csv")
    shutil.copy(VISION_SAMPLES / "profile-v1.json", "profile.json")
    Image.new("RGB", (8, 8), "red").save("picture.png")
    return {path: path.read_bytes() for path in tmp_path.iterdir()}


def test_force_never_replaces_an_input(run_cli, inputs):
    for line in (
        "estimate one.csv --output one.csv",
        "estimate one.csv --output linked.csv",
        "estimate one.csv --save-spectrum ./one.csv",
        f"read --port {BOARD}&light=lamp.csv --save-spectrum lamp.csv",
        f"read --port {BOARD} --camera camera.json --grey-card 1,2,1 --save-camera camera.json",
        f"record lamp.csv --port {BOARD}&light=lamp%2Ecsv --count 1",
        "calibrate one.csv --reference lamp.csv:simulated_estimated_relative_power --output lamp.csv",
        "replay lamp.csv --report lamp.csv",
        "train --sensor as7343 --lamps lamp.csv --output lamp.csv",
        "vision fit answers.csv --output answers.csv",
        "vision recolor picture.png --profile profile.json --output picture.png",
    ):
        done = run_cli(*line.split(), "--force")
        assert done.returncode == 1 and "is an input of this command" in done.stderr, line
        assert {path: path.read_bytes() for path in inputs} == inputs


def test_one_commands_input_can_be_the_next_ones_output(run_cli, inputs):
    assert run_cli("read", "--port", f"{BOARD}&light=lamp.csv").returncode == 0
    assert (
        run_cli("read", "--port", f"{BOARD}&light=A", "--save-spectrum", "lamp.csv", "--force").returncode
        == 0
    )
    assert Path("lamp.csv").read_bytes() not in inputs.values()


def test_two_outputs_cannot_share_a_file(run_cli, inputs):
    done = run_cli("estimate", "one.csv", "--output", "new.csv", "--save-spectrum", "./new.csv", "--force")
    assert "two outputs" in done.stderr and not Path("new.csv").exists()


@posix_only
def test_redirected_standard_input_is_an_input(whitepoint_command, inputs):
    line = f"{shlex.join(whitepoint_command)} estimate - --output one.csv --force < one.csv"
    assert "is an input" in subprocess.run(line, shell=True, capture_output=True, text=True).stderr


def test_every_command_takes_verbose():
    commands = [cli, *(cli.get_command(click.Context(cli), name) for name in SUMMARIES)]
    commands += [each for group in commands for each in getattr(group, "commands", {}).values()]
    assert all([each.name for each in command.params].count("verbose") == 1 for command in commands)


@pytest.mark.parametrize(("before", "after"), [(1, 0), (0, 1), (1, 1)])
def test_verbose_traces_once_on_standard_error(run_cli, before, after):
    words = *["--verbose"] * before, "read", "--port", BOARD, "--format", "json", *["--verbose"] * after
    done = run_cli(*words)
    assert json.loads(done.stdout)["status"] == "ok"
    assert done.stderr.count("every_command: whitepoint") == 1
    assert not logging.getLogger("whitepoint").isEnabledFor(logging.DEBUG)


@posix_only
@pytest.mark.parametrize(
    ("ending", "complaint"),
    [
        (">&-", "whitepoint: standard output is closed, so there is nowhere to print"),
        ("| head -1", None),
        ("2>&- | head -1", None),
        ("2>&1 | head -1", None),
    ],
)
def test_an_endless_stream_stops_when_nobody_can_read_it(whitepoint_command, ending, complaint):
    line = f"{shlex.join([*whitepoint_command, 'stream', '--port', BOARD])} {ending}"
    done = subprocess.run(line, shell=True, capture_output=True, text=True, timeout=120)
    assert done.stderr.splitlines() == ([complaint] if complaint else [])
    assert done.returncode == 1 if complaint else done.stdout.startswith("Simulated")
