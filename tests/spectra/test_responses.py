import numpy as np
import pandas as pd
import pytest

from whitepoint.chips import CHANNELS
from whitepoint.spectra.grid import STEP_NM, WAVELENGTHS_NM
from whitepoint.spectra.lamps import light_spectrum
from whitepoint.spectra.responses import nominal_response
from whitepoint.spectra.shapes import blackbody
from whitepoint.spectra.tolerances import Design, random_units

AS7343_COUNT_SCALES = [3.98, 3.56, 1.69, 1.99, 2.04, 1.0, 0.76, 1.07, 1.82, 1.70, 0.87, 4.86]


@pytest.fixture(params=["as7341", "as7343"])
def ours_and_plotted(request, shared_data):
    if request.param == "as7341":
        table = pd.read_csv(shared_data / "sensors/as7341_response_datasheet_fig19.csv", index_col=0)
        curves = [table[name] * 3.49 * 256 / int(name.split("_")[1][:-1]) for name in table.columns[:10]]
    else:
        table = pd.read_csv(shared_data / "sensors/as7343_response_datasheet_fig11.csv", index_col=0)
        curves = [
            table[name] * 0.304 * k for name, k in zip(CHANNELS["as7343"], AS7343_COUNT_SCALES, strict=True)
        ]
    plotted = [np.interp(WAVELENGTHS_NM, curve.index, curve, right=0) for curve in curves]
    return nominal_response(request.param), STEP_NM * np.array(plotted)


def test_curves_follow_the_datasheet_plots(ours_and_plotted):
    ours, plotted = ours_and_plotted
    assert (np.abs(ours - plotted).sum(1) < 0.14 * plotted.sum(1)).all()


@pytest.mark.parametrize("light", ["A", "D65", "FL2", "FL11", "LED-B3"])
def test_counts_follow_the_datasheet_plots(ours_and_plotted, light):
    ours, plotted = (curves @ light_spectrum(light) for curves in ours_and_plotted)
    np.testing.assert_allclose(ours, plotted, rtol=0.1, atol=0.005 * plotted.max())


def test_infrared_leakage_rules_the_as7341s_blue_channels_under_tungsten():
    seen = nominal_response("as7341")[:8] * blackbody(2856)
    shares = seen[:, WAVELENGTHS_NM >= 750].sum(1) / seen.sum(1)
    np.testing.assert_allclose(shares, [0.69, 0.66, 0.53, 0.44, 0.25, 0.27, 0.17, 0.10], atol=0.04)


@pytest.mark.parametrize("shift_nm", [-7.0, 0.0, 2.5, 11.0])
def test_a_shift_moves_a_filter_that_far(shift_nm):
    design = Design.of_chip("as7343")
    before, after = (design.passbands(np.full(12, nm))[4] ** 2 for nm in (0.0, shift_nm))
    moved_nm = after @ WAVELENGTHS_NM / after.sum() - before @ WAVELENGTHS_NM / before.sum()
    assert moved_nm == pytest.approx(shift_nm, abs=0.1)


def test_some_as7343_units_have_the_odd_infrared_scales_of_physical_ones():
    gains = np.exp(random_units(Design.of_chip("as7343"), 500, np.random.default_rng(0)).deviations.log_gains)
    assert 0.03 < ((gains[:, -1] < 0.25) & (gains[:, -2] > 1.4)).mean() < 0.2


def test_as7341_units_differ_twofold_in_what_they_leak():
    response = random_units(Design.of_chip("as7341"), 1000, np.random.default_rng(0)).response[:, :8]
    leaks = response[..., WAVELENGTHS_NM >= 800].mean((1, 2)) / response.max(2).mean(1)
    assert 1.8 < np.quantile(leaks, 0.95) / np.quantile(leaks, 0.05) < 3


@pytest.mark.parametrize(("name", "peak_nm", "fwhm_nm"), [("FZ", 450, 67), ("FY", 560, 123), ("F8", 748, 77)])
def test_the_tcs3448_has_its_own_wider_filters(name, peak_nm, fwhm_nm):
    curve = nominal_response("tcs3448")[CHANNELS["tcs3448"].index(name)]
    assert WAVELENGTHS_NM[curve.argmax()] == pytest.approx(peak_nm, abs=3)
    assert 5 * (curve > curve.max() / 2).sum() == pytest.approx(fwhm_nm, abs=5)
