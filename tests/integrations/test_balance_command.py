import csv
import json
import os
import signal
import sys
import threading
import time
from pathlib import Path

import pytest

from tests.fixtures.raw_files import write_raw
from tests.fixtures.recordings import write_recording
from whitepoint.integrations import results
from whitepoint.spectra.lamps import light_spectrum
from whitepoint.spectra.responses import nominal_response

WARM, COOL = pytest.approx(2856, rel=0.1), pytest.approx(6504, rel=0.1)
LIGHTS_AT_S = {0: "A", 10: "A", 10.9: "D65", 20: "D65", 23: "clipped", 30: "dark", 32: "clipped", 60: "A"}


@pytest.fixture
def balance_at(tmp_path, run_cli):
    """The report on one photograph that was taken during the recording."""
    write_recording(tmp_path / "shoot.csv", LIGHTS_AT_S)

    def run(time, *options, **tags):
        tags = {f"Photo.{key}": value for key, value in (tags | {"DateTimeOriginal": time}).items()}
        photo = write_raw(tmp_path / "a.dng", tags=tags)
        result = run_cli(
            "balance",
            photo,
            "--recording",
            tmp_path / "shoot.csv",
            "--to",
            "xmp",
            "--format",
            "json",
            "--use=sensor",
            *options,
        )
        row = json.loads(result.stdout)
        assert (tmp_path / "a.xmp").exists() == (row["status"] == "written") == (result.returncode == 0)
        return row

    return run


@pytest.mark.parametrize(
    ("time", "tags", "cct_k", "gap_s"),
    [
        ("12:00:10", {}, WARM, 0),
        ("12:00:10", {"SubSecTimeOriginal": "70"}, COOL, 0.2),
        ("12:00:10", {"SubSecTimeOriginal": "070"}, WARM, -0.1),
        ("05:00:20", {"OffsetTimeOriginal": "-05:00"}, COOL, 0),
        ("15:30:20", {"OffsetTimeOriginal": "+05:30"}, COOL, 0),
        ("12:00:20", {"OffsetTimeOriginal": "   :  ", "SubSecTimeOriginal": "  "}, COOL, 0),
        ("12:00:23", {}, COOL, -3),
        ("11:59:55", {}, WARM, 5),
    ],
)
def test_the_nearest_usable_reading_is_taken(balance_at, time, tags, cct_k, gap_s):
    row = balance_at(f"2026:05:01 {time}", **tags)
    assert (row["cct_k"], row["temperature_k"], row["gap_s"], row["simulated"]) == (cct_k, cct_k, gap_s, True)


@pytest.mark.parametrize(
    ("time", "tags", "reason"),
    [
        ("2026:05:01 11:59:54", {}, "the nearest is 0:00:06 later"),
        ("2026:05:01 12:00:20", {"OffsetTimeOriginal": "+01:00"}, "0:59:20 earlier"),
        ("2026:05:01 12:00:31", {}, "clipped or dark"),
        ("0000:00:00 00:00:00", {}, "no capture time"),
        ("0001:01:01 00:00:00", {"OffsetTimeOriginal": "+09:00"}, "no capture time"),
        ("2026:05:01 12:00:00", {"Flash": "25"}, "flash"),
    ],
)
def test_a_photograph_without_a_light_is_reported_and_skipped(balance_at, time, tags, reason):
    row = balance_at(time, **tags)
    assert (row["status"], row["cct_k"]) == ("skipped", None)
    assert reason in row["note"]


@pytest.mark.parametrize(
    ("time", "offset"),
    [("12:00:57", "37"), ("11:58:05", "-2m15s"), ("13:00:20", "+1h"), ("10:59:43", "-1:00:37")],
)
def test_a_camera_clock_that_is_off(balance_at, time, offset):
    row = balance_at(f"2026:05:01 {time}", "--clock-offset", offset, "--with-flash", Flash="1")
    assert (row["cct_k"], row["gap_s"]) == (COOL, 0)


def test_a_table_without_time_zones_is_matched_by_the_wall_clock(balance_at, tmp_path):
    counts = ",".join(map(str, nominal_response("as7341") @ light_spectrum("A")))
    rows = f"time,F1,F2,F3,F4,F5,F6,F7,F8,Clear,NIR\nsoon,{counts}\n2026-05-01 09:00:02,{counts}\n"
    (tmp_path / "shoot.csv").write_text(rows)
    assert balance_at("2026:05:01 09:00:00", "--mode=incident", OffsetTimeOriginal="-07:00")["gap_s"] == 2


def test_one_damaged_file_does_not_stop_the_rest(tmp_path, run_cli, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("=a.CR2").write_bytes(b"II*\0 and no more")
    write_raw(Path("b.dng"))
    result = run_cli("balance", ".", "--light", "A", "--format", "csv")
    rows = [
        (row["photo"], row["status"], row["output"]) for row in csv.DictReader(result.stdout.splitlines())
    ]
    assert rows == [("'=a.CR2", "failed", ""), ("b.dng", "written", str(Path("balanced/b.tif")))]
    assert result.returncode == 1
    assert "=a.CR2: failed: is damaged" in result.stderr


@pytest.mark.skipif(sys.platform != "linux", reason="other systems allow no such names")
def test_a_name_that_is_not_utf8_fails_alone(tmp_path, run_cli):
    write_raw(tmp_path / "a.dng").rename(tmp_path / os.fsdecode(b"caf\xe9.dng"))
    write_raw(tmp_path / "b.dng")
    assert "1 written, 1 failed" in run_cli("balance", tmp_path, "--light=A", "--to=xmp").stderr


@pytest.mark.skipif(sys.platform == "win32", reason="it has no signals for threads")
def test_an_interrupted_run_reports_what_it_wrote(tmp_path, run_cli, monkeypatch):
    photos = [write_raw(tmp_path / f"{number:02}.dng") for number in range(12)]
    write_sidecar = results.write_sidecar

    def interrupted(kind, target, *others):
        if target.stem == "02":
            signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)
        if target.stem >= "02":
            time.sleep(0.2)
        return write_sidecar(kind, target, *others)

    monkeypatch.setattr(results, "write_sidecar", interrupted)
    result = run_cli("balance", tmp_path, "--light=A", "--to=xmp", "--format=json")
    statuses = [json.loads(row)["status"] for row in result.stdout.splitlines()]
    assert statuses == ["written" if photo.with_suffix(".xmp").exists() else "skipped" for photo in photos]
    assert (result.returncode, statuses[2], statuses[-1]) == (130, "written", "skipped")


def test_a_live_reading(tmp_path, run_cli):
    photo = write_raw(tmp_path / "a.dng")
    result = run_cli(
        "balance",
        photo,
        "--port",
        "sim://as7343?clock=fast&light=A",
        "--mode=incident",
        "--to",
        "xmp",
        "--format",
        "json",
    )
    assert json.loads(result.stdout)["temperature_k"] == WARM
    assert "Simulated" in result.stderr


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--light", "A", "--recording", "shoot.csv"], "only one"),
        (["--light", "A", "--use", "both"], "only one"),
        (["--light", "A", "--save-camera", "mine.json"], "needs --recording"),
        (["--light", "A", "--exposure", "nan"], "not a number"),
        (["--light", "A", "--clock-offset", "3"], "needs --recording"),
        (["--recording", "shoot.csv", "--clock-offset", "1:30"], "1:00:37"),
        (["--light", "A", "--to", "xmp", "--output", "a.tif"], "folder"),
        (["--light", "A", "--output", "a.dng"], "folder"),
        (["--light", "A", "--output", "a.png"], "folder"),
        (["--port", "sim://as7343?clock=fast&lux=0"], "dark"),
    ],
)
def test_a_mistake_is_one_line_and_writes_nothing(tmp_path, run_cli, monkeypatch, options, message):
    monkeypatch.chdir(tmp_path)
    result = run_cli("balance", write_raw(Path("a.dng")), *options)
    assert result.returncode
    assert message in result.stderr.splitlines()[-1]
    assert [path.name for path in tmp_path.iterdir()] == ["a.dng"]
