import json

import numpy as np
import pytest
from PIL import Image

import whitepoint
from tests.fixtures.mosaics import CAMERA, mosaic, true_white
from whitepoint.errors import InputError
from whitepoint.estimation.pictures.chroma import rgb_of
from whitepoint.estimation.pictures.features import CONTEXT_FEATURES, PIXEL_FEATURES, describe_pixels
from whitepoint.estimation.pictures.model import PictureModel
from whitepoint.spectra.grid import angle_deg
from whitepoint.training.photo_sets import read_photos
from whitepoint.training.pictures import build
from whitepoint.training.pictures.export import export_networks
from whitepoint.training.pictures.network import forward, initial_weights
from whitepoint.training.pictures.objective import angles_deg, loss


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture
def inputs(rng):
    return rng.normal(size=(4, PIXEL_FEATURES, 30)), rng.normal(size=(4, CONTEXT_FEATURES))


@pytest.fixture
def sheet_table(tmp_path, rng):
    """60 photos, ten to a row of the sheet."""
    lamps = ["daylight:5400", "daylight:5400", "A"] * 20
    tiles = np.array([mosaic(lamp, rng) for lamp in lamps])
    roots = (255 * np.sqrt(tiles / tiles.max())).round().astype(np.uint8)
    sheet = roots.reshape(6, 10, 64, 64, 3).swapaxes(1, 2).reshape(384, 640, 3)
    Image.fromarray(sheet).save(tmp_path / "set.webp", lossless=True, method=0)
    whites = [true_white(lamp) for lamp in lamps]
    np.savetxt(tmp_path / "set.csv", whites, "%.5f", ",", header="gt_r,gt_g,gt_b", comments="")
    return tmp_path / "set.csv"


def test_the_networks_gradient_is_its_slope(inputs, rng):
    weights = {name: values.astype(float) for name, values in initial_weights(rng).items()}
    outputs, backward = forward(weights, *inputs)
    slope = rng.normal(size=outputs.shape)
    for name, gradient in backward(slope).items():
        step = 1e-7 * rng.normal(size=gradient.shape)
        moved = forward(weights | {name: weights[name] + step}, *inputs)[0]
        assert ((moved - outputs) * slope).sum() == pytest.approx((gradient * step).sum(), rel=1e-3), name


def test_the_losses_gradient_is_its_slope(rng, monkeypatch):
    outputs, wanted, chroma = rng.normal(size=(9, 4)), *rng.normal(0, 0.1, (2, 9, 2))
    truth = wanted, chroma, rng.uniform(1, 9, 9), np.arange(9) < 3
    for columns in ([0, 0, 1, 1], [1, 1, 0, 0]):
        step = 1e-7 * rng.normal(size=outputs.shape) * columns
        value, gradient = loss(outputs, *truth)
        assert loss(outputs + step, *truth)[0] - value == pytest.approx((gradient * step).sum(), rel=1e-3)
        # The bound's loss is kept from pulling on the correction, so it is left out of that check.
        monkeypatch.setattr("whitepoint.training.pictures.objective._BOUND_WEIGHT", 0)


def test_the_losses_angle_is_the_angle(rng):
    chroma, miss = rng.normal(-0.4, 0.3, (20, 2)), rng.normal(0, 0.03, (20, 2))
    exact_deg = angle_deg(rgb_of(chroma), rgb_of(chroma + miss))
    assert angles_deg(miss, chroma)[0] == pytest.approx(exact_deg, rel=0.03, abs=0.02)


def test_the_file_computes_what_was_trained(inputs, rng):
    weights, inputs = initial_weights(rng), [each.astype(np.float32) for each in inputs]
    exported = PictureModel.from_bytes(export_networks([weights, weights], {})).run(*inputs)
    assert exported == pytest.approx(forward(weights, *inputs)[0], abs=0.02)


def test_features_do_not_give_away_the_white_that_balanced_them(rng):
    planes = np.moveaxis(mosaic("A", rng), -1, 0).astype(np.float32)
    (pixels, figures), (tinted_pixels, tinted_figures) = (
        describe_pixels(planes * np.float32(gains)[:, None, None], 64)
        for gains in ([1, 1, 1], [4, 1, 0.0625])
    )
    assert tinted_pixels[4:] == pytest.approx(pixels[4:], abs=1e-4)
    assert tinted_figures[2:] == pytest.approx(figures[2:], abs=1e-4)
    assert np.ptp(tinted_pixels[:4] - pixels[:4], axis=1).max() < 1e-4


def test_a_sheet_is_read_in_the_order_of_its_table(sheet_table):
    photos, rng = read_photos(sheet_table), np.random.default_rng(0)
    expected = [mosaic(lamp, rng) for lamp in ["daylight:5400", "daylight:5400", "A"] * 4][-1]
    tile = photos.images[11].read()
    assert tile / tile.max() == pytest.approx(expected / expected.max(), abs=0.01)
    sheet_table.write_text("".join(sheet_table.read_text().splitlines(True)[:-1]))
    with pytest.raises(InputError, match="holds 60 thumbnails, but its table has 59"):
        read_photos(sheet_table)


def test_train_builds_a_model_that_is_then_used(sheet_table, run_cli, monkeypatch, rng):
    monkeypatch.setattr(build, "_MOST_VIEWS_PER_PHOTO", 3)
    monkeypatch.setattr("whitepoint.training.pictures.examples._POOL_SIZE", 200)
    picture = mosaic("A", rng)
    shipped, paths = whitepoint.from_picture(picture, CAMERA), [sheet_table.with_name(n) for n in "ab"]
    for path in paths:
        done = run_cli("train", "--pictures", sheet_table, "--output", path)
        assert done.returncode == 0 and "modelled sensor" in done.stdout
    assert paths[0].read_bytes() == paths[1].read_bytes()
    monkeypatch.setenv("WHITEPOINT_PICTURE_MODEL", str(paths[0]))
    own = whitepoint.from_picture(picture, CAMERA)
    assert own.status == "ok" and own.xy != shipped.xy


def test_train_refuses_a_set_without_images(tmp_path, run_cli):
    table = tmp_path / "means.csv"
    table.write_text("gt_r,gt_g,gt_b,mean_r,mean_g,mean_b\n1,2,1,1,2,1\n")
    done = run_cli("train", "--pictures", table, "--output", tmp_path)
    assert done.returncode == 1 and "only mean colours" in done.stderr


def test_score_puts_every_method_in_one_table(sheet_table, run_cli):
    CAMERA.save(camera := sheet_table.with_name("camera.json"))
    done = run_cli(
        "score", "--sensor", "as7343", "--photos", sheet_table, "--camera", camera, "--format", "json"
    )
    assert done.returncode == 0 and "simulated" in done.stderr
    rows = {row["method"]: row for row in map(json.loads, done.stdout.splitlines())}
    assert rows["both, scene"]["relit"] < rows["sensor, scene"]["relit"]
    assert rows["picture"]["as_shot"] < rows["grey world"]["as_shot"]
    assert 0.1 < rows["OpenCV LearningBasedWB"]["as_shot"] < 15
    assert rows["both, scene: bound holds (%)"]["close_up"] > 70
