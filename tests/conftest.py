import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("quick", derandomize=True, max_examples=60, deadline=None, database=None)
settings.load_profile("quick")


def pytest_addoption(parser):
    parser.addoption("--port", help="also run tests/hil on the physical board at this port")
    parser.addoption("--pico-image", help="a MicroPython UF2 image, to run tests/hil on an emulated Pico")


@pytest.fixture(autouse=True)
def user_home(tmp_path_factory, monkeypatch):
    """Keep tests away from the user's own calibrations, backups and profiles."""
    home = tmp_path_factory.mktemp("home")
    monkeypatch.setenv("WHITEPOINT_HOME", str(home))
    return home


@pytest.fixture(scope="session")
def shared_data():
    if not (folder := os.environ.get("WHITEPOINT_DATA")):
        pytest.skip("WHITEPOINT_DATA does not name the public measurements; see docs/data.md")
    return Path(folder).resolve()


@pytest.fixture
def run_cli(capsys):
    """Run `whitepoint ...` in this process."""
    from whitepoint.cli.main import run

    def run_command(*arguments):
        words = [str(argument) for argument in arguments]
        capsys.readouterr()
        status = run(words)
        return subprocess.CompletedProcess(words, status, *capsys.readouterr())

    return run_command


@pytest.fixture(scope="session")
def whitepoint_command():
    """The start of an argument list that runs `whitepoint` in a process of its own."""
    return [sys.executable, "-m", "whitepoint"]


@pytest.fixture(scope="session", autouse=True)
def interruptible():
    """A shell starts background jobs with Ctrl-C ignored, and some tests send it."""
    signal.signal(signal.SIGINT, signal.default_int_handler)
