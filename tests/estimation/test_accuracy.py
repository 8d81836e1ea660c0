"""Guards on the shipped models: a little above their present figures, on seeded synthetic cases."""

from functools import cache

import numpy as np
import pandas as pd
import pytest

from whitepoint import Estimator
from whitepoint.calibrating import calibrate
from whitepoint.chips import CHANNELS, MODES
from whitepoint.estimation.camera import TYPICAL_CAMERA
from whitepoint.spectra.grid import VISIBLE_NM, angle_deg
from whitepoint.spectra.science import colour
from whitepoint.studies.scoring.libraries import Library, read_responses
from whitepoint.studies.scoring.simulated import score_model
from whitepoint.training import lights, scenes

KINDS = {"daylight": "daylight", "led": "LED", "discharge": "fluorescent", "thermal": "incandescent"}
MOST_DEG = {
    ("ordinary", "nothing"): 3.6,
    ("ordinary", "daylight"): 3.0,
    ("one light", "nothing"): 2.4,
    ("one light", "daylight"): 0.9,
    ("one light", "LED"): 1.3,
    ("one light", "halogen"): 1.6,
}


@cache
def library():
    rng = np.random.default_rng(99)
    generated = lights.generate_lights(1500, rng)
    lamps = {kind: generated.spectra[generated.families == family] for kind, family in KINDS.items()}
    return Library(lamps, [scenes.generate_materials(2000, rng)])


@pytest.mark.parametrize("mode", MODES)
def test_mean_error_and_every_bound(chip, mode):
    for row in score_model(Estimator.load(chip, mode).model, library(), TYPICAL_CAMERA, count=600):
        if most_deg := MOST_DEG.get((row["cases"], row["calibrated_on"])):
            assert row["mean_deg"] < min(most_deg, 0.85 * row["matrix_mean_deg"]), row
        assert 0.8 < min(row[name] for name in row if name.endswith("holds")) < 0.98, row


def test_quality_indices_and_their_bounds(chip):
    rows = score_model(
        Estimator.load(chip, "incident").model, library(), TYPICAL_CAMERA, quality=True, count=200
    )
    plain, calibrated = [row for row in rows if row["cases"] == "LEDs and tubes"][:2]
    assert plain["median_cri_ra_error"] < 4 and calibrated["median_cri_ra_error"] < 1.6
    assert calibrated["median_melanopic_error_percent"] < 2 and calibrated["median_ppfd_error_percent"] < 1.5
    assert min(row[name] for row in (plain, calibrated) for name in row if name.endswith("holds")) > 0.8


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
    assert np.nanmedian(angle_deg(a.white_point(TYPICAL_CAMERA), b.white_point(TYPICAL_CAMERA))) <= 1.5


@pytest.fixture(scope="module")
def monochromator(shared_data):
    return shared_data / "sensors/as7341_monochromator.csv"


@pytest.mark.parametrize("mode", MODES)
def test_narrow_lines_are_not_sodium_and_infrared_is_not_a_lamp(monochromator, mode):
    sweep = pd.read_csv(monochromator)
    counts = sweep[list(CHANNELS["as7341"])].div(sweep.gain * sweep.integration_ms, axis=0)
    lights = Estimator.load("as7341", mode).estimate(counts)
    truth = np.array(
        [np.interp(sweep.line_nm, VISIBLE_NM, curve) for curve in TYPICAL_CAMERA.sensitivities]
    ).T
    held = angle_deg(lights.white_point(TYPICAL_CAMERA), truth) <= lights.uncertainty_deg
    assert held[sweep.line_nm.between(420, 680)].mean() > 0.85
    assert held[sweep.line_nm.between(576, 606)].mean() > 0.7
    assert "ok" not in lights.status[sweep.line_nm >= 800]


def test_calibration_helps_measured_units_and_their_bounds_hold(monochromator):
    model = Estimator.load("as7341", "incident").model
    scores = [
        pd.DataFrame(score_model(model, library(), TYPICAL_CAMERA, unit[None], count=300))
        for unit in read_responses(monochromator, model.channels)
    ]
    rows = pd.concat(scores, keys=[0, 1], names=["unit"]).query("cases == 'one light'")
    errors_deg = rows.pivot_table("mean_deg", "unit", "calibrated_on")
    assert (errors_deg[["daylight", "LED"]].max(axis=1) < 0.7 * errors_deg.nothing).all()
    # One of the two is worse for halogen, as the model card says.
    assert errors_deg.halogen.mean() < errors_deg.nothing.mean()
    assert rows.bound_holds.min() > 0.7
