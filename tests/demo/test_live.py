"""The live page's server, through its addresses."""

import csv
import errno
import io
from types import SimpleNamespace

import numpy as np
import pytest
from matplotlib.path import Path

from whitepoint import calibration_store
from whitepoint.demo import flicker
from whitepoint.demo.live import live_app
from whitepoint.demo.state import bound_outline_xy
from whitepoint.estimation.light import Light
from whitepoint.spectra.grid import VISIBLE, WAVELENGTHS_NM, angle_deg
from whitepoint.spectra.lamps import at_lux, light_spectrum
from whitepoint.spectra.tolerances import random_unit

OWN_LIGHT = "sim://as7343?light=halogen:2900&unit=2&clock=fast"


def client_of(instrument):
    return live_app(instrument).test_client()


def state_when(client, wanted):
    state = client.get("/api/state").json
    for _ in range(200):
        if wanted(state):
            return state
        state = client.get(f"/api/state?after={state['version']}").json
    pytest.fail(f"still {state['status']}")


def arranged(client, **changes):
    assert client.patch("/api/studio", json=changes).status_code == 200
    return state_when(client, lambda state: not state["studio"]["measuring"])


@pytest.fixture
def client(start_instrument):
    return client_of(start_instrument())


def test_the_errors_shown_are_those_of_the_picture_and_the_estimate(client):
    state = arranged(client, lamp="FL11", second_lamp="daylight:6500", mix=0.25, paint="Red")
    truth = Light.from_spectrum(
        at_lux(light_spectrum("FL11"), 3) + at_lux(light_spectrum("daylight:6500"), 1)
    )
    pixels = np.frombuffer(client.get("/api/frame", query_string=state["studio"]["picture"]).data, np.float32)
    whites = {
        "uncorrected": Light.from_spectrum(light_spectrum("D65")).white_point(),
        "grey_world": pixels.reshape(-1, 3).mean(0, dtype=float),
        "ours": 1 / np.array(state["light"]["gains"]),
    }
    expected = {view: angle_deg(white, truth.white_point()) for view, white in whites.items()}
    assert state["studio"]["errors_deg"] == pytest.approx(expected, abs=0.01)
    assert state["studio"]["truth"]["xy"] == pytest.approx(truth.xy)
    assert state["light"]["tint"] == pytest.approx(3000 * state["light"]["duv"])


def test_an_estimate_is_not_scored_against_a_light_that_it_never_saw(start_instrument):
    client = client_of(instrument := start_instrument())
    with instrument.held_still():
        client.patch("/api/studio", json={"lamp": "HP1"})
        state = client.get("/api/state").json
    assert state["studio"]["errors_deg"]["ours"] is None
    assert state["studio"]["errors_deg"]["grey_world"] > 0


def test_in_incident_mode_the_sensor_faces_the_lamp(client):
    client.patch("/api/settings", json={"mode": "incident"})
    red, blue = (arranged(client, paint=paint, lux=500)["light"] for paint in ("Red", "Blue"))
    assert red["xy"] == pytest.approx(blue["xy"], abs=0.003)
    assert red["lux"] == pytest.approx(500, rel=0.3)


@pytest.mark.parametrize(
    ("changes", "status"),
    [({"lux": 0}, "dark"), ({"lux": 1e8}, "clipped"), ({"plugged": False}, "disconnected")],
)
def test_trouble_has_no_numbers_and_passes(client, changes, status):
    client.patch("/api/studio", json=changes)
    state = state_when(client, lambda state: state["status"] == status)
    assert state["light"] is None and state["studio"]["errors_deg"]["ours"] is None
    assert client.put("/api/reference").status_code == client.get("/api/spectrum.sp").status_code == 400
    assert arranged(client, lux=1000, plugged=True)["status"] == "ok"


def test_another_board_on_the_same_port_is_not_taken_for_the_first(start_instrument):
    client = client_of(instrument := start_instrument())
    client.patch("/api/studio", json={"plugged": False})
    state_when(client, lambda state: state["status"] == "disconnected")
    instrument.studio.port.board.unique_id = b"stranger"
    client.patch("/api/studio", json={"plugged": True})
    assert state_when(client, lambda state: "another board" in state["problem"])["light"] is None


def test_flicker_is_looked_for_again_when_the_light_changes(client, monkeypatch):
    monkeypatch.setattr(flicker, "STEADY_S", 0)
    for lamp, hz in (("FL2", 100), ("LED-B3", 0)):
        arranged(client, lamp=lamp)
        state = state_when(client, lambda state: state["reading"]["flicker_hz"] is not None)
        assert state["reading"]["flicker_hz"] == hz


def test_a_check_of_the_last_light_is_not_shown_for_the_next():
    watch = flicker.FlickerWatch()
    for level, checked, found_hz, shown_hz in (
        (1, False, None, None),
        (1, True, 100, 100),
        (1, True, None, 100),
        (2, True, 100, None),
    ):
        watch.update(SimpleNamespace(basic_counts=np.full(12, level), flicker_hz=found_hz), checked)
        assert watch.hz == shown_hz


def test_the_difference_from_a_reference_names_a_gel(client):
    client.patch("/api/settings", json={"mode": "incident"})
    client.patch("/api/settings", json={"gel_maker": "rosco"})
    arranged(client, lamp="daylight:5600")
    client.put("/api/reference")
    state = arranged(client, lamp="halogen:3200")
    assert state["reference"]["difference"]["mired_shift"] == pytest.approx(-134, abs=20)
    assert state["reference"]["difference"]["gels"][0][0] == "Rosco 3202 Full CTB"
    assert state["visibility"][-1]["normal"] > 1
    client.delete("/api/reference")
    assert client.get("/api/state").json["reference"] is None


def test_a_recording_is_one_that_estimate_reads(client, run_cli, tmp_path):
    client.post("/api/recording")
    assert "stop the recording" in client.patch("/api/settings", json={"mode": "incident"}).json["error"]
    shown = state_when(client, lambda state: state["recorded"] >= 3)["light"]
    saved = client.delete("/api/recording").json
    with client.get("/api/recording") as download:
        (copy := tmp_path / "copy.csv").write_bytes(download.data)
    rows = list(csv.DictReader(run_cli("estimate", copy, "--format", "csv").stdout.splitlines()))
    assert len(rows) == saved["readings"]
    assert min(abs(float(row["x"]) - shown["xy"][0]) for row in rows) < 2e-5


def test_a_full_disk_stops_the_recording_but_not_the_readings(start_instrument):
    client = client_of(instrument := start_instrument())

    def fail(reading):
        raise OSError(errno.ENOSPC, "No space left on device", "shoot.csv")

    instrument.recording = SimpleNamespace(write=fail, close=list, count=0)
    state = state_when(client, lambda state: state["recording_problem"])
    assert "No space left" in state["recording_problem"] and state["recorded"] is None
    assert instrument.next_sample().light.status == "ok"


def test_the_export_keeps_each_modes_level_in_its_own_column(client):
    client.patch("/api/settings", json={"mode": "incident"})
    arranged(client)
    first, *_, last = csv.DictReader(client.get("/api/readings.csv").text.splitlines())
    assert (first["mode"], first["lux"], last["mode"], last["reflected_lux"]) == ("scene", "", "incident", "")
    assert float(last["lux"]) > float(first["reflected_lux"]) > 0
    assert last["simulated"] == "true"


def test_calibrating_the_studios_sensor_finds_its_gains_and_stores_nothing(start_instrument, user_home):
    client = client_of(instrument := start_instrument())
    arranged(client, lamp="daylight:5600", paint="Red")
    assert "Noon sun" in client.post("/api/calibration").json["lines"][0]
    true_gains = random_unit("as7343", np.random.default_rng(1)).gains
    assert np.corrcoef(instrument.sensor.estimator.calibration.gains, true_gains)[0, 1] > 0.7
    assert not list(user_home.rglob("*.json"))
    client.delete("/api/calibration")
    assert not client.get("/api/state").json["calibrated"]


def test_a_boards_calibration_is_stored_and_replaced_only_when_asked(start_instrument):
    client = client_of(instrument := start_instrument(OWN_LIGHT))
    identity = instrument.sensor.board.identity
    assert "do not look like" in client.post("/api/calibration", data={"reference": "FL11"}).json["error"]
    assert client.post("/api/calibration", data={"reference": "halogen:2900"}).status_code == 200

    later = client_of(instrument)
    assert "tick the box" in later.post("/api/calibration", data={"reference": "A"}).json["error"]
    assert calibration_store.load(identity.board_id, identity.chip).references == ("halogen:2900",)
    rows = "".join(
        f"{nm},{power}\n" for nm, power in zip(WAVELENGTHS_NM, light_spectrum("halogen:2900"), strict=True)
    )
    upload = {
        "spectrum": (io.BytesIO(f"wavelength_nm,power\n{rows}".encode()), "../lamp.csv"),
        "replace": "on",
    }
    assert later.post("/api/calibration", data=upload).status_code == 200
    assert calibration_store.load(identity.board_id, identity.chip).references == ("lamp.csv",)


def test_bad_references_are_named(start_instrument):
    client = client_of(start_instrument(OWN_LIGHT))
    for form, words in (
        ({}, "either"),
        ({"reference": __file__}, "no known light"),
        ({"spectrum": (io.BytesIO(b"no numbers"), "my lamp.csv")}, "my lamp.csv"),
    ):
        assert words in client.post("/api/calibration", data=form).json["error"]


def test_bad_settings_are_refused_and_change_nothing(client):
    before = client.get("/api/state").json
    for path, sent in (
        ("studio", {"paint": "Red", "lamp": "/a/file"}),
        ("studio", {"lux": float("nan")}),
        ("studio", {"mix": "half"}),
        ("studio", {"paint": ["Red"]}),
        ("studio", {"ceiling": 1}),
        ("studio", [1]),
        ("settings", {"mode": "sideways"}),
        ("settings", {"gel_maker": "acme"}),
    ):
        response = client.patch(f"/api/{path}", json=sent)
        assert response.status_code == 400 and response.json["error"]
    after = client.get("/api/state").json
    assert (after["studio"]["settings"], after["mode"]) == (before["studio"]["settings"], "scene")


def test_the_drawn_bound_parts_smaller_errors_from_larger_ones():
    light = Light.from_spectrum(light_spectrum("blackbody:4000"))
    for kelvin in (3600, 4400):
        other = Light.from_spectrum(light_spectrum(f"blackbody:{kelvin}")[VISIBLE])
        error_deg = angle_deg(light.white_point(), other.white_point())
        assert Path(bound_outline_xy(light.spectrum, error_deg * 1.1)).contains_point(other.xy)
        assert not Path(bound_outline_xy(light.spectrum, error_deg * 0.9)).contains_point(other.xy)
