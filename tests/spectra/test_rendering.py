import numpy as np
import pandas as pd
import pytest

from whitepoint.spectra.action_spectra import per_lux
from whitepoint.spectra.grid import VISIBLE, VISIBLE_NM
from whitepoint.spectra.lamps import light_spectrum
from whitepoint.spectra.observer import observer
from whitepoint.spectra.rendering import rendering_indices
from whitepoint.spectra.science import colour

pytestmark = pytest.mark.filterwarnings("ignore")


@pytest.mark.parametrize("name", ["A", "D65", "FL2", "FL11", "LED-B1", "LED-B4", "LED-RGB1", "HP1", "HP4"])
def test_the_indices_are_colour_sciences(name):
    spectrum = light_spectrum(name)[VISIBLE]
    theirs = colour.SpectralDistribution(spectrum, VISIBLE_NM)
    tm30 = colour.colour_fidelity_index(theirs, additional_data=True, method="ANSI/IES TM-30-18")
    ra, rf, rg, *ssi = rendering_indices(spectrum[None])[0]
    assert ra == pytest.approx(colour.colour_rendering_index(theirs), abs=0.35)
    assert (rf, rg) == pytest.approx((tm30.R_f, tm30.R_g), abs=0.15)
    for ours, reference in zip(ssi, ("D55", "ISO 7589 Studio Tungsten"), strict=True):
        assert ours == pytest.approx(
            colour.spectral_similarity_index(theirs, colour.SDS_ILLUMINANTS[reference]), abs=0.8
        )


def test_daylight_has_its_published_photons_and_melanopic_ratio():
    ppfd, melanopic = per_lux(light_spectrum("D65")[VISIBLE])
    assert melanopic == pytest.approx(1, abs=0.002) and 1 / ppfd == pytest.approx(55, abs=1.5)


def test_the_melanopic_curve_is_the_cies(shared_data):
    table = pd.read_csv(shared_data / "cie_s026_melanopic.csv", index_col=0).iloc[:, 0]
    spectrum = light_spectrum("FL11")[VISIBLE]
    wanted = (
        spectrum @ np.interp(VISIBLE_NM, table.index, table) / 1.3262e-3 / (683 * observer()[1] @ spectrum)
    )
    assert per_lux(spectrum)[1] == pytest.approx(wanted, rel=1e-3)
