"""`whitepoint estimate` on what physical sensors measured."""

import io

import numpy as np
import pandas as pd
import pytest


@pytest.fixture
def estimate(run_cli):
    def run(path, *arguments):
        done = run_cli("estimate", path, "--format", "csv", *arguments)
        assert done.returncode == 0, done.stderr
        return pd.read_csv(io.StringIO(done.stdout))

    return run


@pytest.fixture
def sphere(shared_data, estimate):
    """An AS7341's captures beside a spectrometer, by name."""
    rows = estimate(shared_data / "sensors/as7341_sphere_summary.csv", "--mode", "incident")
    return rows.set_index("capture")


def uv(x, y):
    return np.array([4 * x, 9 * y]) / (3 - 2 * x + 12 * y)


def test_the_as7341s_white_led_agrees_with_the_spectrometer(sphere):
    led = sphere.loc["W_100_difo2"]
    assert led.status == "ok"
    assert np.linalg.norm(uv(led.x, led.y) - uv(led.ref_x, led.ref_y)) <= 0.008


def test_clipped_and_faulty_captures_are_refused(sphere):
    refused = sphere.loc[["Incand_esfera", "Incand_esfera_difo1"]]
    assert refused.status.tolist() == ["clipped", "impossible"]
    assert refused[["x", "cct_k", "r"]].isna().all(axis=None)


def test_a_blue_led_has_a_chromaticity_but_no_temperature(sphere):
    led = sphere.loc["B_100_difo2"]
    assert led.y < 0.15 and np.isnan(led.cct_k)


@pytest.mark.parametrize("mode", ["scene", "incident"])
@pytest.mark.parametrize("unit", "ab")
def test_the_as7343s_see_daylight_by_day_and_nothing_at_night(shared_data, estimate, unit, mode):
    rows = estimate(
        shared_data / "sensors/as7343_two_units_field_log.csv", "--columns", f"*_{unit}", "--mode", mode
    )
    rows.index = pd.to_datetime(rows.t)
    # A lamp was on just before midnight.
    day, night = rows.between_time("06:00", "20:00"), rows.between_time("00:05", "04:00")
    assert len(day) > 150 and len(night) > 40
    is_daylight = (day.status == "ok") & day.cct_k.between(4000, 25000) & (day.duv.abs() < 0.015)
    assert is_daylight.mean() >= 0.9
    assert (night.status == "dark").all() and night[["x", "cct_k", "r"]].isna().all(axis=None)
