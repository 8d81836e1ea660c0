"""Waveforms that the emulator's sinusoids do not cover."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.sim.rig import Rig
from whitepoint.device.flicker import Burst, analyse


def sampled(waveform):
    """The analysis of a level from 0 to 1 over time, integrated and rounded as by the chip."""
    rng, bursts = np.random.default_rng(0), []
    for steps in (72, 80):
        period_s = steps * 2.78e-6
        levels = waveform(rng.uniform() + np.arange(1024 * 50) * period_s / 50).reshape(-1, 50).mean(1)
        bursts.append(Burst((0.7 * steps * levels + rng.normal(0, 0.3, 1024)).round().clip(0), period_s))
    return analyse(*bursts)


@pytest.mark.parametrize("hz", [100, 240, 490, 730])
@pytest.mark.parametrize(("duty", "percent"), [(0.5, 100), (0.1, 100), (0.8, 100), (0.5, 30)])
def test_a_dimmers_pulses(hz, duty, percent):
    low = (100 - percent) / (100 + percent)
    found = sampled(lambda time_s: np.where(time_s * hz % 1 < duty, 1, low))
    assert found.hz == pytest.approx(hz, rel=0.02)
    assert found.percent == pytest.approx(percent, abs=3)


@pytest.mark.parametrize("hz", [1000, 1200])
def test_a_fast_square_wave(hz):
    found = sampled(lambda time_s: np.where(time_s * hz % 1 < 0.5, 1.3, 0.7))
    assert (found.hz, found.percent) == (pytest.approx(hz, rel=0.02), pytest.approx(30, abs=3))


def test_rectified_mains():
    found = sampled(lambda time_s: 0.5 + 0.5 * np.abs(np.sin(2 * np.pi * 50 * time_s)))
    assert (found.hz, found.percent) == (100, pytest.approx(33, abs=3))


def test_a_light_that_only_fades_has_none():
    assert sampled(lambda time_s: np.linspace(1, 0.5, len(time_s))).hz == 0


@given(st.lists(st.binary(min_size=1, max_size=40), min_size=2, max_size=2))
def test_any_samples_give_a_possible_answer(patterns):
    counts = [np.resize(list(pattern), 256).astype(float) for pattern in patterns]
    found = analyse(Burst(counts[0], 8e-4), Burst(counts[1], 8.9e-4))
    assert found.trouble == "dim" or (0 <= found.percent <= 100 and 0 <= found.hz <= 525)


@pytest.mark.parametrize(("field", "text"), [(100, "100 Hz (run"), (0, "none found at 100 or 120 Hz")])
def test_firmware_0_1_sends_only_the_mains_detectors_answer(field, text):
    rig = Rig("as7343")
    firmware = rig.board.runtime.module("wp_firmware.flicker").Flicker
    firmware.lines, firmware.fields = lambda self: (), lambda self: f" flicker={field}"
    reading = rig.connect(flicker=True).read()
    assert (reading.flicker_hz, reading.flicker_percent) == (field, None)
    assert reading.flicker_text.startswith(text)
