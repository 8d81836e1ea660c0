import re
import subprocess

import numpy as np
import pytest

from tests.fixtures.programs import require_program
from whitepoint.errors import InputError
from whitepoint.estimation.estimator import Estimator
from whitepoint.formats.exports import write_spectrum
from whitepoint.spectra.files import read_spectrum
from whitepoint.spectra.lamps import at_lux, light_spectrum
from whitepoint.spectra.responses import nominal_response
from whitepoint.spectra.science import colour


@pytest.fixture(scope="module")
def estimator():
    return Estimator.load("as7343", "incident")


@pytest.fixture(scope="module")
def light(estimator):
    return estimator.estimate(nominal_response("as7343") @ at_lux(light_spectrum("LED-B3"), 500))


@pytest.mark.parametrize("suffix", [".csv", ".spdx", ".SP"])
@pytest.mark.parametrize("simulated", [False, True])
def test_each_file_says_what_it_is_and_comes_back(tmp_path, light, suffix, simulated):
    write_spectrum(path := tmp_path / f"lamp{suffix}", light, simulated=simulated)
    text = path.read_text().lower()
    assert "estimated" in text and ("simulated" in text) == simulated
    spectrum = read_spectrum(path)
    np.testing.assert_array_equal(spectrum.wavelengths_nm, light.wavelengths_nm)
    np.testing.assert_allclose(spectrum.values * light.spectrum.max(), light.spectrum, atol=1e-7)


def test_colour_science_reads_the_same_colour(tmp_path, light):
    write_spectrum(table := tmp_path / "lamp.csv", light)
    write_spectrum(tm27 := tmp_path / "lamp.spdx", light)
    (from_table,) = colour.read_sds_from_csv_file(str(table)).values()
    from_tm27 = colour.SpectralDistribution_IESTM2714(str(tm27)).read()
    assert "not a measurement" in from_tm27.header.description
    for distribution in (from_table, from_tm27):
        xyz = colour.sd_to_XYZ(distribution, method="Integration", shape=distribution.shape)
        assert colour.XYZ_to_xy(xyz) == pytest.approx(light.xy, abs=2e-4)


def test_argyll_reads_the_same_temperature(tmp_path, light):
    specplot = require_program("specplot")
    write_spectrum(path := tmp_path / "lamp.sp", light)
    # Without a display, it prints its numbers and then stops where it would plot.
    printed = subprocess.run([specplot, path], capture_output=True, text=True, env={}, timeout=60).stdout
    assert float(re.search(r"CCT = ([\d.]+)", printed)[1]) == pytest.approx(light.cct_k, rel=0.005)


def test_nothing_is_written_for_a_dark_reading_or_an_unknown_format(tmp_path, estimator, light):
    with pytest.raises(InputError, match="reading is dark"):
        write_spectrum(tmp_path / "lamp.csv", estimator.estimate(np.zeros(12)))
    with pytest.raises(InputError, match=r"\.csv, \.spdx"):
        write_spectrum(tmp_path / "lamp.xlsx", light)
    assert not list(tmp_path.iterdir())
