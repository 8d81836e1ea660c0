"""Guards on the shipped models: a little above their present figures, on seeded synthetic cases."""

from functools import cache

import numpy as np
import pandas as pd
import pytest

from benchmarks.scoring import Cases, model_answers
from whitepoint import Estimator
from whitepoint.calibrating import calibrate
from whitepoint.chips import CHANNELS
from whitepoint.estimation.smoothing import Smoother
from whitepoint.spectra.grid import VISIBLE, angle_deg
from whitepoint.spectra.science import colour
from whitepoint.spectra.tolerances import Design, random_units
from whitepoint.training import lights, scenes


@cache
def cases():
    rng = np.random.default_rng(99)
    generated = lights.generate_lights(1500, rng)
    reflectances = scenes.ordinary_scenes(len(generated.spectra), rng, scenes.generate_materials(2000, rng))
    return Cases(generated.spectra, reflectances, generated.families, np.zeros(len(reflectances), bool))


def units(chip, count):
    return random_units(Design.of_chip(chip), count, np.random.default_rng(99)).response


@pytest.mark.parametrize(
    ("mode", "calibrated", "most_deg"),
    [("scene", False, 3.3), ("scene", True, 2.8), ("incident", False, 2.15), ("incident", True, 0.9)],
)
def test_mean_error_and_its_bound(chip, mode, calibrated, most_deg):
    estimator = Estimator.load(chip, mode)
    answers = model_answers(estimator.model, cases(), units(chip, 40), calibrated, estimator.default_camera)
    errors_deg = answers.errors_deg(cases(), estimator.default_camera)
    assert errors_deg.mean() < most_deg
    assert 0.85 < (errors_deg <= answers.bounds_deg).mean() < 0.98
    assert errors_deg[answers.bounds_deg < np.median(answers.bounds_deg)].mean() < 0.85 * errors_deg.mean()
    assert answers.ok.mean() > 0.98


def test_the_physical_as7341_is_near_its_spectrometer(shared_data):
    names = [f"{light}_difo2" for light in ("W_100", "GW_100", "RGBW_100", "RGB_100", "Incand_esfera")]
    captures = pd.read_csv(shared_data / "sensors/as7341_sphere_summary.csv", index_col=0).loc[names]
    means = captures.filter(like="_mean")
    counts = means.to_numpy() / [int(name.split("_")[1][:-1]) for name in means] / 182.19
    white = f"{shared_data / 'sensors/as7341_sphere_reference_spectra.csv'}:{names[0]}"

    def misses(calibration):
        xy = Estimator.load("as7341", "incident", calibration).estimate(counts).xy
        return np.linalg.norm(
            colour.xy_to_Luv_uv(xy) - colour.xy_to_Luv_uv(captures[["ref_x", "ref_y"]]), axis=1
        )

    assert misses(None).mean() <= 0.013
    assert misses(calibrate("as7341", [(counts[0], white)]))[1:].mean() <= 0.012


def test_two_physical_as7343_units_agree_in_daylight(shared_data):
    log = pd.read_csv(shared_data / "sensors/as7343_two_units_field_log.csv")
    day = log[log.FY_a.between(10, log.FY_a.quantile(0.9))]
    estimator = Estimator.load("as7343", "incident")
    a, b = (estimator.estimate(day[[f"{name}_{unit}" for name in CHANNELS["as7343"]]]) for unit in "ab")
    assert (a.status == "ok").mean() >= 0.9 and (b.status == "ok").mean() >= 0.9
    assert np.nanmedian(angle_deg(a.white_point(), b.white_point())) <= 1.5


def test_fusing_a_pan_beats_single_readings(chip):
    estimator, rng, errors_deg = Estimator.load(chip), np.random.default_rng(1), []
    surfaces = scenes.generate_materials(2000, rng)
    for unit in units(chip, 150):
        lamp, smoother = rng.choice(cases().lights), Smoother(estimator)
        single = list(
            estimator.estimate(lamp * scenes.generate_scenes(16, rng, surfaces)[rng.permutation(16)] @ unit.T)
        )
        whites = [
            [light.white_point() for light in run[6:]] for run in (single, list(map(smoother.update, single)))
        ]
        errors_deg.append(angle_deg(whites, estimator.default_camera.sensitivities @ lamp[VISIBLE]).mean(1))
    single_deg, fused_deg = np.mean(errors_deg, 0)
    assert fused_deg < 0.8 * single_deg
