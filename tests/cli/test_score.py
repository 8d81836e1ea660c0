import io

import numpy as np
import pandas as pd
import pytest

from whitepoint.chips import CHANNELS
from whitepoint.spectra.grid import WAVELENGTHS_NM
from whitepoint.spectra.lamps import light_spectrum
from whitepoint.spectra.responses import nominal_response

LAMPS = ["D65", "FL2", "LED-B3"]


def write_curves(path, names, curves):
    pd.DataFrame(np.transpose(curves), pd.Index(WAVELENGTHS_NM, name="nm"), names).to_csv(path)
    return path


@pytest.fixture
def score(run_cli):
    def run(*arguments):
        done = run_cli("score", *arguments, "--format", "csv")
        assert done.returncode == 0, done.stderr
        return pd.read_csv(io.StringIO(done.stdout)), done.stderr

    return run


@pytest.fixture
def lamps(tmp_path):
    return write_curves(tmp_path / "lamps.csv", LAMPS, [light_spectrum(name) for name in LAMPS])


@pytest.fixture
def readings(tmp_path):
    counts = [nominal_response("as7343") @ light_spectrum(name) for name in LAMPS]
    return pd.DataFrame(counts, columns=CHANNELS["as7343"]).assign(lamp=LAMPS)


def test_it_needs_no_data_and_says_that_it_is_simulated(score):
    rows, notes = score("--sensor", "as7343", "--mode", "scene")
    assert "Simulated" in notes and "trained on variations" in notes
    assert (rows.mean_deg < rows.matrix_mean_deg)[rows.cases != "two lights"].all()


def test_own_lamps_through_measured_responses(score, lamps, tmp_path):
    warm = nominal_response("as7343") * (WAVELENGTHS_NM / 560) ** 0.6
    responses = write_curves(tmp_path / "unit.csv", CHANNELS["as7343"], warm)
    rows, _ = score("--sensor", "as7343", "--mode", "incident", "--lamps", lamps, "--responses", responses)
    errors_deg = rows.query("cases == 'one light'").set_index("calibrated_on").mean_deg
    assert errors_deg["daylight"] < 0.5 * errors_deg["nothing"]


def test_real_readings_find_their_spectra_by_name_or_in_order(score, lamps, readings, tmp_path):
    readings[::-1].to_csv(tmp_path / "named.csv", index=False)
    readings.drop(columns="lamp").to_csv(tmp_path / "ordered.csv", index=False)
    named, ordered = (
        score(tmp_path / name, "--references", lamps, "--mode", "incident")[0].set_index("reference")
        for name in ("named.csv", "ordered.csv")
    )
    pd.testing.assert_frame_equal(named.loc[ordered.index], ordered)
    assert ordered.mean_deg["all"] == pytest.approx(ordered.mean_deg[LAMPS].mean(), abs=0.01)
    assert ordered.mean_deg.max() < 2.5


@pytest.mark.parametrize(
    ("change", "message"),
    [(lambda rows: rows.assign(lamp=["D65", "FL2", "LED"]), "no spectrum named 'LED'"),
     (lambda rows: rows.drop(columns="lamp")[:2], "3 spectra for 2 readings")],
)  # fmt: skip
def test_readings_that_match_no_spectrum_are_refused(run_cli, lamps, readings, tmp_path, change, message):
    change(readings).to_csv(tmp_path / "log.csv", index=False)
    assert (
        message in run_cli("score", tmp_path / "log.csv", "--references", lamps, "--mode", "incident").stderr
    )


def test_the_public_data_need_their_variable(run_cli, monkeypatch):
    monkeypatch.delenv("WHITEPOINT_DATA", raising=False)
    assert "WHITEPOINT_DATA" in run_cli("score", "--data", "public").stderr
