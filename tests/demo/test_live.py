"""The live page's server, through its addresses."""

import csv
import errno
import io
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest

from whitepoint import calibration_store
from whitepoint.chips import CHANNELS, CHIPS
from whitepoint.demo import flicker
from whitepoint.demo.live import live_app
from whitepoint.demo.state import CAST_NAMES
from whitepoint.estimation.camera import TYPICAL_CAMERA, Camera
from whitepoint.estimation.light import Light
from whitepoint.integrations.chromaticity import interval_outline_xy
from whitepoint.spectra.grid import WAVELENGTHS_NM, angle_deg
from whitepoint.spectra.lamps import at_lux, light_spectrum
from whitepoint.spectra.observer import observer
from whitepoint.spectra.temperature import cct_duv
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


def exported(client):
    return list(csv.DictReader(client.get("/api/readings.csv").text.splitlines()))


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
        "uncorrected": Light.from_spectrum(light_spectrum("D65")).white_point(TYPICAL_CAMERA),
        "grey_world": pixels.reshape(-1, 3).mean(0, dtype=float),
        "ours": (ours := Light.from_spectrum(state["light"]["spectrum"])).white_point(TYPICAL_CAMERA),
    }
    expected = {view: angle_deg(white, truth.white_point(TYPICAL_CAMERA)) for view, white in whites.items()}
    assert state["studio"]["errors_deg"] == pytest.approx(expected, abs=0.01)
    assert state["studio"]["truth"]["xy"] == pytest.approx(truth.xy)
    matrix = np.array(state["studio"]["matrices"]["ours"]) * whites["ours"]
    assert matrix / matrix[0].sum() == pytest.approx(ours.colour_matrix(TYPICAL_CAMERA), abs=1e-3)


def test_closest_marks_the_cast_that_is_least_visible(client):
    for lamp, paint in (("blackbody:1900", "Moss"), ("daylight:6500", "Red"), ("HP1", "Sky")):
        state = arranged(client, lamp=lamp, paint=paint)
        steps = dict(zip(CAST_NAMES, (row["normal"] for row in state["visibility"]), strict=True))
        assert steps[state["studio"]["closest"]] == min(steps.values())


def test_no_figure_outlives_the_mode_that_made_it(start_instrument):
    client = client_of(instrument := start_instrument())
    with instrument.held_still():
        client.patch("/api/settings", json={"mode": "incident"})
        state = client.get("/api/state").json
    assert (state["mode"], state["status"], state["light"]) == ("incident", "measuring", None)


def test_an_estimate_is_not_scored_against_a_light_that_it_never_saw(start_instrument):
    client = client_of(instrument := start_instrument())
    with instrument.held_still():
        client.patch("/api/studio", json={"lamp": "HP1"})
        state = client.get("/api/state").json
    assert state["studio"]["errors_deg"]["ours"] is None
    assert state["studio"]["errors_deg"]["grey_world"] > 0


def test_in_incident_mode_the_sensor_faces_the_lamp(client):
    for setting in ({"mode": "incident"}, {"use": "sensor"}):
        assert client.patch("/api/settings", json=setting).status_code == 200
    red, blue = (arranged(client, paint=paint, lux=500)["light"] for paint in ("Red", "Blue"))
    assert red["xy"] == pytest.approx(blue["xy"], abs=0.003)
    assert float(red["figures"]["lux"]["value"].split()[0]) == pytest.approx(500, rel=0.3)


@pytest.mark.parametrize(
    ("changes", "status"),
    [({"lux": 0}, "dark"), ({"lux": 1e8}, "clipped"), ({"plugged": False}, "disconnected")],
)
def test_trouble_has_no_numbers_and_passes(client, changes, status):
    client.patch("/api/settings", json={"use": "sensor"})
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


def test_the_weaker_lamps_flicker_is_shown_and_exported(client, monkeypatch):
    monkeypatch.setattr(flicker, "STEADY_S", 0)
    client.patch("/api/settings", json={"mode": "incident"})
    arranged(client, lamp="LED-B3")
    assert state_when(client, lambda state: state["reading"]["flicker"])["reading"]["flicker"][:4] == "none"
    arranged(client, second_lamp="FL2", mix=0.4)
    state = state_when(client, lambda state: state["reading"]["flicker"])
    hz, percent = state["reading"]["flicker"].removesuffix("%").split(" Hz, ")
    assert (float(hz), float(percent)) == pytest.approx((100, 0.4 * 30), abs=4)
    client.get(f"/api/state?after={state['version']}")  # the next reading has no check of its own
    assert float(exported(client)[-1]["flicker_hz"]) == pytest.approx(100, abs=2)


def test_a_check_of_the_last_light_is_not_shown_for_the_next(start_instrument):
    watch, reading = flicker.FlickerWatch(), start_instrument().next_sample().reading
    for level, checked, found_hz, shown_hz in (
        (1, False, None, None),
        (1, True, 100, 100),
        (1, False, None, 100),
        (1, True, None, None),
        (2, True, 100, None),
    ):
        measured = replace(reading, counts=np.full(12, level), flicker_hz=found_hz)
        assert watch.update(measured, checked).flicker_hz == shown_hz


def test_the_same_lamp_needs_no_gel_after_a_calibration_or_a_switch(client):
    def shift_mired():
        return float(arranged(client)["reference"]["difference"]["mired_shift"]["value"])

    arranged(client, lamp="halogen:3200", paint="Blue")
    client.put("/api/reference")
    client.post("/api/calibration")
    assert abs(shift_mired()) < 9
    client.patch("/api/settings", json={"use": "sensor"})
    assert abs(shift_mired()) < 9
    client.patch("/api/settings", json={"mode": "incident"})
    assert arranged(client)["reference"] is None
    client.patch("/api/settings", json={"mode": "scene"})
    assert abs(shift_mired()) < 9


def test_the_difference_from_a_reference_names_a_gel(client):
    client.patch("/api/settings", json={"mode": "incident"})
    client.patch("/api/settings", json={"gel_maker": "rosco"})
    arranged(client, lamp="daylight:5600")
    client.put("/api/reference")
    state = arranged(client, lamp="halogen:3200")
    assert float(state["reference"]["difference"]["mired_shift"]["value"]) == pytest.approx(-134, abs=20)
    assert state["reference"]["difference"]["gels"]["value"] == "Rosco 3202 Full CTB"
    assert state["visibility"][-1]["normal"] > 1
    client.delete("/api/reference")
    assert client.get("/api/state").json["reference"] is None


@pytest.mark.parametrize("smooth", [True, False])
def test_estimate_gives_from_a_recording_what_the_page_showed(start_instrument, run_cli, tmp_path, smooth):
    client = client_of(instrument := start_instrument())
    client.patch("/api/settings", json={"smooth": smooth})
    arranged(client, paint="Ochre")
    with instrument.held_still():
        client.post("/api/recording")
        earlier = len(exported(client))
    for setting in ({"mode": "incident"}, {"smooth": not smooth}, {"use": "picture"}):
        assert "stop the recording" in client.patch("/api/settings", json=setting).json["error"]
    for paint in ("Red", "Blue", "Moss"):
        arranged(client, paint=paint)
    client.patch("/api/studio", json={"plugged": False})
    state_when(client, lambda state: state["status"] == "disconnected")
    arranged(client, paint="Plum", plugged=True)
    saved = client.delete("/api/recording").json["saved"]
    with client.get("/api/recording") as download:
        (copy := tmp_path / "copy.csv").write_bytes(download.data)
    assert copy.read_text().count("resumed") == 1
    rows = list(csv.DictReader(run_cli("estimate", copy, "--format", "csv").stdout.splitlines()))
    assert saved.startswith(f"Saved {len(rows)} readings")
    shown = exported(client)[earlier : earlier + len(rows)]
    again, shown = ([float(row["cct_k"] or 0) for row in table] for table in (rows, shown))
    assert again == pytest.approx(shown, rel=0.003)


def test_a_full_disk_stops_the_recording_but_not_the_readings(start_instrument):
    client = client_of(instrument := start_instrument())

    def fail(reading):
        raise OSError(errno.ENOSPC, "No space left on device", "shoot.csv")

    instrument.recorder.running = SimpleNamespace(write=fail, close=list, count=0)
    state = state_when(client, lambda state: state["recording_problem"])
    assert "No space left" in state["recording_problem"] and state["recorded"] is None
    assert instrument.next_sample().light.status == "ok"


def test_the_export_keeps_each_modes_level_in_its_own_column(client):
    client.patch("/api/settings", json={"mode": "incident"})
    arranged(client)
    first, *_, last = exported(client)
    assert (first["mode"], first["lux"], last["mode"], last["reflected_lux"]) == ("scene", "", "incident", "")
    assert float(last["lux"]) > float(first["reflected_lux"]) > 0
    assert last["simulated"] == "true"


def test_the_page_and_the_export_give_the_named_cameras_bound(start_instrument):
    client = client_of(instrument := start_instrument(OWN_LIGHT + "&noise=0"))
    instrument.camera = Camera("Narrow", observer() ** 4)
    light = instrument.next_sample().light
    with instrument.held_still():
        shown, row = client.get("/api/state").json["light"]["figures"], exported(client)[-1]
    assert shown["uncertainty_deg"]["value"] == f"under {float(row['uncertainty_deg']):.1f}°"
    assert abs(float(row["uncertainty_deg"]) - light.uncertainty_deg) > 0.2


@pytest.mark.parametrize("chip", CHIPS)
def test_the_page_works_on_every_chip(start_instrument, chip):
    client = client_of(start_instrument(f"sim://{chip}?clock=fast"))
    assert client.get("/api/setup").json["channels"] == list(CHANNELS[chip])
    assert arranged(client, lamp="daylight:5600", paint="Chalk")["studio"]["errors_deg"]["ours"] < 5


def test_calibrating_the_studios_sensor_finds_its_gains_and_stores_nothing(start_instrument, user_home):
    client = client_of(instrument := start_instrument())
    arranged(client, lamp="daylight:5600", paint="Red")
    assert "Noon sun" in client.post("/api/calibration").json["lines"][0]
    true_gains = np.exp(random_unit("as7343", np.random.default_rng(1)).deviations.log_gains)
    assert np.corrcoef(instrument.sensor.estimator.calibration.gains, true_gains)[0, 1] > 0.7
    assert not list(user_home.rglob("*.json"))
    client.delete("/api/calibration")
    assert not client.get("/api/state").json["calibrated"]


def test_a_boards_calibration_is_stored_and_replaced_only_when_asked(start_instrument):
    client = client_of(instrument := start_instrument(OWN_LIGHT))
    sensor = instrument.sensor
    assert "do not look like" in client.post("/api/calibration", data={"reference": "FL11"}).json["error"]
    assert client.post("/api/calibration", data={"reference": "halogen:2900"}).status_code == 200

    later = client_of(instrument)
    assert "tick the box" in later.post("/api/calibration", data={"reference": "A"}).json["error"]
    assert calibration_store.load(sensor.board_id, sensor.chip).references == ("halogen:2900",)
    rows = "".join(
        f"{nm},{power}\n" for nm, power in zip(WAVELENGTHS_NM, light_spectrum("halogen:2900"), strict=True)
    )
    upload = {
        "spectrum": (io.BytesIO(f"wavelength_nm,power\n{rows}".encode()), "../lamp.csv"),
        "replace": "on",
    }
    assert later.post("/api/calibration", data=upload).status_code == 200
    assert calibration_store.load(sensor.board_id, sensor.chip).references == ("lamp.csv",)


def test_a_calibration_that_cannot_be_stored_is_neither_used_nor_kept(start_instrument, user_home):
    client = client_of(start_instrument(OWN_LIGHT))
    (in_the_way := user_home / "calibrations").write_text("")
    assert client.post("/api/calibration", data={"reference": "A"}).status_code == 400
    assert not client.get("/api/state").json["calibrated"]
    in_the_way.unlink()
    lines = client.post("/api/calibration", data={"reference": "halogen:2900"}).json["lines"]
    assert lines[0].endswith("fitted to halogen:2900")
    state_when(client, lambda state: state["light"])
    assert exported(client)[-1]["calibration"] in lines[-1]


def test_a_light_too_dim_for_the_command_is_too_dim_for_the_page(start_instrument, run_cli):
    port = "sim://as7343?light=A&lux=0.1&clock=fast"
    assert "too dim" in run_cli("calibrate", "--port", port, "--reference", "A").stderr
    client = client_of(start_instrument(port))
    assert "too dim" in client.post("/api/calibration", data={"reference": "A"}).json["error"]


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
        ("settings", {"use": "neither"}),
    ):
        response = client.patch(f"/api/{path}", json=sent)
        assert response.status_code == 400 and response.json["error"]
    after = client.get("/api/state").json
    assert (after["studio"]["settings"], after["mode"]) == (before["studio"]["settings"], "scene")


def test_the_drawn_region_is_that_of_the_printed_intervals(start_instrument):
    light = start_instrument(OWN_LIGHT).next_sample().light
    x, y = interval_outline_xy(light).T
    cct_k, duv = cct_duv(np.c_[x, y, 1 - x - y]).T
    assert (cct_k.min(), cct_k.max()) == pytest.approx(light.cct_interval_k, rel=0.002)
    assert (duv.min(), duv.max()) == pytest.approx(light.duv_interval, abs=1e-4)
