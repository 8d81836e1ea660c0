import io
import json
import os
import subprocess
import tracemalloc
from dataclasses import replace
from itertools import islice

import numpy as np
import pandas as pd
import pytest

import whitepoint
from whitepoint.chips import CHANNELS
from whitepoint.estimation.camera import Camera
from whitepoint.estimation.estimator import Estimator
from whitepoint.formats.recording import RecordingHeader, RecordingWriter
from whitepoint.spectra.files import read_spectrum
from whitepoint.spectra.grid import VISIBLE_NM
from whitepoint.spectra.lamps import at_lux, light_spectrum
from whitepoint.spectra.responses import nominal_response

PROMISED = ["x", "y", "cct_k", "duv", "r", "g", "b", "uncertainty_deg", "status"]
NUMBERS = PROMISED[:-1]


@pytest.fixture(scope="module")
def readings():
    counts = [nominal_response("as7343") @ at_lux(light_spectrum(name), 500) for name in ("A", "D65", "FL2")]
    return pd.DataFrame(counts, columns=CHANNELS["as7343"])


@pytest.fixture
def estimate(run_cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(table, *arguments):
        table.to_csv("readings.csv", index=False)
        return run_cli("estimate", "readings.csv", "--mode", "scene", *arguments)

    return run


@pytest.fixture
def camera_file(tmp_path):
    curves = np.exp(-(((VISIBLE_NM[:, None] - [605, 535, 465]) / 50) ** 2)) * [0.5, 1, 0.75]
    pd.DataFrame(curves, pd.Index(VISIBLE_NM, name="wavelength_nm"), list("RGB")).to_csv(
        tmp_path / "mine.csv"
    )
    return tmp_path / "mine.csv"


def rows_of(done):
    assert done.returncode == 0, done.stderr
    return pd.read_csv(io.StringIO(done.stdout))


@pytest.mark.parametrize(("mode", "level"), [("scene", "reflected_lux"), ("incident", "lux")])
def test_csv_has_what_the_api_gives(estimate, readings, camera_file, mode, level):
    rows = rows_of(estimate(readings, "--format", "csv", "--mode", mode, "--camera", camera_file))
    lights, camera = Estimator.load("as7343", mode).estimate(readings), Camera.load(camera_file)
    assert list(rows.columns[:10]) == [*PROMISED, level]
    np.testing.assert_allclose(rows[["x", "y"]], lights.xy, atol=1e-5)
    np.testing.assert_allclose(rows[["r", "g", "b"]], lights.white_point(camera), atol=1e-5)
    np.testing.assert_allclose(rows[["red_gain", "blue_gain"]], lights.gains(camera)[:, ::2], atol=1e-5)
    np.testing.assert_allclose(rows.uncertainty_deg, lights.uncertainty_in(camera), atol=1e-3)
    np.testing.assert_allclose(rows[level], getattr(lights, level), atol=1e-3)
    assert rows.loc[2, ["mode", "camera", "calibration"]].tolist() == [mode, "mine", "uncalibrated"]


def test_json_and_table_agree_with_csv_and_name_the_default_camera(estimate, readings):
    rows = rows_of(estimate(readings, "--format", "csv"))
    objects = [json.loads(line) for line in estimate(readings, "--format", "json").stdout.splitlines()]
    assert objects == rows.to_dict("records") and "linear sRGB" in objects[0]["camera"]
    heading, table = estimate(readings).stdout.split("\n", 1)
    assert heading.startswith("AS7343, scene mode, uncalibrated, camera linear sRGB")
    assert pd.read_csv(io.StringIO(table), sep=r"\s+").cct_k.tolist() == rows.cct_k.tolist()


def test_rows_without_an_answer_have_no_numbers_and_lose_no_others(estimate, readings):
    raw = (readings.loc[[1] * 5].reset_index(drop=True) * 16 * 50).astype(object)
    raw.loc[1], raw.loc[2, "FY"], raw.loc[3, "F1"] = 0, 17999, "oops"
    done = estimate(raw.assign(gain=16, integration_ms=50), "--format", "csv")
    rows = rows_of(done)
    assert rows.status.tolist() == ["ok", "dark", "clipped", "invalid", "ok"]
    assert rows[NUMBERS].isna().sum(axis=1).tolist() == [0, 8, 8, 8, 0]
    assert "readings.csv, row 5: F1 is 'oops', not a number" in done.stderr


def test_many_bad_rows_are_counted_not_listed(estimate, readings):
    done = estimate(readings.loc[[0] * 50].assign(F1=[1.5] + ["?"] * 49), "--format", "csv")
    assert done.stderr.count("not a number") == 10 and "49 rows in all are invalid" in done.stderr


def test_raw_counts_without_exposure_give_colour_but_no_lux(estimate, readings):
    done = estimate((readings * 4000).round(), "--format", "csv", "--mode", "incident")
    assert rows_of(done).lux.isna().all() and rows_of(done).cct_k.notna().all() and "no lux" in done.stderr


def test_carried_columns_are_neither_lost_nor_run(estimate, readings):
    theirs = {
        "x": [1, 2, 3],
        "input_x": [4, 5, 6],
        "Status": list("abc"),
        "note": ["=1+1", 'a, "b"', "café\nbar"],
    }
    rows = rows_of(estimate(readings.assign(**theirs), "--format", "csv"))
    assert rows.iloc[:, :4].to_dict("list") == {
        "input_input_x": [1, 2, 3],
        "input_x": [4, 5, 6],
        "input_Status": list("abc"),
        "note": ["'=1+1", 'a, "b"', "café\nbar"],
    }
    assert rows.x.between(0.25, 0.5).all()


def test_output_replaces_nothing_unasked_and_never_the_readings(estimate, readings, tmp_path):
    assert estimate(readings, "--output", "out.csv").stdout == ""
    assert "out.csv exists" in estimate(readings[:1], "--output", "out.csv").stderr
    assert len(pd.read_csv(tmp_path / "out.csv")) == 3
    assert estimate(readings[:1], "--output", "out.csv", "--force").returncode == 0
    assert len(pd.read_csv(tmp_path / "out.csv")) == 1
    assert "is an input of this command" in estimate(readings, "--output", "readings.csv", "--force").stderr


def test_spectra_in_the_rows_match_the_saved_one_and_load_again(estimate, readings, tmp_path):
    assert (
        estimate(readings[:1], "--with-spectrum", "--output", "o.csv", "--save-spectrum", "a.sp").returncode
        == 0
    )
    in_row, saved = read_spectrum(tmp_path / "o.csv"), read_spectrum(tmp_path / "a.sp")
    np.testing.assert_allclose(in_row.values / in_row.values.max(), saved.values, atol=1e-5)


@pytest.mark.parametrize("matrix", [None, "0.8 -0.2 -0.1\n-0.5 1.25 0.3\n-0.1 0.2 0.7"])
def test_a_trimmed_camera_is_kept_and_gives_the_grey_card_back(estimate, readings, camera_file, matrix):
    if matrix:
        camera_file.write_text(matrix)
    estimate(readings[:1], "--camera", camera_file, "--grey-card", "1800,2000,700", "--save-camera", "t.json")
    trimmed = rows_of(estimate(readings, "--camera", "t.json", "--format", "csv"))
    plain = rows_of(estimate(readings, "--camera", camera_file, "--format", "csv"))
    assert trimmed.loc[0, ["r", "g", "b", "camera"]].tolist() == [0.9, 1, 0.35, "mine (trimmed)"]
    np.testing.assert_allclose(trimmed.r / plain.r, 0.9 / plain.r[0], rtol=1e-4)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--sensor", "as7341"], "channels of the AS7343"),
        (["--columns", "*_b"], "no channel columns that match"),
        (["--camera", "absent.json"], "absent.json: No such file"),
        (["--camera", "readings.csv"], "readings.csv"),
        (["--calibration", "readings.csv"], "damaged or is not JSON"),
        (["--model", "readings.csv"], "model"),
        (["--save-spectrum", "a.sp"], "several readings"),
        (["--grey-card", "1,2"], "three numbers"),
        (["--grey-card", "1,2,3"], "go together"),
    ],
)
def test_a_mistake_is_one_line(estimate, readings, arguments, message):
    done = estimate(readings, *arguments)
    assert (done.returncode > 0, done.stdout, done.stderr.count("\n")) == (True, "", 1)
    assert message in done.stderr


def test_a_pipe_in_a_plain_locale_needs_no_heavy_library(whitepoint_command, readings):
    done = subprocess.run(
        [*whitepoint_command, "estimate", "-", "--mode", "scene", "--format", "csv"],
        input=readings.assign(note="灯").to_csv(index=False),
        capture_output=True,
        encoding="utf-8",
        env={**os.environ, "PYTHONIOENCODING": "ascii", "PYTHONPROFILEIMPORTTIME": "1"},
    )
    assert rows_of(done).note.tolist() == ["灯"] * 3
    imported = {line.split()[-1] for line in done.stderr.splitlines()}
    assert "numpy" in imported and not imported & {"scipy", "colour", "pandas", "sklearn", "serial"}


def test_a_table_must_say_where_the_sensor_faced(run_cli, readings, tmp_path):
    readings.to_csv(tmp_path / "log.csv")
    done = run_cli("estimate", tmp_path / "log.csv")
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (1, "", 1)
    assert "--mode incident" in done.stderr and "--mode scene" in done.stderr


def test_when_no_row_can_be_read_the_exit_status_says_so(estimate, readings, tmp_path):
    done = estimate(readings.assign(F1="?"), "--output", "out.csv")
    assert (
        done.returncode == 1 and "no row can be read" in done.stderr and not (tmp_path / "out.csv").exists()
    )


@pytest.mark.parametrize("shape", ["table", "lines", "json"])
def test_a_pipe_is_answered_as_each_reading_comes(whitepoint_command, readings, shape):
    as_text = {
        "table": lambda row: ",".join(map(str, row)) + "\n",
        "lines": lambda row: "".join(f"{name}: {value}\n" for name, value in row.items()),
        "json": lambda row: row.to_json() + "\n",
    }[shape]
    words = [*whitepoint_command, "estimate", "-", "--mode", "incident", "--format", "json"]
    with subprocess.Popen(
        words, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, bufsize=1
    ) as child:
        child.stdin.write(",".join(readings) + "\n" if shape == "table" else "Starting\n")
        for (_, row), cct_k in zip(readings.iterrows(), [2856, 6504, 4230], strict=True):
            child.stdin.write(as_text(row))
            assert json.loads(child.stdout.readline())["cct_k"] == pytest.approx(cct_k, rel=0.1)
    assert child.returncode == 0


@pytest.mark.parametrize("shown_smoothed", [False, True])
def test_smoothing_a_recording_gives_what_the_stream_showed(run_cli, tmp_path, shown_smoothed):
    with whitepoint.connect("sim://as7343?clock=fast&lux=3", frames=1) as sensor:
        header = replace(RecordingHeader.of(sensor), smoothed=shown_smoothed)
        shown = list(islice(sensor.stream(), 8))
    with RecordingWriter(tmp_path / "take.csv", header) as writer:
        for light in shown:
            writer.write(light.reading)

    def xy(*options):
        return rows_of(run_cli("estimate", tmp_path / "take.csv", "--format", "csv", *options))[["x", "y"]]

    smoothed, single = (xy(), xy("--no-smooth")) if shown_smoothed else (xy("--smooth"), xy())
    np.testing.assert_allclose(smoothed, [light.xy for light in shown], atol=2e-5)
    assert not np.allclose(single, smoothed, atol=2e-5)


def test_memory_does_not_grow_with_the_file(run_cli, readings, tmp_path, monkeypatch):
    monkeypatch.setattr("whitepoint.textio.text._CHUNK_BYTES", 40_000)
    peaks = []
    for repeats in (500, 5000):
        readings.loc[[0, 1, 2] * repeats].to_csv(tmp_path / "long.csv", index=False)
        tracemalloc.start()
        run_cli(
            "estimate", tmp_path / "long.csv", "--mode", "scene", "--output", tmp_path / "out.csv", "--force"
        )
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert len(pd.read_csv(tmp_path / "out.csv")) == 15_000
    assert peaks[1] < 1.2 * peaks[0]
