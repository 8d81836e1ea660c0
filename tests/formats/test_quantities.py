import io
from dataclasses import fields, replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from whitepoint.estimation.camera import TYPICAL_CAMERA
from whitepoint.estimation.estimator import Estimator
from whitepoint.estimation.quality import Quality
from whitepoint.formats import quantities
from whitepoint.formats.estimates import EstimateWriter, Setup
from whitepoint.formats.quantities import (
    MATRIX,
    QUALITY,
    SPECTRUM,
    Quantity,
    footnotes,
    number_text,
    readouts,
)
from whitepoint.spectra.lamps import at_lux, light_spectrum
from whitepoint.spectra.responses import nominal_response


@pytest.fixture(scope="module")
def setup():
    return Setup(Estimator.load("as7343", "incident"), TYPICAL_CAMERA)


@pytest.fixture(scope="module")
def lights(setup):
    """Two lamps, and darkness."""
    spectra = [at_lux(light_spectrum(name), lux) for name, lux in (("A", 500), ("FL2", 20_000), ("A", 0))]
    return setup.estimator.estimate(spectra @ nominal_response("as7343").T)


def table(setup, lights, extras=(), one_by_one=False):
    writer = EstimateWriter(text := io.StringIO(), "csv", setup, extras)
    if one_by_one:
        for light in lights:
            writer.write(light)
    else:
        writer.write_batch(lights, {})
    return pd.read_csv(io.StringIO(text.getvalue()))


def test_a_batch_gives_the_rows_that_its_lights_give(setup, lights):
    batch, single = (table(setup, lights, (QUALITY, MATRIX, SPECTRUM), each) for each in (False, True))
    pd.testing.assert_frame_equal(batch, single, rtol=1e-3, atol=2e-5)
    assert {field.name for field in fields(Quality)} < set(batch)
    assert batch.select_dtypes("number").iloc[2].isna().all()


def test_the_first_columns_keep_their_places(setup, lights):
    names = ",".join(table(setup, lights, [QUALITY]))
    assert names.startswith("x,y,cct_k,duv,r,g,b,uncertainty_deg,status,lux,red_gain,blue_gain,")


def test_one_entry_puts_a_figure_in_rows_and_in_words(setup, lights, monkeypatch):
    mired = Quantity(("mired",), "Warmth", lambda light, _: 1e6 / light.cct_k, "%.0f", unit="mired")
    monkeypatch.setattr(quantities, "QUANTITIES", (*quantities.QUANTITIES, mired))
    value = table(setup, lights).mired[0]
    assert value == pytest.approx(350, abs=15) and readouts(lights[0])[-1].text == f"{value:.0f} mired"


@pytest.mark.parametrize("calibrated", [False, True])
def test_levels_are_relative_until_they_are_calibrated(setup, lights, calibrated):
    lights = replace(lights, model_info=replace(lights.model_info, level_calibrated=calibrated))
    relative = {each.name for each in readouts(lights[0], None, [QUALITY]) if "relative" in each.text}
    assert relative == (set() if calibrated else {"lux", "ppfd_umol_m2_s", "melanopic_edi_lux"})
    assert ("relative" in " ".join(footnotes(lights[0]))) != calibrated
    assert table(setup, lights).level_scale[0] == ("calibrated" if calibrated else "relative")


def test_a_light_of_unknown_level_has_its_colour_alone(lights):
    names = {each.name for each in readouts(replace(lights[0], lux_at_sensor=None), None, [QUALITY])}
    assert "cct_k" in names and not names & {"lux", "ppfd_umol_m2_s"}


@given(st.floats(1e-9, 1e9))
def test_people_see_no_exponent(number):
    text = number_text("%.3g", number)
    assert "e" not in text and np.isclose(float(text), number, rtol=0.0051, atol=0)


def test_zero_has_no_minus_sign():
    assert number_text("%+.4f", -1e-6) == "+0.0000"
