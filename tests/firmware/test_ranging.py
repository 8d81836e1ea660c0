from itertools import islice

import numpy as np
import pytest

from tests.sim.rig import Rig, every_chip
from whitepoint.device.board import Board
from whitepoint.sim.quirks import Quirks
from whitepoint.sim.virtual.port import VirtualPort


@every_chip
def test_daylight_is_on_scale_from_one_lux_to_sunlight(chip):
    for lux in np.geomspace(1, 100_000, 16):
        port = VirtualPort(f"sim://{chip}?clock=fast&light=D55&lux={lux}")
        reading = Board(port).read()
        assert (reading.trouble, reading.frames) == (None, 3)
        assert reading.counts.min() > 10
        truth = port.setup.response @ port.setup.irradiance()
        assert reading.basic_counts / reading.basic_counts.sum() == pytest.approx(
            truth / truth.sum(), rel=0.05
        )


@every_chip
def test_light_beyond_the_lowest_gain_is_clipped_not_hidden(chip):
    reading = Rig(chip, level=2000).connect().read()
    assert (reading.gain, reading.trouble) == (0.5, "clipped")


@every_chip
@pytest.mark.parametrize("ripple_hz", [100, 120])
@pytest.mark.parametrize("level", [0.002, 0.01, 1])
def test_automatic_exposures_average_out_full_depth_mains_ripple(chip, ripple_hz, level):
    rig = Rig(chip)
    rig.shine(level * rig.pattern, ripple_hz=ripple_hz, ripple_depth=1)
    for reading in islice(rig.connect(frames=1).stream(), 8):
        assert reading.trouble is None
        # 18,000 steps are 50.04 ms, which leaves 0.08% of the ripple.
        np.testing.assert_allclose(reading.counts, rig.true_counts(reading), rtol=0.0009, atol=0.5)


@every_chip
def test_a_wavering_light_does_not_make_the_gain_hunt(chip):
    rig = Rig(chip)
    readings = rig.connect(frames=1).stream()
    for level in np.geomspace(0.001, 100, 40):
        exposures = []
        for factor in (0.9, 1.1) * 3:
            rig.shine(factor * level * rig.pattern)
            exposures.append(next(readings).exposure)
        assert len(set(exposures[2:])) == 1


@every_chip
def test_ranging_backs_off_from_analog_overload_and_later_tries_again(chip):
    rig = Rig(chip, Quirks(analog_limit=0.2))
    readings = rig.connect(frames=1).stream()
    wary = next(readings)
    assert rig.is_right(wary)
    rig.chip.quirks = Quirks()
    later = list(islice(readings, 510))
    assert all(map(rig.is_right, later))
    assert later[-1].gain > wary.gain == later[100].gain


@every_chip
def test_one_setting_can_be_fixed_while_the_other_ranges(chip):
    rig = Rig(chip, level=0.01)
    fixed_gain = rig.connect(gain=64).read()
    fixed_time = rig.connect(integration_ms=20).read()
    assert (fixed_gain.gain, round(fixed_gain.integration_ms)) == (64, 400)
    assert (fixed_time.gain, round(fixed_time.integration_ms)) == (512, 20)
