import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from whitepoint import Calibration, CalibrationError, Estimator, InputError, Light, calibration_store
from whitepoint.calibrating import calibrate, usable_counts
from whitepoint.chips import CHANNELS
from whitepoint.spectra.grid import angle_deg
from whitepoint.spectra.lamps import light_spectrum
from whitepoint.spectra.references import Reference
from whitepoint.spectra.tolerances import Design, random_unit

SAMPLE = Path(__file__).parent / "samples/calibration-v1.json"


def measured(name):
    return Reference.measured(name, light_spectrum(name))


def test_several_lights_find_a_units_gains_shift_and_stray_light(chip, counts_of):
    design = Design.of_chip(chip)
    gains = np.exp(np.random.default_rng(0).normal(0, 0.1, len(design.channels)))
    response = gains[:, None] * (design.shifted(np.full(len(gains), 7.0)) + 0.018 * design.stray_response)
    found = calibrate(
        chip,
        [(counts_of(name, response=response), measured(name)) for name in ("D65", "A", "FL11", "LED-B3")],
    )
    assert np.std(np.log(found.gains / gains)) < 0.025
    assert found.shifts_nm[1:-2].mean() == pytest.approx(7, abs=1)
    assert found.stray == pytest.approx(0.018, abs=0.003)


def test_a_name_is_trusted_less_than_a_spectrum_and_an_led_says_little_of_infrared(chip, counts_of):
    by_spectrum, by_name = (
        calibrate(chip, [(counts_of("daylight"), light)]) for light in (measured("daylight"), "daylight")
    )
    by_led = calibrate(chip, [(counts_of("LED-B3"), "LED-B3")])
    assert by_name.certainty[0] < by_spectrum.certainty[0] - 0.1
    assert by_led.certainty[3] < by_spectrum.certainty[3] - 0.15


def test_a_name_that_is_a_little_off_still_helps(chip, counts_of):
    rng, truth, errors_deg = (
        np.random.default_rng(3),
        Light.from_spectrum(light_spectrum("FL2")).white_point(),
        [],
    )
    plain = Estimator.load(chip, "incident")
    for _ in range(20):
        response = random_unit(chip, rng).response
        found = calibrate(chip, [(counts_of("halogen:2830", response=response), "halogen:2900")])
        lights = (
            each.estimate(counts_of("FL2", response=response))
            for each in (plain, Estimator(plain.model, found))
        )
        errors_deg.append([angle_deg(light.white_point(), truth) for light in lights])
    before_deg, after_deg = np.mean(errors_deg, 0)
    assert after_deg < before_deg


@pytest.mark.parametrize(
    ("shown", "claimed"), [("A", "daylight"), ("LED-B1", "halogen"), ("LED-B5", "D65"), ("LED-B1", "LED-B4")]
)
def test_a_wrong_reference_is_refused(chip, counts_of, shown, claimed):
    with pytest.raises(CalibrationError, match="do not look like"):
        calibrate(chip, [(counts_of(shown), claimed)])


def test_a_lux_meters_reading_makes_up_for_the_diffuser(chip, counts_of):
    found = calibrate(chip, [(0.4 * counts_of("D65", lux=800), "D65")], lux=800)
    light = Estimator.load(chip, "incident", found).estimate(0.4 * counts_of("FL2", lux=300))
    assert light.lux == pytest.approx(300, rel=0.07)


def test_unfit_readings_are_refused(chip, counts_of):
    good = counts_of("D65")
    for counts, message in (([good, counts_of("A")], "differ in colour"), (0 * good, "dark")):
        with pytest.raises(CalibrationError, match=message):
            calibrate(chip, [(counts, "D65")])
    for exposure, trouble, message in ((1e6, "clipped", "clipped"), (1.0, "ok", "too dim")):
        with pytest.raises(CalibrationError, match=message):
            usable_counts(good[None], np.array([exposure]), np.array([trouble]))


def test_the_physical_as7341_fits_all_its_lights_at_once(shared_data):
    captures = pd.read_csv(shared_data / "sensors/as7341_sphere_summary.csv", index_col=0).filter(
        like="_mean"
    )
    counts = captures / [int(name.split("_")[1][:-1]) for name in captures] / 182.19
    spectra = shared_data / "sensors/as7341_sphere_reference_spectra.csv"
    found = calibrate(
        "as7341",
        [(counts.loc[name], f"{spectra}:{name}") for name in (f"{lamp}_100_difo2" for lamp in "WRGB")],
    )
    assert 5 < found.shifts_nm.mean() < 10 and 0.005 < found.stray < 0.03


def test_from_a_file_it_writes_the_output_and_nothing_else(run_cli, chip, counts_of, tmp_path, user_home):
    readings, output = tmp_path / "shown.csv", tmp_path / "unit.json"
    pd.DataFrame([counts_of("A")], columns=CHANNELS[chip]).to_csv(readings, index=False)
    command = ["calibrate", readings, "--reference", "halogen:2856", "--output", output, "--diffuser", "PTFE"]
    done = run_cli(*command)
    assert done.returncode == 0 and "stray light" in done.stdout
    assert Calibration.load(output).diffuser == "PTFE"
    assert sorted(tmp_path.iterdir()) == [readings, output] and not list(user_home.iterdir())
    assert "--force" in run_cli(*command).stderr
    assert "unit.json" in run_cli("estimate", readings, "--calibration", output).stdout


def test_from_a_board_it_applies_until_forgotten(run_cli):
    port = "sim://as7343?unit=5&clock=fast&light="

    def read():
        done = run_cli("read", "--port", port + "D65", "--mode", "incident", "--format", "json")
        return json.loads(done.stdout)

    before = read()
    assert "simulated board" in run_cli("calibrate", "--port", port + "D65", "--reference", "D65").stdout
    after = read()
    assert after["calibration"].endswith(".json") and after["uncertainty_deg"] < before["uncertainty_deg"]
    assert run_cli("calibrate", "--port", port + "A", "--reference", "D65").returncode == 1
    assert read()["calibration"] == after["calibration"]
    run_cli("calibrate", "--port", port + "D65", "--forget")
    assert read()["calibration"] == before["calibration"]


def test_another_chip_drops_the_calibration_but_not_its_file():
    folder = calibration_store.save("../board", Calibration.load(SAMPLE)).parent
    assert calibration_store.load("../board", "as7341").chip == "as7341"
    assert calibration_store.load("../board", "as7343") is None
    assert calibration_store.load("../board", "as7341") is None
    assert [Calibration.load(path).chip for path in folder.iterdir()] == ["as7341"]


def test_a_version_1_calibration_opens_for_its_own_chip_only():
    assert Estimator.load("as7341", calibration=SAMPLE).calibration.references == ("D65",)
    with pytest.raises(CalibrationError, match="AS7341, not this AS7343"):
        Estimator.load("as7343", calibration=SAMPLE)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"version": 2}, "newer"),
        ({"stray": "NaN"}, "damaged"),
        ({"channels": [{}]}, "missing"),
        ({"format": "x"}, "not a calibration"),
    ],
)
def test_a_damaged_or_newer_calibration_gets_a_clear_message(tmp_path, change, message):
    (path := tmp_path / "unit.json").write_text(json.dumps(json.loads(SAMPLE.read_text()) | change))
    with pytest.raises(InputError, match=message):
        Calibration.load(path)
