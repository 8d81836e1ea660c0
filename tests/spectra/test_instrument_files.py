import re

import numpy as np
import pytest

from whitepoint.errors import InputError
from whitepoint.estimation.light import Light
from whitepoint.spectra.files import read_spectra, read_spectrum
from whitepoint.spectra.lamps import light_spectrum

SEKONIC, UPRTEK, HOPOOCOLOR = "RANDOM_001_02._3262K.csv", "ESPD2021_0104_231446.xls", "overcast-hpcs320.csv"
ARGYLL = """SPECT
SPECTRAL_BANDS "10"
SPECTRAL_START_NM "400"
SPECTRAL_END_NM "700"
SPECTRAL_NORM "100"
BEGIN_DATA_FORMAT
SAMPLE_ID SPEC_400 SPEC_433 SPEC_467 SPEC_500 SPEC_533 SPEC_567 SPEC_600 SPEC_633 SPEC_667 SPEC_700
END_DATA_FORMAT
BEGIN_DATA
"a b" 10 20 30 40 50 60 70 80 90 100
2 50 50 50 50 50 50 50 50 50 50
END_DATA
"""


@pytest.mark.parametrize(
    ("name", "samples", "first_nm", "last_value"),
    [
        (SEKONIC, 401, 380, 0.000035575547),
        (UPRTEK, 401, 380, 0.411766),
        (HOPOOCOLOR, 401, 380, 7.339169),
        ("oo-spectrum.OVIrrad", 2048, 178.699, 0.12903),
        ("Fluorescent.spdx", 85, 400, 0.030),
        ("Sample LED-01.spdx", 401, 380, 0.00043075),
        ("example121.sp", 121, 350, None),
    ],
)
def test_exports_load_as_they_are(shared_data, name, samples, first_nm, last_value):
    spectrum = read_spectrum(shared_data / "exports" / name)
    assert (len(spectrum.values), spectrum.wavelengths_nm[0]) == (samples, first_nm)
    assert last_value in (None, spectrum.values[-1])
    assert np.isfinite(light_spectrum(shared_data / "exports" / name)).all()


@pytest.mark.parametrize("name", [SEKONIC, UPRTEK, HOPOOCOLOR])
def test_our_colour_agrees_with_the_instruments_own(shared_data, name):
    stated = read_spectrum(shared_data / "exports" / name)
    ours = Light.from_spectrum(light_spectrum(shared_data / "exports" / name))
    assert ours.cct_k == pytest.approx(stated.stated_cct_k, rel=0.003)
    assert ours.xy == pytest.approx(stated.stated_xy, abs=0.0005)


@pytest.mark.parametrize("name", [SEKONIC, UPRTEK, HOPOOCOLOR])
def test_exports_survive_a_european_spreadsheet(shared_data, tmp_path, name):
    original = shared_data / "exports" / name
    resaved = re.sub("[,\t]", ";", original.read_text("utf-8")).replace(".", ",").replace("\n", ";;\r\n")
    (tmp_path / "resaved.csv").write_bytes(resaved.encode("utf-8-sig"))
    ours, theirs = read_spectrum(tmp_path / "resaved.csv"), read_spectrum(original)
    np.testing.assert_array_equal(ours.values, theirs.values)
    assert ours.stated_xy == theirs.stated_xy


@pytest.mark.parametrize("name", ["Fluorescent.spdx", "example121.sp", UPRTEK, HOPOOCOLOR])
def test_an_export_cut_short_gets_a_message(shared_data, tmp_path, name):
    content = (shared_data / "exports" / name).read_bytes()
    (tmp_path / name).write_bytes(content[: len(content) // 2])
    with pytest.raises(InputError, match=r"damaged|too little|row \d+"):
        read_spectrum(tmp_path / name)


def test_argyll_wavelengths_come_from_the_range_not_the_rounded_names(tmp_path):
    (path := tmp_path / "two.sp").write_text(ARGYLL)
    ramp, flat = read_spectra(path).values()
    np.testing.assert_allclose(ramp.wavelengths_nm, 400 + np.arange(10) * 100 / 3)
    np.testing.assert_allclose([ramp.values, flat.values], [np.arange(1, 11) / 10, [0.5] * 10])


def test_argyll_with_a_lost_value(tmp_path):
    (path := tmp_path / "two.sp").write_text(ARGYLL.replace(" 20 ", " "))
    with pytest.raises(InputError, match="21 values do not make rows of 10 bands"):
        read_spectra(path)
