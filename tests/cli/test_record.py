import io
import subprocess
import time
from itertools import islice

import pandas as pd
import pytest

from whitepoint.device.board import Board
from whitepoint.formats.readings import read_readings
from whitepoint.sim.virtual.source import VirtualSource

PORT = "sim://as7343?clock=fast&light=FL2&noise=0"


def rows_of(done):
    assert done.returncode == 0, done.stderr
    return pd.read_csv(io.StringIO(done.stdout))


def test_a_recording_gives_the_live_answers_again(run_cli, tmp_path):
    options = "--port", PORT, "--mode", "incident", "--count", 3
    assert "simulated AS7343" in run_cli("record", tmp_path / "r.csv", *options).stderr
    later = rows_of(run_cli("estimate", tmp_path / "r.csv", "--format", "csv"))
    live = rows_of(run_cli("stream", *options, "--raw", "--format", "csv"))
    same = ["x", "y", "r", "b", "lux", "status", "mode", "simulated"]
    pd.testing.assert_frame_equal(later[same], live[same], rtol=1e-3)
    raw = pd.read_csv(tmp_path / "r.csv", comment="#")
    assert raw.FY.min() > 1000 and raw.sequence.diff().dropna().eq(1).all()


def test_it_takes_its_calibration_along(run_cli, tmp_path):
    unit, calibration = PORT + "&unit=3", tmp_path / "unit.json"
    run_cli("record", tmp_path / "reference.csv", "--port", unit, "--count", 2)
    run_cli("calibrate", tmp_path / "reference.csv", "--reference", "FL2", "--output", calibration)
    options = "--port", unit, "--calibration", calibration, "--count", 1
    run_cli("record", tmp_path / "r.csv", *options)
    live = rows_of(run_cli("read", *options, "--format", "csv"))
    calibration.unlink()
    later = rows_of(run_cli("estimate", tmp_path / "r.csv", "--format", "csv"))
    without = rows_of(run_cli("estimate", tmp_path / "r.csv", "--format", "csv", "--calibration", "none"))
    assert (live.calibration[0], without.calibration[0]) == (str(calibration), "uncalibrated")
    assert later.r[0] == pytest.approx(live.r[0], rel=1e-3) != without.r[0]


def test_it_stops_after_the_seconds_asked_for(run_cli, tmp_path):
    run_cli("record", tmp_path / "r.csv", "--port", PORT, "--seconds", 0.5, "--frames", 1)
    first, *_, before_last, last = read_readings(tmp_path / "r.csv").whole().times
    assert (before_last - first).total_seconds() <= 0.501 and (last - first).total_seconds() >= 0.499


@pytest.mark.parametrize("readings", [0, 2])
def test_it_stops_in_time_when_the_board_is_unplugged(run_cli, tmp_path, monkeypatch, readings):
    def stream_then_unplug(board, **options):
        stream = Board.stream(board, **options)
        yield from islice(stream, readings)
        board.port.unplug()
        yield from stream

    monkeypatch.setattr(VirtualSource, "stream", stream_then_unplug)
    path = tmp_path / "r.csv"
    done = run_cli("record", path, "--port", "sim://as7343", "--seconds", 1, "--frames", 1)
    if readings:
        assert (done.returncode, len(read_readings(path).whole())) == (0, readings)
    else:
        assert done.returncode == 1 and "no reading came" in done.stderr and not path.exists()


def test_nothing_is_overwritten_unasked_or_for_nothing(run_cli, tmp_path):
    (path := tmp_path / "r.csv").write_text("precious")
    assert "--force" in run_cli("record", path, "--port", PORT, "--count", 1).stderr
    assert run_cli("record", path, "--port", "sim://nonesuch", "--force").returncode == 1
    assert path.read_text() == "precious"
    run_cli("record", path, "--port", PORT, "--count", 1, "--force")
    assert len(read_readings(path).whole()) == 1


def test_it_is_whole_after_a_kill_and_knows_its_time_zone(whitepoint_command, tmp_path, monkeypatch):
    monkeypatch.setenv("TZ", "IST-5:30")
    path = tmp_path / "r.csv"
    with subprocess.Popen([*whitepoint_command, "record", path, "--port", PORT]) as process:
        while process.poll() is None and not (path.exists() and path.read_text().count("true\n") > 3):
            time.sleep(0.05)
        process.kill()
    file = read_readings(path)
    block = file.whole()
    assert len(block) >= 3 and set(block.trouble) == {"ok"}
    assert str(file.recording.time_zone) == block.times[0].tzname() == "UTC+05:30"
