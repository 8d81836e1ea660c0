"""Spells, the evidence to use, and the hour of daylight saving."""

import json
from datetime import datetime, timedelta

import numpy as np
import pytest

from tests.fixtures.raw_files import write_raw
from tests.fixtures.recordings import START, write_recording
from whitepoint.estimation.camera import TYPICAL_CAMERA, Camera
from whitepoint.integrations.balance import Batch, Settings
from whitepoint.integrations.given_light import given_light
from whitepoint.integrations.timeline import Timeline
from whitepoint.spectra.grid import VISIBLE, angle_deg
from whitepoint.spectra.lamps import at_lux, light_spectrum
from whitepoint.spectra.responses import nominal_response
from whitepoint.spectra.surfaces import colour_checker, measured_reflectances

HEADER = "time,F1,F2,FZ,F3,F4,FY,F5,FXL,F6,F7,F8,NIR\n"


def scene(seed):
    """Twelve surfaces, and twelve with the opposite colours, in light and shade."""
    rng = np.random.default_rng(seed)
    surfaces = rng.choice(measured_reflectances()[:, VISIBLE], 12) * rng.uniform(0, 0.8, (12, 1))
    return np.hstack([0.1 + surfaces, 0.9 - surfaces]).reshape(4, 6, -1) * rng.uniform(0.3, 1, (4, 6, 1))


def shoot(folder, lights_at_s, start=START, reflectances=None):
    for number, (seconds, light) in enumerate(lights_at_s.items()):
        tags = {"Photo.DateTimeOriginal": f"{start + timedelta(seconds=seconds):%Y:%m:%d %H:%M:%S}"}
        write_raw(
            folder / f"{number:02}.dng",
            light,
            tags,
            reflectances=scene(number) if reflectances is None else reflectances,
        )
    return folder


def write_table(path, spectra_at):
    counts = {time: nominal_response("as7343") @ spectrum for time, spectrum in spectra_at.items()}
    path.write_text(HEADER + "".join(f"{time},{','.join(map(str, row))}\n" for time, row in counts.items()))
    return path


def lamp(name):
    return at_lux(light_spectrum(name), 500)


def balance(folder, light, **settings):
    return Batch(folder, light, Settings(to="xmp", **settings)).run()


def error_deg(outcome, light):
    return angle_deg(np.reciprocal(outcome.gains), given_light(light).white_point(TYPICAL_CAMERA))


@pytest.mark.parametrize("use", ["sensor", "both"])
def test_six_views_of_one_lamp_get_one_setting(tmp_path, use):
    patches = np.array(list(colour_checker().values()))
    views = 0.7 * patches[[21, 1, 2, 3, 6, 5]] + 0.3 * patches[21]
    readings = {
        (START + timedelta(seconds=index / 2)).isoformat(): lamp("LED-B3") * views[index // 20]
        for index in range(120)
    }
    timeline = Timeline.load(write_table(tmp_path / "pan.csv", readings), mode="scene")
    outcomes = balance(shoot(tmp_path, dict.fromkeys(range(5, 60, 10), "LED-B3")), timeline, use=use)
    assert len({(outcome.spell, outcome.sliders) for outcome in outcomes}) == 1
    assert error_deg(outcomes[0], "LED-B3") < 3.5


def test_another_room_starts_a_spell_and_the_report_shows_it(tmp_path, run_cli):
    recording = write_recording(tmp_path / "shoot.csv", {s: "A" if s < 30 else "D65" for s in range(60)})
    shoot(tmp_path, {5: "A", 28: "A", 31: "D65", 50: "D65"})
    result = run_cli("balance", tmp_path, "--recording", recording, "--to=xmp", "--format=json")
    rows = [json.loads(row) for row in result.stdout.splitlines()]
    assert [row["spell"] for row in rows] == [1, 1, 2, 2]
    assert [row["cct_k"] for row in rows] == pytest.approx([2856, 2856, 6504, 6504], 0.08)
    assert "Spell 2: " in result.stderr


def test_a_sunset_is_followed(tmp_path):
    def light(seconds):
        return f"blackbody:{1e6 / (180 + seconds / 10):.0f}"

    recording = write_recording(tmp_path / "shoot.csv", {s: light(s // 10 * 10) for s in range(0, 1500, 2)})
    lights = {s: light(s) for s in range(100, 1500, 200)}
    outcomes = balance(shoot(tmp_path, lights), Timeline.load(recording))
    assert max(map(error_deg, outcomes, lights.values())) < 2


def test_pictures_alone_need_no_board(tmp_path, run_cli):
    shoot(tmp_path, {10 * number: "A" if number < 3 else "D65" for number in range(6)})
    write_raw(tmp_path / "black.dng", reflectances=np.zeros((4, 6, 81)))
    result = run_cli("balance", tmp_path, "--use=picture", "--to=xmp", "--format=json")
    *rows, black = [json.loads(row) for row in result.stdout.splitlines()]
    assert [row["spell"] for row in rows] == [1, 1, 1, 2, 2, 2]
    assert [row["cct_k"] for row in rows] == pytest.approx([2856] * 3 + [6504] * 3, 0.2)
    assert black["status"] == "skipped" and "does not show the light" in black["note"]


def test_the_picture_carries_on_while_the_sensor_is_covered(tmp_path):
    recording = write_recording(tmp_path / "shoot.csv", dict.fromkeys(range(20), "dark"))
    (outcome,) = balance(shoot(tmp_path, {10: "A"}), Timeline.load(recording))
    assert "picture alone" in outcome.note and error_deg(outcome, "A") < 4


def test_a_shoot_of_unlike_scenes_trims_its_camera(tmp_path, run_cli):
    shoot(tmp_path, dict.fromkeys(range(24), "D50"))
    recording = write_recording(tmp_path / "shoot.csv", dict.fromkeys(range(24), "D50"))
    wrong = TYPICAL_CAMERA.scaled([1.06, 1, 0.94])
    wrong.save(tmp_path / "wrong.json")
    options = "--recording", recording, "--to=xmp", "--camera", tmp_path / "wrong.json", "--save-camera"

    assert run_cli("balance", tmp_path, *options, tmp_path / "mine.json").returncode == 0
    cameras = TYPICAL_CAMERA, wrong, Camera.load(tmp_path / "mine.json")
    truth, before, after = (given_light("D50").white_point(camera) for camera in cameras)
    assert angle_deg(after, truth) < 0.6 * angle_deg(before, truth)
    too_few = run_cli("balance", tmp_path / "00.dng", *options, tmp_path / "none.json")
    assert too_few.returncode == 1 and "unlike scenes" in too_few.stderr


@pytest.fixture
def autumn_night(tmp_path):
    """The clocks go back, and 02:30 comes twice: under tungsten, and then under daylight."""
    times = {"02:30:00+02:00": "A", "02:30:00+01:00": "D65", "03:30:00+01:00": "D65"}
    return write_table(
        tmp_path / "night.csv", {f"2026-10-25T{time}": lamp(name) for time, name in times.items()}
    )


@pytest.mark.parametrize("light", ["A", "D65"])
def test_the_picture_tells_which_side_of_a_clock_change_the_camera_is_on(tmp_path, autumn_night, light):
    shoot(tmp_path, {0: light}, datetime(2026, 10, 25, 2, 30))
    (outcome,) = balance(tmp_path, Timeline.load(autumn_night, mode="incident"), use="sensor")
    assert error_deg(outcome, light) < 2


def test_where_no_picture_tells_the_user_is_asked(tmp_path, autumn_night):
    shoot(tmp_path, {0: "A"}, datetime(2026, 10, 25, 2, 30), reflectances=np.full((4, 6, 81), 0.2))
    (outcome,) = balance(tmp_path, Timeline.load(autumn_night, mode="incident"))
    assert outcome.status == "skipped" and "--clock-offset 0h or --clock-offset -1h" in outcome.note
    for offset_s, light in ((0, "A"), (-3600, "D65")):
        assert error_deg(balance(tmp_path, Timeline.load(autumn_night, offset_s, "incident"))[0], light) < 2


def test_a_camera_left_on_winter_time_is_noticed(tmp_path):
    lights = {s: "A" if s < 3600 else "D65" for s in range(0, 7200, 5)}
    recording = write_recording(tmp_path / "shoot.csv", lights)
    outcomes = balance(shoot(tmp_path / "late", {600: "D65", 900: "D65"}), Timeline.load(recording))
    assert all(outcome.status == "skipped" and "--clock-offset -1h" in outcome.note for outcome in outcomes)
    outcomes = balance(shoot(tmp_path / "right", {600: "A", 900: "A"}), Timeline.load(recording))
    assert max(error_deg(outcome, "A") for outcome in outcomes) < 2
