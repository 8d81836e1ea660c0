import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from whitepoint import Calibration, CalibrationError, Estimator, InputError, Light, calibration_store
from whitepoint.calibrating import calibrate, calibrate_level, usable_counts
from whitepoint.chips import CHANNELS
from whitepoint.estimation.calibration_file import calibration_text, parse_calibration
from whitepoint.estimation.camera import TYPICAL_CAMERA
from whitepoint.spectra.grid import angle_deg
from whitepoint.spectra.lamps import light_spectrum
from whitepoint.spectra.references import Reference
from whitepoint.spectra.responses import nominal_response
from whitepoint.spectra.tolerances import Design, random_unit

SAMPLE = Path(__file__).parent / "samples/calibration-v1.json"


def measured(name):
    return Reference.measured(name, light_spectrum(name))


def test_several_lights_find_a_units_gains_shift_and_stray_light(chip, counts_of):
    design = Design.of_chip(chip)
    gains = np.exp(np.random.default_rng(0).normal(0, 0.1, len(design.channels)))
    response = gains[:, None] * (
        design.passbands(np.full(len(gains), 7.0)) + design.leakage + 0.018 * design.stray_response
    )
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
        Light.from_spectrum(light_spectrum("FL2")).white_point(TYPICAL_CAMERA),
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
        errors_deg.append([angle_deg(light.white_point(TYPICAL_CAMERA), truth) for light in lights])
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
    assert 5 < found.shifts_nm.mean() < 10 and 0.005 < found.stray + found.leakage.visible < 0.04


def test_from_a_file_it_writes_the_output_and_nothing_else(run_cli, chip, counts_of, tmp_path, user_home):
    readings, output = tmp_path / "shown.csv", tmp_path / "unit.json"
    pd.DataFrame([counts_of("A")], columns=CHANNELS[chip]).to_csv(readings, index=False)
    command = ["calibrate", readings, "--reference", "halogen:2856", "--output", output, "--diffuser", "PTFE"]
    done = run_cli(*command)
    assert done.returncode == 0 and "stray light" in done.stdout
    assert Calibration.load(output).diffuser == "PTFE"
    assert sorted(tmp_path.iterdir()) == [readings, output] and not list(user_home.iterdir())
    assert "--force" in run_cli(*command).stderr
    assert "unit.json" in run_cli("estimate", readings, "--mode", "incident", "--calibration", output).stdout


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
        ({"version": 3}, "newer"),
        ({"stray": "NaN"}, "damaged"),
        ({"channels": [{}]}, "missing"),
        ({"format": "x"}, "not a calibration"),
    ],
)
def test_a_damaged_or_newer_calibration_gets_a_clear_message(tmp_path, change, message):
    (path := tmp_path / "unit.json").write_text(json.dumps(json.loads(SAMPLE.read_text()) | change))
    with pytest.raises(InputError, match=message):
        Calibration.load(path)


def leaky_as7341(factor):
    design = Design.of_chip("as7341")
    return design.response + (factor - 1) * design.leakage + 0.01 * design.visible_leak_response


def error_and_bound_deg(calibration, response):
    lamps = np.array([light_spectrum(name) for name in ("D55", "D75", "LED-B2", "LED-B4", "FL11")])
    lights = Estimator.load("as7341", "incident", calibration).estimate(lamps @ response.T)
    truth = [Light.from_spectrum(lamp).white_point(TYPICAL_CAMERA) for lamp in lamps]
    return angle_deg(lights.white_point(TYPICAL_CAMERA), truth).mean(), lights.uncertainty_deg.mean()


@pytest.mark.parametrize("factor", [0.7, 1.3])
@pytest.mark.parametrize(("kelvin", "name"), [(2900, "halogen:2900"), (2500, "halogen"), (3300, "halogen")])
def test_halogen_does_not_take_leakage_for_gain(factor, kelvin, name):
    response = leaky_as7341(factor)
    found = calibrate("as7341", [(response @ light_spectrum(f"halogen:{kelvin}"), name)])
    error_deg, bound_deg = error_and_bound_deg(found, response)
    assert error_deg < bound_deg and np.ptp(np.log(found.gains[:8])) < 0.12


def test_a_version_1_halogen_calibration_is_fitted_again_with_leakage():
    response, lamp = leaky_as7341(0.7), light_spectrum("halogen:2900")
    as_gains = (response @ lamp) / (nominal_response("as7341") @ lamp)
    old = replace(
        Calibration.load(SAMPLE),
        gains=as_gains,
        shifts_nm=np.zeros(10),
        stray=0.0,
        references=("halogen:2900",),
    )
    new = calibrate("as7341", [(response @ lamp, "halogen:2900")])
    assert error_and_bound_deg(old, response) == pytest.approx(error_and_bound_deg(new, response), abs=0.1)


def test_each_version_of_calibration_serves_each_version_of_model():
    counts = nominal_response("as7341") @ light_spectrum("D65")
    new = calibrate("as7341", [(counts, "D65")], lux=1e7)
    for calibration in (Calibration.load(SAMPLE), new):
        again = parse_calibration(calibration_text(calibration), "again")
        np.testing.assert_allclose(again.deviations.as_vector(), calibration.deviations.as_vector())
        assert again.level_calibrated == (calibration is new)
        for model in ("as7341", SAMPLE.with_name("model-v1.onnx")):
            assert Estimator.load(model, calibration=again).estimate(counts).status == "ok"


@pytest.mark.parametrize("meter", [{"lux": 800}, {"ppfd_umol_m2_s": 800 / 70}])
def test_a_meter_alone_sets_the_level_and_leaves_the_colour(chip, counts_of, meter):
    counts = 0.2 * counts_of("LED-B3", lux=800)
    for earlier in (None, calibrate(chip, [(counts_of("D65"), "D65")])):
        estimator = Estimator.load(chip, "incident", earlier)
        before = estimator.estimate(counts)
        after = Estimator(estimator.model, calibrate_level(estimator, counts, **meter)).estimate(counts)
        assert after.lux == pytest.approx(800, rel=0.06) and after.level_calibrated > before.level_calibrated
        assert (*after.xy, after.uncertainty_deg) == pytest.approx(
            (*before.xy, before.uncertainty_deg), abs=1e-4
        )


def test_f1_to_f8_alone_can_be_calibrated():
    response = random_unit("as7341", np.random.default_rng(1)).response.copy()
    response[8:] = np.nan
    found = calibrate("as7341", [(response @ light_spectrum("D65"), measured("D65"))])
    assert error_and_bound_deg(found, response)[0] < 0.8 * error_and_bound_deg(None, response)[0]
