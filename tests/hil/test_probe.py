"""hardware/probe.py finds each behaviour that the emulated chip is given."""

from pathlib import Path

import pytest

from whitepoint.device.flashing.files import firmware_files
from whitepoint.device.flashing.repl import Repl
from whitepoint.sim.quirks import Quirks
from whitepoint.sim.virtual.setup import VirtualSetup

PROBE = Path(__file__).parents[2] / "hardware" / "probe.py"
OTHER = Quirks(
    avalid_cleared_by="read",
    avalid_after_first_cycle=True,
    astatus_late_reads=0,
    data_needs_latch=False,
    auto_zero_ms=5,
    step_us=2.85,
    clip_shortfall=3,
    astatus_clears_on_read=False,
    gain_lags=True,
    fd_extra_steps=0,
    unlisted_value=255,
)


@pytest.mark.parametrize("chip", ["as7341", "as7343"])
@pytest.mark.parametrize("quirks", [Quirks(), OTHER], ids=["usual", "other"])
def test_probe_reports_the_quirks(start_micropython, chip, quirks):
    unix = start_micropython(firmware_files(), VirtualSetup(chip, lux=5000, clock="fast"))
    unix.bus.chip.quirks = quirks
    unix.set_irradiance(unix.setup.irradiance())
    with Repl(unix.port) as prompt:
        found = dict(line.split(" = ") for line in prompt.run(PROBE.read_text()).splitlines())

    assert found["chip"] == chip
    for name in (
        "avalid_cleared_by",
        "astatus_late_reads",
        "astatus_clears_on_read",
        "gain_lags",
        "fd_extra_steps",
        "data_needs_latch",
        "clip_shortfall",
        "unlisted_value",
    ):
        assert found[name] == str(getattr(quirks, name)), name
    assert found["avalid_after_first_cycle"] == str(quirks.avalid_after_first_cycle and chip == "as7343")
    for name, tolerance in (("step_us", 0.01), ("auto_zero_ms", 2)):
        assert float(found[name]) == pytest.approx(getattr(quirks, name), abs=tolerance), name
    assert found["analog_limit"] == "over 1"
