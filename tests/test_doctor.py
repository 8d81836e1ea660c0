import json

import numpy as np
import pytest

from whitepoint import calibration_store, doctor
from whitepoint.calibrating import calibrate
from whitepoint.device.board import Board
from whitepoint.device.errors import AtPromptError, NoBoardError, PortBusyError, PortPermissionError
from whitepoint.device.flashing import uf2_drive
from whitepoint.sim.virtual.port import VirtualPort

HEALTHY = dict.fromkeys(doctor.CHECKS, "ok") | {"calibration": "warning"}


def virtual(options="", chip="as7343"):
    return VirtualPort(f"sim://{chip}?clock=fast&{options}")


@pytest.fixture
def examine(monkeypatch):
    """The findings by check, for a virtual port or for an error on opening."""

    def run(port):
        def open_board(name, need_sensor):
            if isinstance(port, Exception):
                raise port
            return Board(port, need_sensor=need_sensor)

        monkeypatch.setattr(doctor, "open_board", open_board)
        findings = {finding.check: finding for finding in doctor.examine()}
        assert tuple(findings) == doctor.CHECKS
        assert all(
            finding.remedy for finding in findings.values() if finding.verdict in ("failed", "warning")
        )
        return findings

    monkeypatch.setattr(uf2_drive, "mount_points", list)
    return run


def verdicts(findings):
    return {check: finding.verdict for check, finding in findings.items()}


@pytest.mark.parametrize("chip", ["as7341", "as7343"])
@pytest.mark.parametrize("light", ["lux=3&light=A", "lux=300&light=FL11&flicker=100", "lux=50000&unit=4"])
def test_a_sound_set_up_raises_no_alarm(examine, chip, light):
    assert verdicts(examine(virtual(light, chip))) == HEALTHY


@pytest.mark.parametrize(
    "error, check",
    [
        (NoBoardError("no board found; plug it in"), "port"),
        (PortBusyError("it is in use; close Thonny"), "port"),
        (PortPermissionError("no permission; join dialout"), "permissions"),
        (AtPromptError("at the prompt; run flash"), "firmware"),
    ],
)
def test_failure_to_connect_is_put_at_its_step(examine, error, check):
    findings, step = examine(error), doctor.CHECKS.index(check)
    assert list(verdicts(findings).values()) == ["ok"] * step + ["failed"] + ["skipped"] * (7 - step)
    assert findings[check].remedy == str(error).partition("; ")[2]


def test_board_in_its_bootloader(examine, monkeypatch, tmp_path):
    (tmp_path / "INFO_UF2.TXT").write_text("Board-ID: RPI-RP2\n")
    monkeypatch.setattr(uf2_drive, "mount_points", lambda: [tmp_path])
    assert "RPI_PICO" in examine(NoBoardError("none; plug it in"))["port"].remedy


def test_other_firmware_version(examine):
    port = virtual()
    port.board.runtime.module("wp_firmware.app").VERSION = "0.0.1"
    assert verdicts(examine(port)) == HEALTHY | {"firmware": "warning"}


def test_damaged_settings(examine):
    port = virtual()
    port.board.files["whitepoint.json"] = "{"
    port.board.reset()
    assert "--forget-pins" in examine(port)["firmware"].remedy


def test_no_sensor(examine):
    port = virtual()
    port.bus.unplug()
    findings = examine(port)
    assert (findings["firmware"].verdict, findings["sensor"].verdict) == ("ok", "failed")
    assert "SDA" in findings["sensor"].remedy


@pytest.mark.parametrize(
    "options, faults",
    [
        ("lux=0", {"light": "failed", "noise": "skipped"}),
        ("lux=1e7", {"clipping": "failed", "light": "skipped", "noise": "skipped"}),
        ("lux=2e6", {"clipping": "warning"}),
        ("noise=8", {"noise": "failed"}),
    ],
)
def test_light_and_noise(examine, options, faults):
    assert verdicts(examine(virtual(options))) == HEALTHY | faults


def test_changing_light_is_not_blamed_on_the_sensor(examine):
    port = virtual()
    port.set_irradiance(port.setup.irradiance(), flicker_hz=0.3)
    assert examine(port)["noise"].verdict == "warning"


def test_dead_channel(examine):
    port = virtual()
    port.bus.chip.shine(
        dict.fromkeys(["F1", "F2", "FZ", "F3", "F4", "F5", "FXL", "F6", "F7", "F8", "NIR"], 1.0)
    )
    assert examine(port)["light"].verdict in ("warning", "failed")


def test_loose_wire(examine):
    port = virtual()
    port.bus.failing = {150}
    assert "interrupted" in examine(port)["noise"].detail


def test_calibration_is_named_or_found_damaged(examine):
    port = virtual("light=A&unit=3")
    board = Board(port)
    unit = calibrate("as7343", [(np.array([board.read().basic_counts]), "A")], diffuser="PTFE")
    path = calibration_store.save(board.identity.board_id, unit)
    finding = examine(port)["calibration"]
    assert (finding.verdict, "PTFE" in finding.detail) == ("ok", True)

    path.write_text("{")
    assert verdicts(examine(virtual("light=A&unit=3"))) == HEALTHY | {"calibration": "failed"}


def test_command(run_cli, tmp_path):
    sound = run_cli("doctor", "--port", "sim://as7341?clock=fast")
    assert sound.returncode == 0
    assert "(simulated)" in sound.stdout
    assert "To mend it, run `whitepoint calibrate`" in sound.stdout

    absent = run_cli("doctor", "--port", tmp_path / "absent", "--format", "json")
    assert absent.returncode == 1
    assert json.loads(absent.stdout.splitlines()[0])["verdict"] == "failed"
