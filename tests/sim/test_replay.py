import csv
import io

import numpy as np
import pytest

from whitepoint.estimation.estimator import Estimator
from whitepoint.sim.replay import replay_spectra
from whitepoint.sim.replay_rig import Rig
from whitepoint.spectra.grid import VISIBLE, VISIBLE_NM
from whitepoint.spectra.lamps import light_spectrum, measured_lamps
from whitepoint.spectra.science import colour


@pytest.fixture
def replay(run_cli):
    def rows(*arguments):
        result = run_cli("replay", *arguments, "--format", "csv")
        assert result.returncode == 0, result.stderr
        return list(csv.DictReader(io.StringIO(result.stdout)))

    return rows


def table(path, spectra):
    with path.open("w", newline="") as file:
        csv.writer(file).writerows([["nm", *spectra], *zip(VISIBLE_NM, *spectra.values(), strict=True)])
    return path


def visible(name):
    return light_spectrum(name)[VISIBLE]


@pytest.mark.parametrize("chip", ["as7341", "as7343"])
@pytest.mark.parametrize("mode", ["scene", "incident"])
def test_every_lamp_agrees_with_the_direct_computation(chip, mode):
    with Rig.open(chip=chip, noise=0) as rig:
        played = replay_spectra(rig, Estimator.load(chip, mode), measured_lamps())
    assert 0 < played.direct_deg.max() < 0.1


def test_a_fault_on_the_way_shows_in_the_agreement():
    with Rig.open(noise=0) as rig:
        chip = rig.stage.bus.chip
        chip._on_diodes = lambda counts: counts | {"F6": counts["F6"] * 0.9}
        played = replay_spectra(rig, Estimator.load("as7343", "incident"), {"D65": light_spectrum("D65")})
    assert played.direct_deg[0] > 0.1


def test_error_is_the_angle_that_colour_science_gives(replay, tmp_path):
    names = ["A", "FL2", "LED-B3"]
    path = table(tmp_path / "lamps.csv", {name: 1e-3 * visible(name) for name in names})
    camera = colour.MSDS_CAMERA_SENSITIVITIES["Nikon 5100 (NPL)"].values * [0.6, 1, 0.9]
    curves = table(tmp_path / "camera.csv", dict(zip("RGB", camera.T, strict=True)))
    rows = replay(path, "--port", "sim://as7341", "--mode", "incident", "--camera", curves)
    assert [(row["name"], row["mode"], row["simulated"]) for row in rows] == [
        (n, "incident", "true") for n in names
    ]
    for row in rows:
        true = colour.SDS_ILLUMINANTS[row["name"]][VISIBLE_NM] @ camera
        found = np.array([float(row[part]) for part in "rgb"])
        angle_deg = np.degrees(np.arccos(true @ found / np.linalg.norm(true) / np.linalg.norm(found)))
        assert float(row["error_deg"]) == pytest.approx(angle_deg, abs=0.01)


def test_without_a_file_the_measured_lamps_are_played(run_cli):
    lines = run_cli("replay").stdout.splitlines()
    assert lines[0].startswith("Simulated AS7343")
    assert len(lines) == 2 + len(measured_lamps()) + 4


def test_spectrometer_exports(replay, shared_data):
    exports = [
        path for path in sorted((shared_data / "exports").iterdir()) if path.suffix not in (".md", ".dng")
    ]
    rows = replay(*exports, "--mode", "incident")
    assert len(rows) >= len(exports)
    assert np.median([float(row["error_deg"]) for row in rows]) < 3


def test_level_and_surface(replay):
    for lux, status in ((0, "dark"), (1e7, "clipped")):
        (row,) = replay("A", "--lux", lux)
        assert (row["status"], row["x"], row["error_deg"]) == (status, "", "")
    (grey,), (red,) = (replay("D65", "--mode", "incident", "--scene", scene) for scene in ("grey", "red"))
    assert float(red["error_deg"]) > 10 > float(grey["error_deg"])


@pytest.fixture
def recording(run_cli, tmp_path):
    def record(options, *arguments):
        path = tmp_path / "recording.csv"
        result = run_cli(
            "record", path, "--port", f"sim://as7341?clock=fast&{options}", "--count", 3, *arguments
        )
        assert result.returncode == 0, result.stderr
        return path

    return record


def test_recording_is_played_with_its_own_chip_and_mode(replay, recording):
    path = recording("light=FL2", "--mode", "incident")
    rows = replay(path)
    assert [(row["mode"], row["error_deg"]) for row in rows] == [("incident", "")] * 3
    assert all(float(row["direct_deg"]) < 0.1 for row in rows)
    assert all(float(row["error_deg"]) < 3 for row in replay(path, "--reference", "FL2"))


def test_clipped_recording_does_not_come_back_as_a_light(replay, recording):
    rows = replay(recording("lux=2000", "--gain", 512))
    assert [(row["status"], row["x"]) for row in rows] == [("clipped", "")] * 3


def test_report_keeps_names_as_text_and_replaces_nothing_unasked(run_cli, tmp_path):
    path = table(tmp_path / "lamps.csv", {"<script>x</script>": visible("A"), "=1+1": visible("FL2")})
    report = tmp_path / "report.html"
    assert (
        ",'=1+1,"
        in "," + run_cli("replay", path, "--report", report, "--format", "csv").stdout.splitlines()[2]
    )
    page = report.read_text(encoding="utf-8")
    assert "<script" not in page
    assert "&lt;script&gt;x" in page
    assert (page.count("data:image/png"), page.count("<tr>"), "Simulated" in page) == (2, 3, True)
    assert "--force" in run_cli("replay", path, "--report", report).stderr
    assert "another name" in run_cli("replay", path, "--report", path, "--force").stderr


@pytest.mark.parametrize("options", ["light=A", "lux=0"])
def test_report_of_a_recording(run_cli, recording, tmp_path, options):
    assert run_cli("replay", recording(options), "--report", tmp_path / "report.html").returncode == 0
    assert (tmp_path / "report.html").read_text(encoding="utf-8").count("<tr>") == 4


@pytest.mark.parametrize(
    "arguments, cause",
    [
        (["no-such.csv"], "neither a spectrum file"),
        (["A", "--reference", "A"], "for a recording"),
        (["A", "--port", "sim://as7343?light=FL2"], "its own light"),
        (["A", "--lux", "nan"], "lux"),
        (["RECORDING", "A"], "replay it alone"),
        (["RECORDING", "--port", "sim://as7343"], "sim://as7341"),
        (["RECORDING", "--lux", 5], "own level"),
    ],
)
def test_mistakes(run_cli, recording, arguments, cause):
    path = recording("")
    result = run_cli("replay", *(path if word == "RECORDING" else word for word in arguments))
    assert (result.returncode != 0, result.stdout, result.stderr.count("\n")) == (True, "", 1)
    assert cause in result.stderr
