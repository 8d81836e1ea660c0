from itertools import islice
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.sim.rig import Rig, every_chip


@given(st.lists(st.lists(st.integers(0, 65535), min_size=3, max_size=3), min_size=2, max_size=40))
def test_mean_and_spread_agree_with_numpy(frames):
    average = Rig("as7341").board.runtime.module("wp_firmware.averaging").Average(3)
    for counts in frames:
        average._add(
            SimpleNamespace(
                CHANNELS=3, counts=counts, clipped=False, overloaded=False, gain_code=1, integration_ms=50
            )
        )
    assert list(map(float, average.means().split(","))) == pytest.approx(np.mean(frames, 0), abs=0.00501)
    assert list(map(float, average.spreads().split(","))) == pytest.approx(
        np.std(frames, 0, ddof=1), abs=0.0501
    )


@every_chip
def test_averaging_lowers_noise_as_the_spread_predicts(chip):
    board = Rig(chip, noise=1, level=0.2).connect(frames=16)
    readings = list(islice(board.stream(), 30))
    scatter = np.std([reading.counts for reading in readings], 0, ddof=1)
    spread = np.mean([reading.spread for reading in readings], 0)
    assert {reading.frames for reading in readings} == {16}
    assert np.mean(scatter / spread) == pytest.approx(1 / 4, rel=0.15)


@every_chip
@pytest.mark.parametrize("level", [0.0001, 0.001, 0.02, 10])
def test_noise_is_not_taken_for_a_change_of_light(chip, level):
    readings = islice(Rig(chip, noise=1, level=level).connect().stream(), 40)
    assert {(reading.frames, reading.flags) for reading in readings} == {(3, ())}


@every_chip
def test_one_clipped_frame_flags_the_whole_average(chip):
    rig = Rig(chip)
    board = rig.connect(frames=8, gain=64, integration_ms=50)
    rig.shine(50 * rig.pattern, at_s=rig.clock.now_s + 0.40)
    rig.shine(rig.pattern, at_s=rig.clock.now_s + 0.44)
    assert board.read().trouble == "clipped"
    assert rig.is_right(board.read())


@every_chip
@pytest.mark.parametrize("frames", [1, 3])
def test_a_reading_is_never_a_mixture_of_two_lights(chip, frames):
    rig = Rig(chip)
    board = rig.connect(frames=frames, gain=64, integration_ms=50)
    before, after = rig.pattern, rig.pattern[::-1] + 1.5
    for delay_s in np.arange(0, 0.17 * frames, 0.0037):
        rig.shine(before)
        rig.shine(after, at_s=rig.clock.now_s + delay_s)
        reading = board.read()
        assert reading.trouble is None
        # A 3% change of Clear or VIS is the least that counts, and here they about double.
        old, new = rig.true_counts(reading, before), rig.true_counts(reading, after)
        share_of_new = (reading.counts - old) / (new - old)
        assert share_of_new.max() < 0.07 or share_of_new.min() > 0.93
        rig.board.run_for(0.2 * frames)


@every_chip
def test_a_light_that_never_holds_still_is_flagged_in_bounded_time(chip):
    rig = Rig(chip)
    board = rig.connect()
    for step in range(100):
        rig.shine(50 * 0.9**step * rig.pattern, at_s=rig.clock.now_s + 0.03 * step)
    assert board.read().trouble == "unsteady"
    assert rig.clock.now_s < 1.6
