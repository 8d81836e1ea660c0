import numpy as np
import pytest

from tests.fixtures.footage import Patchwork
from whitepoint import Estimator
from whitepoint.estimation.camera import TYPICAL_CAMERA
from whitepoint.estimation.spells import Shot, estimate_spells
from whitepoint.spectra.grid import angle_deg

WALLS = ["grey", "light skin", "blue sky", "neutral 5", "dark skin", "bluish green"]


@pytest.fixture
def shoot(chip, counts_of):
    """Spells for shots at some rows, given the light and the wall of each reading."""

    def estimate(lights, walls, rows, every_s=0.5, mode="scene", noise=0.003):
        estimator, times_s = Estimator.load(chip, mode), every_s * np.arange(len(lights))
        counts = np.array(
            [0.7 * counts_of(a) + 0.3 * counts_of(a, b) for a, b in zip(lights, walls, strict=True)]
        )
        singles = estimator.estimate(counts * np.random.default_rng(0).normal(1, noise, counts.shape))
        found = estimate_spells(estimator, times_s, singles, [Shot(times_s[row]) for row in rows])
        return [number for number, _ in found], [light for _, light in found], singles[rows]

    return estimate


def apart_deg(lights, singles):
    return angle_deg(
        [light.white_point(TYPICAL_CAMERA) for light in lights], singles.white_point(TYPICAL_CAMERA)
    )


@pytest.mark.parametrize("noise", [0.003, 0.02])
def test_one_lamp_gives_one_setting(shoot, noise):
    numbers, lights, singles = shoot(
        ["LED-B3"] * 60, np.repeat(WALLS, 10), list(range(5, 60, 10)), noise=noise
    )
    assert numbers == [0] * 6
    assert len(set(lights)) == 1
    assert lights[0].cct_k == pytest.approx(4103, rel=0.18)
    assert lights[0].uncertainty_deg < singles.uncertainty_deg.mean()


def test_another_room_starts_a_spell_whatever_the_order_of_the_shots(shoot):
    lamps = np.repeat(["D65", "A", "FL11"], 30)
    numbers, lights, _ = shoot(lamps, np.tile(np.repeat(WALLS, 5), 3), [89, 0, 29, 30, 59, 60])
    assert numbers == [2, 0, 0, 1, 1, 2]
    assert [light.cct_k for light in lights] == pytest.approx([4000, 6504, 6504, 2856, 2856, 4000], rel=0.2)


@pytest.mark.parametrize("mode", ["scene", "incident"])
def test_a_lamp_switched_before_a_tripod_starts_a_spell(shoot, mode):
    assert shoot(["D65"] * 20 + ["A"] * 20, ["grey"] * 40, [19, 20], mode=mode)[0] == [0, 1]


@pytest.mark.parametrize(
    "walls", [["grey"] * 90, np.tile(np.repeat(WALLS, 3), 5)], ids=["tripod", "hand-held"]
)
def test_a_sunset_is_followed(shoot, walls):
    lamps = [f"blackbody:{1e6 / mired:.0f}" for mired in np.linspace(170, 320, 90)]
    numbers, lights, singles = shoot(lamps, walls, list(range(0, 90, 12)), every_s=20)
    temperatures_k = [light.cct_k for light in lights]
    assert numbers == [0] * 8
    assert (np.diff(temperatures_k) < 0).all()
    assert temperatures_k[0] > 1.4 * temperatures_k[-1]
    assert (apart_deg(lights, singles) < singles.uncertainty_deg).all()


def test_one_reading_is_enough(shoot):
    _, lights, singles = shoot(["A"], ["grey"], [0])
    assert apart_deg(lights, singles) < 0.01


def test_unlike_pictures_add_to_the_readings_but_a_repeated_one_counts_once():
    estimator, scenes = Estimator.load("as7343"), [Patchwork("FL2", seed) for seed in range(8)]
    singles = estimator.estimate([scene.read(estimator).basic_counts for scene in scenes])

    def bound_deg(pictures):
        shots = [Shot(time_s, picture, TYPICAL_CAMERA) for time_s, picture in enumerate(pictures)]
        (light,) = {light for _, light in estimate_spells(estimator, np.arange(8.0), singles, shots)}
        return light.uncertainty_deg

    assert (
        bound_deg([scene.raw for scene in scenes]) < bound_deg([scenes[0].raw] * 8) <= bound_deg([None] * 8)
    )


def test_pictures_alone_are_split_and_a_blank_one_borrows_only_from_near_by():
    scenes = [Patchwork(lamp, seed) for seed, lamp in enumerate(["A", "A", "D65"])]
    shots = [Shot(10 * number, scene.raw, TYPICAL_CAMERA) for number, scene in enumerate(scenes)]
    shots += [Shot(time_s, np.zeros((8, 8, 3)), TYPICAL_CAMERA) for time_s in (25, 3600)]
    numbers, lights = zip(*estimate_spells(None, None, None, shots), strict=True)
    assert numbers[:4] == (0, 0, 1, 1)
    assert lights[0] is lights[1] and lights[2] is lights[3]
    assert lights[0].cct_k < 3500 < 5000 < lights[2].cct_k
    assert lights[4].status == "dark"
