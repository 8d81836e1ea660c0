import numpy as np
import pytest

from tests.fixtures.footage import Patchwork
from whitepoint import Estimator
from whitepoint.calibrating import calibrate
from whitepoint.chips import MODES
from whitepoint.errors import InputError
from whitepoint.estimation.camera import TYPICAL_CAMERA
from whitepoint.estimation.smoothing import Smoother
from whitepoint.spectra.grid import VISIBLE, angle_deg
from whitepoint.spectra.responses import nominal_response
from whitepoint.spectra.tolerances import random_unit
from whitepoint.training.lights import generate_lights
from whitepoint.training.scenes import generate_materials, generate_scenes


@pytest.fixture(scope="module")
def pools():
    """Generated lamps and views, each at one level."""
    rng = np.random.default_rng(0)
    both = generate_lights(400, rng).spectra, generate_scenes(400, rng, generate_materials(400, rng))
    return [spectra / spectra[:, VISIBLE].mean(1, keepdims=True) for spectra in both]


def whites(lights):
    return np.array([light.white_point(TYPICAL_CAMERA) for light in lights])


def noisy(counts):
    return counts * np.random.default_rng(1).normal(1, 0.003, np.shape(counts))


def tracked(estimator, singles):
    return list(map(Smoother(estimator).update, singles))


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("readings", [1, 10, 40])
@pytest.mark.parametrize(
    ("before", "after"), [("D65", "A"), ("A", "FL2"), ("LED-B1", "LED-B4"), ("FL11", "D50")]
)
def test_with_the_view_held_a_switch_or_a_fade_is_followed(chip, counts_of, mode, readings, before, after):
    estimator = Estimator.load(chip, mode)
    share = (np.arange(-24, readings + 16)[:, None] / readings).clip(0, 1)
    counts = (1 - share) * counts_of(before) + share * counts_of(after)
    last = tracked(estimator, estimator.estimate(noisy(counts)))[-1]
    single = estimator.estimate(counts[-1])
    assert angle_deg(*whites([last, single])) < 0.2 * single.uncertainty_deg + 0.2
    assert last.uncertainty_deg == pytest.approx(single.uncertainty_deg, rel=0.2)


def test_a_pan_beats_single_readings_after_a_change_and_is_never_ruled_out(chip, pools):
    estimator, rng, errors_deg, holds = Estimator.load(chip), np.random.default_rng(2), [], []
    for fade in [1, 12] * 12:
        share = (np.arange(-12, fade + 36)[:, None] / fade).clip(0, 1)
        lamps = (1 - share) * rng.choice(pools[0]) + share * rng.choice(pools[0])
        views = rng.choice(pools[1], len(lamps))[np.arange(len(lamps)) // 3]
        singles = estimator.estimate(noisy(0.02 * lamps * views @ nominal_response(chip).T))
        fused, truth = tracked(estimator, singles), lamps[:, VISIBLE] @ TYPICAL_CAMERA.sensitivities.T
        assert (angle_deg(whites(fused), whites(singles)) < 1.55 * singles.uncertainty_deg).all()
        both_deg = angle_deg([whites(singles), whites(fused)], truth)
        errors_deg.append(both_deg[:, -30:].mean(1))
        holds.extend(both_deg[1] < [light.uncertainty_deg for light in fused])
    single_deg, fused_deg = np.mean(errors_deg, 0)
    assert fused_deg < 0.92 * single_deg  # so few runs vary by a tenth; benchmarks/tracking.py has more
    assert np.mean(holds) > 0.8


def test_a_held_view_earns_no_confidence(chip, counts_of):
    estimator = Estimator.load(chip)
    single = estimator.estimate(counts_of("FL2"))
    assert tracked(estimator, [single] * 50)[-1].uncertainty_deg == pytest.approx(
        single.uncertainty_deg, rel=0.01
    )


@pytest.mark.parametrize("readings_of_each", [1, 15])
def test_views_add_up_however_long_each_is_held_and_are_kept_at_rest(chip, pools, readings_of_each):
    estimator, rng, misses = Estimator.load(chip), np.random.default_rng(5), []
    for lamp in rng.choice(pools[0], 8):
        views = np.repeat(rng.choice(pools[1], 10), [*[readings_of_each] * 9, 30], axis=0)
        singles = estimator.estimate(noisy(0.02 * lamp * views @ nominal_response(chip).T))
        average = estimator.estimate(
            0.02 * lamp * np.unique(views, axis=0).mean(0) @ nominal_response(chip).T, views=6
        )
        misses.append(angle_deg(whites([singles[-1], tracked(estimator, singles)[-1]]), whites([average])))
    single_deg, fused_deg = np.mean(misses, 0)
    assert fused_deg < 0.75 * single_deg


def test_noise_is_averaged_and_trouble_passes_through(chip, counts_of):
    estimator, counts = Estimator.load(chip, "incident"), counts_of("LED-B3")
    singles = estimator.estimate(noisy(np.tile(counts, (80, 1))))
    assert np.std([light.cct_k for light in tracked(estimator, singles)][10:]) < 0.8 * singles.cct_k.std()
    dark = estimator.estimate(0 * counts)
    assert tracked(estimator, [singles[0], dark])[-1] is dark


def test_readings_without_clear_and_infrared_are_tracked():
    estimator, counts = Estimator.load("as7341"), 0.02 * nominal_response("as7341") @ Patchwork("A").lamp
    whole = estimator.estimate(counts)
    reduced = estimator.estimate([*counts[:8], np.nan, np.nan])
    for singles in ([reduced] * 3, [whole, whole, reduced]):
        assert angle_deg(*whites([tracked(estimator, singles)[-1], reduced])) < 0.2


def test_a_calibrated_unit_is_tracked(chip, counts_of):
    unit = random_unit(chip, np.random.default_rng(4)).response
    calibration = calibrate(chip, [(counts_of("D65", response=unit), "D65")])
    estimator = Estimator.load(chip, calibration=calibration)
    singles = estimator.estimate([counts_of(lamp, response=unit) for lamp in ["D65"] * 20 + ["A"] * 5])
    assert angle_deg(*whites([tracked(estimator, singles)[-1], singles[24]])) < 0.5


def test_wild_readings_never_leave_a_mark(chip, counts_of, pools):
    estimator, rng = Estimator.load(chip), np.random.default_rng(3)
    wild = rng.choice(pools[0], 300) * rng.choice(pools[1], 300) ** 3 @ nominal_response(chip).T
    calm = estimator.estimate(counts_of("D65"))
    last = tracked(estimator, [*estimator.estimate(wild), *[calm] * 20])[-1]
    assert angle_deg(*whites([last, calm])) < 1.55 * calm.uncertainty_deg


@pytest.mark.parametrize("with_sensor", [True, False])
def test_pictures_of_a_pan_average_out(with_sensor):
    estimator = Estimator.load("as7343")
    smoother, scenes = (
        Smoother(estimator if with_sensor else None),
        [Patchwork("FL2", seed) for seed in range(16)],
    )
    pairs = [(scene.read(estimator) if with_sensor else None, scene.raw, TYPICAL_CAMERA) for scene in scenes]
    singles = [Smoother(estimator).update(*pair) for pair in pairs]
    fused = [smoother.update(*pair) for pair in pairs]
    assert whites(fused[6:]).std(0).sum() < 0.6 * whites(singles[6:]).std(0).sum()
    assert fused[-1].uncertainty_deg < np.mean([light.uncertainty_deg for light in singles])


def test_pictures_carry_on_without_the_sensor_and_say_so():
    estimator, day, night = Estimator.load("as7343"), Patchwork("D65"), Patchwork("A")
    smoother, dark = Smoother(estimator), estimator.estimate(np.zeros(12))
    assert smoother.update(day.read(estimator), day.raw, TYPICAL_CAMERA).status == "ok"
    for missing in (dark, None, dark):
        light = smoother.update(missing, night.raw, TYPICAL_CAMERA)
        assert light.status == "picture_only"
    assert angle_deg(light.white_point(TYPICAL_CAMERA), night.white) < 5
    assert smoother.update(dark, 0 * night.raw, TYPICAL_CAMERA) is dark
    assert smoother.update(night.read(estimator), night.raw, TYPICAL_CAMERA).status == "ok"
    with pytest.raises(InputError, match="an estimate, a picture or both"):
        smoother.update(None)
    with pytest.raises(InputError, match="camera"):
        smoother.update(None, day.raw)
