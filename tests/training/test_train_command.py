import io
import os
import signal
import subprocess
import sys

import pandas as pd
import pytest

from whitepoint import Estimator, Light
from whitepoint.chips import CHIPS
from whitepoint.estimation.camera import TYPICAL_CAMERA
from whitepoint.spectra.grid import WAVELENGTHS_NM, angle_deg
from whitepoint.spectra.lamps import at_lux, light_spectrum
from whitepoint.spectra.responses import nominal_response
from whitepoint.spectra.shapes import bell, edge
from whitepoint.training.recipe import Recipe

QUICK = ["--samples", 150_000]


def write_curves(path, **curves):
    pd.DataFrame(curves, pd.Index(WAVELENGTHS_NM, name="wavelength_nm")).to_csv(path)
    return path


def test_the_same_seed_gives_the_same_file_and_none_is_overwritten(run_cli, tmp_path):
    command = ["train", "--sensor", "as7341", "--mode", "incident", "--samples", 10_000, "--output"]
    for name in "ab":
        assert "before quantising" in run_cli(*command, tmp_path / name).stdout
    assert (tmp_path / "a").read_bytes() == (tmp_path / "b").read_bytes()
    assert "--force" in run_cli(*command, tmp_path / "a").stderr


@pytest.mark.parametrize("chip", CHIPS)
@pytest.mark.parametrize("mode", ["scene", "incident"])
def test_the_shipped_models_have_the_default_recipe(chip, mode):
    stored, default = Estimator.load(chip, mode).model.recipe, Recipe(mode)
    assert [stored[key] for key in ("seed", "samples", "hidden_layers")] == [
        default.seed,
        default.samples,
        list(default.hidden_layers),
    ]


def test_a_greenhouse_gets_its_own_model(run_cli, tmp_path):
    grow_light, crop = (
        bell(450, 20) + 3 * bell(660, 22) + 0.1 * bell(560, 110),
        0.05 + 0.1 * bell(550, 60) + 0.5 * edge(715, 10),
    )
    lamps, leaves = (
        write_curves(tmp_path / "lamps.csv", grow=grow_light),
        write_curves(tmp_path / "crop.csv", leaf=crop),
    )
    done = run_cli(
        "train",
        "--sensor",
        "as7343",
        "--lamps",
        lamps,
        "--reflectances",
        leaves,
        *QUICK,
        "--output",
        tmp_path / "own.onnx",
    )
    assert done.returncode == 0
    counts, truth = (
        nominal_response("as7343") @ at_lux(grow_light * crop, 300),
        Light.from_spectrum(grow_light).white_point(TYPICAL_CAMERA),
    )
    own, shipped = (Estimator.load(name).estimate(counts) for name in (tmp_path / "own.onnx", "as7343"))
    assert own.status == "ok"
    assert angle_deg(own.white_point(TYPICAL_CAMERA), truth) < min(
        3, angle_deg(shipped.white_point(TYPICAL_CAMERA), truth)
    )


def test_another_sensor_is_trained_calibrated_and_read(run_cli, tmp_path):
    bands = {f"B{nm}": bell(nm, 40) for nm in range(430, 700, 50)}
    model, readings, unit = tmp_path / "six.onnx", tmp_path / "readings.csv", tmp_path / "unit.json"
    run_cli(
        "train",
        "--responses",
        write_curves(tmp_path / "six.csv", **bands),
        "--mode",
        "incident",
        *QUICK,
        "--output",
        model,
    )
    pd.DataFrame([{name: band @ light_spectrum("A") for name, band in bands.items()}]).to_csv(
        readings, index=False
    )
    assert (
        run_cli("calibrate", readings, "--model", model, "--reference", "A", "--output", unit).returncode == 0
    )
    done = run_cli("estimate", readings, "--model", model, "--calibration", unit, "--format", "csv")
    assert pd.read_csv(io.StringIO(done.stdout)).cct_k[0] == pytest.approx(2856, rel=0.08)


def test_photographs_become_training_data(run_cli, shared_data, tmp_path):
    photos = tmp_path / "photos.csv"
    pd.read_csv(shared_data / "photos/cube_plus.csv")[:40].to_csv(photos, index=False)
    camera = shared_data / "cameras/Canon_EOS_600D_380_780_5.json"
    for name, more in (
        ("plain", []),
        ("mixed", ["--photos", photos, "--camera", camera, "--own-share", 0.9]),
    ):
        run_cli("train", "--sensor", "as7341", "--samples", 50_000, *more, "--output", tmp_path / name)
    plain, mixed = (Estimator.load(tmp_path / name).model.recipe for name in ("plain", "mixed"))
    assert mixed["own_data"] == ["photos.csv"]
    assert mixed["int8_mean_error_deg"] < 0.8 * plain["int8_mean_error_deg"]


def test_an_unwritable_output_is_found_before_training(run_cli, tmp_path, monkeypatch):
    monkeypatch.setattr("whitepoint.training.build.build_model", lambda *_: pytest.fail("it trained"))
    (tmp_path / "file").touch()
    for output in (tmp_path / "absent" / "a.onnx", tmp_path / "file" / "a.onnx"):
        assert run_cli("train", "--sensor", "as7341", "--output", output).returncode == 1


@pytest.mark.skipif(sys.platform == "win32", reason="sends Ctrl-C to a process group")
def test_ctrl_c_ends_every_job_and_starts_no_more(whitepoint_command, tmp_path):
    command = [*whitepoint_command, "train", "--all", "--output", tmp_path]
    with subprocess.Popen(command, stderr=subprocess.PIPE, start_new_session=True) as process:
        shown = process.stderr.read(20)
        os.killpg(process.pid, signal.SIGINT)
        shown += process.stderr.read()  # ends once no worker holds the pipe
    assert process.returncode == 130 and b"Traceback" not in shown and b"as7343" not in shown
    assert not list(tmp_path.iterdir())
