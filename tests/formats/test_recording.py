import errno
import subprocess
import sys
from dataclasses import replace
from datetime import UTC, datetime, timedelta, timezone
from pathlib import Path

import numpy as np
import pytest

from whitepoint.chips import CHANNELS
from whitepoint.device.reading import Reading
from whitepoint.errors import InputError
from whitepoint.estimation.calibration import CERTAINTIES, Calibration
from whitepoint.formats.readings import read_readings
from whitepoint.formats.recording import RecordingHeader, RecordingWriter

VERSION_1 = Path(__file__).parent / "samples" / "recording-v1.csv"
HEADER = RecordingHeader("as7341", "incident", "e661", True, timezone(timedelta(hours=-3.5)))
START = datetime(2025, 6, 1, 12, tzinfo=UTC)
READINGS = [
    Reading(
        "as7341",
        np.arange(1, 11) * 1000.25 + n,
        np.ones(10),
        4,
        0.5,
        50.04,
        flags,
        n,
        n * 200,
        START + timedelta(seconds=n),
    )
    for n, flags in enumerate([(), ("resumed", "unsteady"), ("clipped",)])
]


def record(path, header=HEADER):
    with RecordingWriter(path, header) as writer:
        for reading in READINGS:
            writer.write(reading)
    return path


def test_everything_comes_back(tmp_path):
    file = read_readings(record(tmp_path / "r.csv"))
    block = file.whole()
    assert file.recording == HEADER
    np.testing.assert_allclose(block.basic_counts, [reading.basic_counts for reading in READINGS])
    np.testing.assert_allclose(block.exposure, [reading.exposure for reading in READINGS])
    assert block.trouble.tolist() == ["ok", "unsteady", "clipped"]
    assert block.times == [reading.time for reading in READINGS]


def test_it_survives_a_european_spreadsheet_with_its_calibration(tmp_path):
    gains = np.linspace(0.9, 1.1, 10)
    calibration = Calibration(
        "as7341", CHANNELS["as7341"], gains, np.zeros(10), 0.01, np.ones(len(CERTAINTIES))
    )
    path = record(tmp_path / "r.csv", replace(HEADER, calibration=calibration))
    resaved = (
        path.read_text()
        .replace(",", ";")
        .replace(".", ",")
        .replace("true\n", "TRUE\n")
        .replace("\n", ";;\r\n")
    )
    path.write_text(resaved.rstrip(), encoding="utf-8-sig", newline="")
    file = read_readings(path)
    assert file.recording.simulated
    np.testing.assert_allclose(file.recording.calibration.gains, gains)
    np.testing.assert_allclose(file.whole().basic_counts, [reading.basic_counts for reading in READINGS])


def test_a_last_line_cut_anywhere_gives_no_false_reading(tmp_path):
    content = record(tmp_path / "r.csv").read_text()
    last_line = content.rindex("\n", 0, -1) + 1
    for length in range(last_line + 1, len(content) - 1):
        (tmp_path / "cut.csv").write_text(content[:length])
        block = read_readings(tmp_path / "cut.csv").whole()
        assert block.trouble.tolist() == ["ok", "unsteady", "invalid"]
        assert block.problems[0].endswith("it is cut short")


@pytest.mark.skipif(sys.platform == "win32", reason="needs a limit on file size")
def test_a_full_disk_leaves_whole_lines(tmp_path):
    whole = record(tmp_path / "whole.csv").read_text()
    script = (
        "import resource, runpy, sys\n"
        f"record = runpy.run_path({__file__!r})['record']\n"
        f"resource.setrlimit(resource.RLIMIT_FSIZE, ({len(whole) - 30},) * 2)\n"
        "record(sys.argv[1])"
    )
    done = subprocess.run([sys.executable, "-c", script, tmp_path / "r.csv"], capture_output=True, text=True)
    assert f"[Errno {errno.EFBIG}]" in done.stderr and "the 2 readings before that are saved" in done.stderr
    assert (tmp_path / "r.csv").read_text().splitlines(True) == whole.splitlines(True)[:-1]


def test_an_old_file_is_kept_until_there_is_something_to_replace_it(tmp_path):
    before = (path := record(tmp_path / "r.csv")).read_text()
    with pytest.raises(InputError, match="exists"):
        RecordingWriter(path, HEADER)
    RecordingWriter(path, HEADER, force=True).close()
    assert path.read_text() == before


def test_times_that_lost_their_offset_get_the_recordings(tmp_path):
    (tmp_path / "r.csv").write_text(VERSION_1.read_text().replace("+01:00,", ","))
    assert read_readings(tmp_path / "r.csv").whole().times == read_readings(VERSION_1).whole().times


def test_version_1_still_opens():
    file = read_readings(VERSION_1)
    block = file.whole()
    assert (file.chip, file.recording.mode, file.recording.simulated) == ("as7343", "incident", True)
    assert file.recording.calibration.references == ("D65",)
    assert block.trouble.tolist() == ["ok", "ok"] and block.times[0].utcoffset() == timedelta(hours=1)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("recording: 1", "recording: 2", "version 2, newer than 1; update whitepoint"),
        ("recording: 1", "recording: x", "damaged recording"),
        ("chip: as7341", "chip: as7343", "not of the AS7343"),
        ("mode: incident", "mode: inc", "its mode should be scene or incident"),
        ("UTC-03:30", "Mars", "its time_zone"),
        (",true\n2", ",true\n# whitepoint recording: 1\n2", "row 9: another recording starts here"),
        (",gain,", ",gian,", "lost a column"),
        ("# chip", "# calibration: e3*\n# chip", "calibration line"),
    ],
)
def test_a_damaged_or_newer_one_gets_a_message(tmp_path, old, new, message):
    path = record(tmp_path / "r.csv")
    path.write_text(path.read_text().replace(old, new))
    with pytest.raises(InputError, match=message):
        read_readings(path).whole()
