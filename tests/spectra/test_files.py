import json
from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from whitepoint.errors import InputError
from whitepoint.spectra.files import read_spectra, read_spectrum

NM = np.arange(380, 781, 10)
POWER = np.round(NM / 8 + 0.25, 2)
ROWS = [f"{nm},{power}" for nm, power in zip(NM, POWER, strict=True)]
CLEAN = "wavelength_nm,power\n" + "\n".join(ROWS) + "\n"
ACROSS = ",".join(map(str, NM)) + "\n" + ",".join(map(str, POWER))


def table(header, row, rows=ROWS):
    return header + "\n" + "\n".join(row.format(*line.split(",")) for line in rows) + "\n"


@pytest.fixture
def saved(tmp_path):
    def save(content):
        (path := tmp_path / "lamp.csv").write_text(content, encoding="utf-8")
        return path

    return save


SPELLINGS = {
    "clean": CLEAN,
    "no header": "\n".join(ROWS),
    "spaces": table("# a lamp", "  {}   {}"),
    "decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "falling": table("nm,power", "{},{}", ROWS[::-1]),
    "reordered, with notes": table("Note,Power,Wavelength (nm)", "a note,{1},{0}"),
    "titles, units and a total": table("Wavelength range,all\nExposure,100\n\nλ,E\n[nm],[W]", "{},{}")
    + "Total,9",
    "unit in each cell": table("Messung,Wert", "{} nm,{}"),
    "micrometres": table("wavelength_um,power", "0.{},{}"),
    "repeated row": CLEAN + ROWS[3],
    "unmeasured ends": CLEAN + "790,\n370,NA\n",
    "pandas index": "\n".join([",wavelength_nm,power", *(f"{n},{row}" for n, row in enumerate(ROWS))]),
    "pandas index, filtered and saved twice": table(",Unnamed: 0,nm,power", "{0}0,{0},{0},{1}"),
    "index before an unknown name": "\n".join([",onda,power", *(f"{n},{row}" for n, row in enumerate(ROWS))]),
    "Ocean Optics, with a second block": table(">>>>>Begin<<<<<\nW\tD\tS\tP", "{0}\t1\t9\t{1}")
    + ">>>>>End Processed Spectral Data<<<<<\n[uJoule/count]\n1.0e-04\n1.0e-04\n",
    "a column of other data below": CLEAN + "Calibration\n1.0e-04\n1.0e-04\n",
    "NULs in a title": "Converted\n" + "\0" * 150 + "\n" + CLEAN,
    "PPFD among the figures": "PPFD (µmol/m2/s),12.5\nPhoton flux: 12.5 umol/s\n" + CLEAN,
    "PPFD among a row of names": "Lux,PPFD (umol/m2/s)\nhigh,low\n\n" + CLEAN,
    "a maker's name": "Photon Systems Instruments\n" + CLEAN,
    "watts below a title of photons": table("Photon flux\nnm,E (W/m2/nm)", "{},{}"),
    "across": ACROSS,
    "across, named": "lamp," + ACROSS.replace("\n", "\ndesk,"),
    "rawtoaces": json.dumps(
        {
            "spectral_data": {
                "index": {"main": ["power"]},
                "data": {"main": {str(nm): [power] for nm, power in zip(NM, POWER, strict=True)}},
            }
        }
    ),
}


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_every_spelling_gives_the_same_spectrum(saved, spelling):
    spectrum = read_spectrum(saved(SPELLINGS[spelling]))
    np.testing.assert_allclose(spectrum.wavelengths_nm, NM)
    np.testing.assert_array_equal(spectrum.values, POWER)


def test_uneven_wavelengths_are_kept(saved):
    assert read_spectrum(saved(CLEAN + "546.1,300\n")).wavelengths_nm[16:19].tolist() == [540, 546.1, 550]


def test_photon_units_become_energy(saved):
    micromoles = read_spectrum(saved(CLEAN.replace("power", "PFD (µmol/m²/s/nm)")))
    joules_per_micromole = 6.02214e17 * 6.62607e-34 * 299792458 / (NM * 1e-9)
    np.testing.assert_allclose(micromoles.values, POWER * joules_per_micromole, rtol=1e-4)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (CLEAN.replace("400,50.25", "400,about 50"), r"lamp.csv, row 4: power is 'about 50', not a number"),
        (CLEAN.replace("400,50.25", "400,"), "row 4: power is empty"),
        (CLEAN.replace("400,", "4OO,"), "row 4: the wavelength is '4OO'"),
        (CLEAN.replace(".", ","), "row 2: it has more cells"),
        (table("nm,power", "{},{}", ROWS[10:]), "covers 480–780 nm, too little of the visible range"),
        (table("nm,power", "{},{}", ROWS[:10] + ROWS[20:]), "no values between 470 and 580 nm"),
        ("pixel,counts\n" + "".join(f"{n},5\n" for n in range(1024)), "wavelengths start at 0"),
        (CLEAN + "400,1\n", "two different values at 400 nm"),
        (table("nm,power", "{},0"), "nowhere above zero"),
        ("F1,F2\nx,y\n", "no column of wavelengths"),
        (table("nm,desk,ceiling", "{0},{1},1"), r"holds 2 spectra; pick one, as in .*lamp.csv:desk"),
    ],
    ids=range(11),
)
def test_a_message_names_the_cause(saved, content, message):
    with pytest.raises(InputError, match=message):
        read_spectrum(saved(content))


def test_one_of_several_is_picked_by_name_whatever_the_others_hold(saved):
    path = saved(table("nm,Desk lamp,broken", "{0},{1},0"))
    np.testing.assert_array_equal(read_spectrum(f"{path}:desk_lamp").values, POWER)
    with pytest.raises(InputError, match="no 'desc lamp' among its 2 spectra; try Desk lamp"):
        read_spectrum(path, "desc lamp")


@given(
    st.sampled_from(list(SPELLINGS.values())),
    st.integers(0, 200),
    st.integers(0, 600),
    st.text(',;\n"0.e-x ', max_size=4),
)
def test_damage_gives_a_spectrum_or_a_message(tmp_path_factory, content, start, length, junk):
    path = tmp_path_factory.getbasetemp() / "damaged.csv"
    path.write_text(content[:start] + junk + content[start + length :], encoding="utf-8")
    with suppress(InputError):
        for spectrum in read_spectra(path).values():
            assert np.isfinite(spectrum.values).all() and (np.diff(spectrum.wavelengths_nm) > 0).all()


def test_a_public_library_with_ragged_ends(shared_data):
    lamps = read_spectra(shared_data / "illuminants/photobiology_lamps.csv")
    assert len(lamps) == 57
    assert len({lamp.wavelengths_nm[0] for lamp in lamps.values()}) > 1


@pytest.mark.parametrize(
    "top",
    [
        "wavelength_nm,PPFD",
        "nm,spectral PFD",
        "nm,Photon flux density",
        "nm,photons",
        "nm,E (µE/m2/s/nm)",
        "nm,lamp\n[nm],[umol m-2 s-1 nm-1]",
        '"FILE:T1"\n"REM: LAMP 2  (QNTM)"\n"INT: 10NM"',
        "Units: µmol/m²/s\nnm,lamp",
        "Lamp 3 in umol/(m2 s nm)\nnm,lamp",
        "Spectral photon irradiance\nnm,lamp",
    ],
)
def test_photons_become_energy(saved, top):
    np.testing.assert_allclose(read_spectrum(saved(table(top, "{},{}"))).values, POWER * 119.627 / NM)
