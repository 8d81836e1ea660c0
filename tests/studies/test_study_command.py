import csv
import io
import json

import numpy as np
import pytest
from PIL import Image

from whitepoint.cli import study_inputs
from whitepoint.spectra.grid import angle_deg
from whitepoint.studies import band_search, regressors

FAST = ("--regressor", "kernel-ridge", "--format", "csv")


@pytest.fixture(autouse=True)
def scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def one_setting(monkeypatch):
    """No grid search, which would take most of a sweep's time."""
    settings = {"kernel": "rbf", "gamma": 0.1, "alpha": 0.02}
    monkeypatch.setattr(regressors, "best_settings", lambda *_: settings)


def rows_of(done):
    assert done.returncode == 0, done.stderr
    return list(csv.DictReader(io.StringIO(done.stdout)))


def means(done):
    return {row["method"]: float(row["mean"]) for row in rows_of(done)}


def test_compare_on_a_table(run_cli, photo_table, camera_file, scenes):
    done = run_cli("study", "compare", photo_table, "--camera", f"{camera_file}:A", *FAST)
    assert done.stdout.startswith("method,mean,median,p95\n")
    grey_world = angle_deg(scenes.mean_colours, scenes.white_points)[:48].mean()
    assert list(means(done)) == ["grey-world", "kernel-ridge"]
    assert means(done)["grey-world"] == pytest.approx(grey_world, abs=0.02)
    assert "simulated" in done.stderr
    assert "3/3" in done.stderr


def test_compare_across_data_sets_with_images(run_cli, photo_table, camera_file, image_folder):
    done = run_cli(
        *("study", "compare", photo_table, "--camera", f"{camera_file}:B", *FAST),
        *("--test", image_folder, "--test-camera", f"{camera_file}:A"),
    )
    assert means(done)["grayness-index"] < 0.1
    assert means(done)["kernel-ridge"] < means(done)["grey-world"]


def test_design(run_cli, photo_table, camera_file, tmp_path, one_setting):
    rows = rows_of(run_cli("study", "design", photo_table, "--camera", f"{camera_file}:A", *FAST))
    assert {(int(row["channels"]), int(row["width_nm"])) for row in rows[:-3]} == {
        (count, width) for count in range(4, 17, 2) for width in (10, 20, 30)
    }
    assert [row["sensor"] for row in rows[-3:]] == ["AS7341", "AS7343", "TCS3448"]
    assert sum(float(row["noisy_deg"]) - float(row["clean_deg"]) for row in rows) > 0
    assert Image.open(tmp_path / "design.png").width > 500


def test_channels_without_photos(run_cli, tmp_path, monkeypatch, one_setting):
    monkeypatch.setattr(study_inputs, "GENERATED_SCENES", 100)
    done = run_cli("study", "channels", "--sensor", "as7341", "--plot", "a.svg", *FAST)
    assert [row["channel"] for row in rows_of(done) if row["family"] == "daylight"][-2:] == ["Clear", "NIR"]
    assert "generated" in done.stderr
    assert "<svg" in (tmp_path / "a.svg").read_text()


def test_search_with_a_users_lamps(run_cli, tmp_path, scenes, monkeypatch, one_setting):
    monkeypatch.setattr(study_inputs, "GENERATED_SCENES", 50)
    monkeypatch.setattr(band_search, "SEARCH_SCENES", 100)
    lamps = scenes.lights[scenes.families == "daylight"][:4]
    np.savetxt("lamps.csv", np.column_stack([np.arange(350, 1051, 5), lamps.T]), "%.6g", ",")
    even, found = rows_of(run_cli("study", "search", "--channels", 4, "--lamps", "lamps.csv", *FAST))
    assert (even["centres_nm"], found["left_out_lamps"]) == ("420 500 580 660", "4")
    gain_deg = float(even["left_out_deg"]) - float(found["left_out_deg"])
    assert float(found["gain_deg"]) == pytest.approx(gain_deg, abs=0.002)
    assert (tmp_path / "search.png").exists()


@pytest.mark.parametrize(("give", "count"), [("readings", 14), ("lights", 141), ("reflectances", 141)])
def test_convert(run_cli, image_folder, camera_file, give, count):
    done = run_cli(
        "study", "convert", image_folder, "--camera", f"{camera_file}:A", "--give", give, "--format", "json"
    )
    rows = [json.loads(line) for line in done.stdout.splitlines()]
    assert [row["image"] for row in rows] == [str(index) for index in range(12)]
    assert sum(name.endswith("nm") for name in rows[0]) == count


def test_a_figure_is_replaced_only_when_asked(run_cli, tmp_path):
    (tmp_path / "round-trip.png").write_text("mine")
    assert "--force" in run_cli("study", "round-trip").stderr
    assert (tmp_path / "round-trip.png").read_text() == "mine"
    assert len(rows_of(run_cli("study", "round-trip", "--force", "--format", "csv"))) == 24
    assert Image.open(tmp_path / "round-trip.png").width > 500


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("compare photos.csv", "with --camera"),
        ("compare photos.csv --camera cameras.csv", "2 cameras; pick one"),
        ("compare photos.csv:C --camera cameras.csv:A", "has no 'C'"),
        ("compare photos.csv:A --camera matrix.txt", "only a matrix"),
        ("compare missing.csv --camera cameras.csv:A", "missing.csv"),
        ("compare few.csv --camera cameras.csv:A", "too few"),
        ("compare photos.csv --camera cameras.csv:A --test photos.csv:B", "with --test-camera"),
        ("compare photos.csv --camera cameras.csv:A --test-camera cameras.csv:B", "go with --test"),
        ("design --plot design.doc", "ends in"),
        ("design --plot nowhere/design.png", "no folder"),
        ("channels --reflectances cameras.csv", "go with PHOTOS"),
    ],
)
def test_a_mistake_is_one_line(run_cli, photo_table, camera_file, tmp_path, arguments, message):
    (tmp_path / "matrix.txt").write_text("1 0 0\n0 1 0\n0 0 1\n")
    (tmp_path / "few.csv").write_text("".join(photo_table.read_text().splitlines(keepends=True)[:5]))
    done = run_cli("study", *arguments.split())
    assert done.returncode
    assert (done.stdout, done.stderr.count("\n")) == ("", 1)
    assert message in done.stderr


def test_cube_plus_is_within_the_papers_range(run_cli, shared_data):
    camera = shared_data / "cameras/Canon_EOS_600D_380_780_5.json"
    done = run_cli("study", "compare", shared_data / "photos/cube_plus.csv", "--camera", camera, *FAST)
    assert means(done)["kernel-ridge"] < 0.7
