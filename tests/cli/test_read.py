import io
import json

import pandas as pd
import pytest

from whitepoint.spectra.files import read_spectrum

CIE_CCT_K = {"A": 2856, "D65": 6504, "FL2": 4224, "LED-B3": 4103}


@pytest.mark.parametrize("chip", ["as7341", "as7343"])
@pytest.mark.parametrize("light", CIE_CCT_K)
def test_the_temperature_of_a_standard_light(run_cli, chip, light):
    done = run_cli(
        "read", "--port", f"sim://{chip}?clock=fast&light={light}", "--mode", "incident", "--format", "csv"
    )
    (row,) = pd.read_csv(io.StringIO(done.stdout)).itertuples()
    assert (row.status, row.simulated, row.g) == ("ok", True, 1)
    assert row.cct_k == pytest.approx(CIE_CCT_K[light], rel=0.05)


def test_a_person_is_told_the_set_up_and_the_same_numbers(run_cli):
    arguments = "read", "--port", "sim://as7343?clock=fast&light=A&noise=0"
    printed, row = run_cli(*arguments).stdout, json.loads(run_cli(*arguments, "--format", "json").stdout)
    assert printed.startswith("Simulated AS7343, scene mode, uncalibrated, camera linear sRGB")
    assert f"{row['cct_k']} K" in printed and f"red {row['red_gain']:.4f}"[:-2] in printed
    assert "Reflected light" in printed and "lux" not in row


def test_darkness_gets_advice_and_no_numbers(run_cli):
    lines = run_cli("read", "--port", "sim://as7343?clock=fast&lux=0").stdout.splitlines()
    assert len(lines) == 2 and "dark: too little light" in lines[1]


def test_several_readings(run_cli):
    done = run_cli("read", "--port", "sim://as7341?clock=fast", "--count", 3, "--format", "csv")
    times = pd.to_datetime(pd.read_csv(io.StringIO(done.stdout)).time)
    assert len(times) == 3 and times.is_monotonic_increasing


def test_a_saved_spectrum_is_marked_simulated_and_not_overwritten(run_cli, tmp_path):
    arguments = "read", "--port", "sim://as7343?clock=fast&light=A", "--save-spectrum", tmp_path / "lamp.csv"
    assert run_cli(*arguments).returncode == 0
    spectrum = read_spectrum(tmp_path / "lamp.csv")
    assert (
        spectrum.name == "simulated_estimated_relative_power"
        and spectrum.values[60] > 3 * spectrum.values[10]
    )
    assert "exists" in run_cli(*arguments).stderr


def test_a_grey_card_trims_the_camera(run_cli, tmp_path):
    arguments = "read", "--port", "sim://as7343?clock=fast&noise=0", "--format", "json"
    run_cli(*arguments, "--grey-card", "1000,2000,1500", "--save-camera", tmp_path / "mine.json")
    row = json.loads(run_cli(*arguments, "--camera", tmp_path / "mine.json").stdout)
    assert (row["r"], row["b"]) == pytest.approx((0.5, 0.75), abs=1e-3)
