import io
import json
import re

import numpy as np
import pandas as pd
import pytest

import whitepoint
from whitepoint.spectra.files import read_spectrum

CIE_CCT_K = {"A": 2856, "D65": 6504, "FL2": 4224, "LED-B3": 4103}


@pytest.fixture
def read(run_cli):
    """`read` on a noiseless virtual board that faces a light."""

    def run(light, *options):
        port = f"sim://as7343?clock=fast&noise=0&light={light}"
        return run_cli("read", "--port", port, "--mode", "incident", *options)

    return run


def lines_of(done):
    """The printed lines by their labels."""
    return {line[:17].strip(): line[17:] for line in done.stdout.split("\n\n")[0].splitlines()[1:]}


def row_of(done):
    return json.loads(done.stdout)


@pytest.fixture
def green_lamp(tmp_path):
    nm = np.arange(380, 781, 5)
    np.savetxt(path := tmp_path / "green.csv", np.c_[nm, np.exp(-(((nm - 525) / 22) ** 2))], delimiter=",")
    return path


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


def test_a_grey_card_trims_a_typical_camera_also_where_srgb_is_named(read, tmp_path):
    for name, camera in (("none", []), ("srgb", ["--camera", "sRGB"])):
        read("A", *camera, "--grey-card", "1000,2000,1500", "--save-camera", tmp_path / f"{name}.json")
        assert whitepoint.Camera.load(tmp_path / f"{name}.json").name.startswith("Nikon 5100")


def test_no_camera_means_linear_srgb(read):
    plain, named = (row_of(read("D65", "--format", "json", *more)) for more in ([], ["--camera", "srgb"]))
    assert plain | {"time": 0} == named | {"time": 0} and plain["camera"] == "linear sRGB"
    assert (plain["red_gain"], plain["blue_gain"]) == pytest.approx((1, 1), abs=0.1)


def test_the_interval_the_tint_and_the_simulated_light_stand_beside_the_estimate(read):
    lines, row = lines_of(read("FL2")), row_of(read("FL2", "--format", "json"))
    assert lines["CCT"] == "{cct_k} K ({cct_low_k} to {cct_high_k})".format(**row)
    assert row["cct_low_k"] < CIE_CCT_K["FL2"] < row["cct_high_k"]
    assert row["duv_low"] < row["duv"] < row["duv_high"]
    assert float(lines["Tint"]) == pytest.approx(3000 * row["duv"], abs=0.6)
    assert lines["Simulated light"] == "FL2 (4224 K, Duv +0.0018, 1000 lux)"
    assert lines["Illuminance"].endswith("lux (relative)") and row["level_scale"] == "relative"


def test_the_colour_matrix_is_the_lights_own(read):
    row = row_of(read("FL11", "--colour-matrix", "--with-spectrum", "--format", "json"))
    light = whitepoint.Light.from_spectrum([row[f"estimated_{nm}nm"] for nm in range(380, 781, 5)])
    matrix = light.colour_matrix(whitepoint.Camera.load("srgb"))
    assert [row["matrix_rg"], row["matrix_gr"]] == pytest.approx([matrix[0, 1], matrix[1, 0]], abs=1e-4)
    printed = read("FL11", "--colour-matrix").stdout.split("Colour matrix")[1].split()[:9]
    assert np.array(printed, float) == pytest.approx(matrix.ravel(), abs=1e-4)


def test_quality_has_bounds_and_says_what_is_left_out(read):
    done, row = read("FL2", "--quality"), row_of(read("FL2", "--quality", "--format", "json"))
    assert row["cri_ra"] == pytest.approx(64, abs=8) and 0 < row["cri_ra_bound"] < 20
    assert row["ppfd_umol_m2_s"] / row["lux"] == pytest.approx(0.013, rel=0.06)
    assert re.fullmatch(r"\d\d\.\d \(± \d+\.\d\)", lines_of(done)["SSI tungsten"]) and "R9" in done.stdout


def test_scene_mode_and_coloured_light_get_no_index_and_say_why(run_cli, read, green_lamp):
    scene = "read", "--port", "sim://as7343?clock=fast", "--quality"
    assert "incident mode" in lines_of(run_cli(*scene))["CRI, TM-30, SSI"]
    done = run_cli(*scene, "--format", "json")
    assert row_of(done)["cri_ra"] is None and "incident mode" in done.stderr
    lines = lines_of(read(green_lamp, "--quality"))
    assert "strongly coloured" in lines["CRI, TM-30, SSI"] and "PPFD" in lines and "CRI Ra" not in lines


def test_tungsten_takes_a_full_blue_to_daylight(read):
    arguments = "halogen:3200", "--target", "5600K", "--gels", "Rosco"
    lines, row = lines_of(read(*arguments)), row_of(read(*arguments, "--format", "json"))
    shift, low, high = map(int, re.findall(r"-\d+", lines["Mired shift"]))
    assert low < 1e6 / 5600 - 1e6 / 3200 < high and shift == pytest.approx(row["mired_shift"], abs=0.6)
    assert row["gels"].startswith("Rosco 3202 Full CTB") and lines["Gels"].startswith(row["gels"])


def test_a_lamp_needs_no_gel_to_match_its_stored_self(read, tmp_path):
    read("FL2", "--save-spectrum", stored := tmp_path / "key.spdx")
    row = row_of(read("FL2", "--target", stored, "--format", "json"))
    assert (row["mired_shift"], row["duv_shift"], row["gels"]) == (0, 0, "none needed")


def test_gels_need_two_colour_temperatures(read, green_lamp):
    refused = read("A", "--target", green_lamp)
    assert refused.returncode == 1 and "target is too strongly coloured" in refused.stderr
    assert "too strongly coloured" in lines_of(read(green_lamp, "--target", "D65"))["Gels"]
    assert row_of(read("A&lux=0", "--target", "D65", "--format", "json"))["mired_shift"] is None


def test_flicker_is_printed_with_its_depth_or_the_range_searched(read):
    hz, percent = map(float, re.findall(r"[\d.]+", lines_of(read("A&flicker=300", "--flicker"))["Flicker"]))
    assert hz == pytest.approx(300, rel=0.02) and percent == pytest.approx(30, abs=3)
    row = row_of(read("A", "--flicker", "--format", "json"))
    searched = "none from {flicker_lowest_hz} to {flicker_highest_hz} Hz".format(**row)
    assert row["flicker_hz"] == 0 and lines_of(read("A", "--flicker"))["Flicker"] == searched
    assert lines_of(read("A&lux=0", "--flicker"))["Flicker"] == "too dim to tell"


def test_a_report_holds_every_printed_figure_and_needs_no_other_file(read, tmp_path):
    lines = lines_of(read("LED-B3", "--quality", "--target", "5600K", "--report", tmp_path / "a&lt.html"))
    page = (tmp_path / "a&lt.html").read_text("utf-8")
    del lines["Status"]
    assert all(label in page and text.split(" (")[0] in page for label, text in lines.items())
    assert "<h1>a&amp;lt</h1>" in page and "Simulated sensor" in page and "Estimated" in page
    assert not re.search(r"<script|https?:|\bnan\b", re.sub(r'"data:[^"]*"', "", page))


def test_a_report_of_odd_lights(read, green_lamp, tmp_path):
    for light in (green_lamp, "blackbody:1900", "blackbody:25000"):
        assert read(light, "--report", tmp_path / "lamp.html", "--force").returncode == 0
        assert "nan," not in (tmp_path / "lamp.html").read_text("utf-8")
    assert "dark" in read("A&lux=0", "--report", tmp_path / "dark.html").stderr
    assert ".html" in read("A", "--report", tmp_path / "lamp.pdf").stderr
    assert sorted(path.name for path in tmp_path.iterdir()) == ["green.csv", "lamp.html"]


def test_a_meter_ends_relative_levels_and_its_folder_stays_out_of_the_report(
    run_cli, read, user_home, tmp_path
):
    run_cli("calibrate", "--port", "sim://as7343?clock=fast&noise=0&light=A", "--lux", 4000)
    done = read("A", "--quality", "--report", tmp_path / "lamp.html")
    page = (tmp_path / "lamp.html").read_text("utf-8")
    assert float(lines_of(done)["Illuminance"].removesuffix(" lux")) == pytest.approx(4000, rel=0.01)
    assert "relative" not in done.stdout + page and str(user_home) not in page
