import numpy as np
import pytest

from whitepoint import Estimator
from whitepoint.chips import MODES
from whitepoint.estimation.smoothing import Smoother
from whitepoint.spectra.grid import angle_deg

PAN = ["grey", "light skin", "foliage", "blue sky", "dark skin", "white", "neutral 5"]


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize(
    ("before", "after"), [("D65", "A"), ("A", "FL2"), ("LED-B1", "LED-B4"), ("FL11", "D50")]
)
def test_a_new_lamp_is_followed_within_three_frames(chip, counts_of, mode, before, after):
    estimator = Estimator.load(chip, mode)
    smoother = Smoother(estimator)
    for surface in PAN:
        smoother.update(estimator.estimate(counts_of(before, surface)))
    single = estimator.estimate(counts_of(after, PAN[-1]))
    third = [smoother.update(single) for _ in range(3)][-1]
    assert angle_deg(third.white_point(), single.white_point()) < 0.2


def test_a_held_view_earns_no_confidence_but_a_pan_does(chip, counts_of):
    estimator = Estimator.load(chip)
    single, smoother = estimator.estimate(counts_of("FL2")), Smoother(estimator)
    assert [smoother.update(single) for _ in range(50)][-1].uncertainty_deg == pytest.approx(
        single.uncertainty_deg, rel=0.01
    )
    pan, smoother = estimator.estimate([counts_of("FL2", surface) for surface in PAN]), Smoother(estimator)
    *_, fused = map(smoother.update, pan)
    assert fused.uncertainty_deg < pan.uncertainty_deg.mean()


def test_noise_is_averaged_and_trouble_passes_through(chip, counts_of):
    estimator = Estimator.load(chip, "incident")
    smoother, counts = Smoother(estimator), counts_of("LED-B3")
    single = estimator.estimate(counts * np.random.default_rng(0).normal(1, 0.004, (80, len(counts))))
    assert np.std([smoother.update(light).cct_k for light in single][10:]) < 0.6 * single.cct_k.std()
    assert smoother.update(estimator.estimate(0 * counts)).xy is None
