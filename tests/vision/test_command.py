import json
import subprocess
from pathlib import Path
from urllib.request import ProxyHandler, build_opener

import numpy as np
import pytest
from PIL import Image

from whitepoint import vision

ANSWERS = Path(__file__).parent / "samples" / "simulated-deutan.csv"


@pytest.fixture
def photo(tmp_path):
    exif = Image.Exif()
    exif[0x0112] = 6  # the camera was on its side
    Image.fromarray(np.array([[[200, 60, 60], [128, 128, 128]]], np.uint8)).save(
        tmp_path / "a.png", exif=exif
    )
    return tmp_path / "a.png"


@pytest.mark.parametrize("method", ["joint", "published"])
def test_fit_prints_the_type_and_the_point_and_stores_nothing(method, run_cli, user_home):
    result = json.loads(run_cli("vision", "fit", ANSWERS, "--method", method, "--format", "json").stdout)
    assert (result["type"], len(result["copunctal_xy"]), len(result["ellipses"])) == ("deutan", 2, 4)
    assert "not a diagnosis" in run_cli("vision", "fit", ANSWERS, "--method", method).stdout
    assert not list(user_home.iterdir())


def test_a_profile_is_saved_listed_shown_and_forgotten(run_cli):
    assert run_cli("vision", "fit", ANSWERS, "--save", "Ann").returncode == 0
    assert "--force" in run_cli("vision", "fit", ANSWERS, "--save", "ann").stderr
    assert json.loads(run_cli("vision", "list", "--format", "json").stdout)["name"] == "Ann"
    assert "red-green weakness (deutan)" in run_cli("vision", "show").stdout
    assert run_cli("vision", "forget", "Ann").returncode == 0
    assert "no profile yet" in run_cli("vision", "show").stderr


def test_recolor_writes_an_upright_copy_and_never_replaces_one(run_cli, photo, deutan):
    vision.save_profile(deutan)
    output = Path(run_cli("vision", "recolor", photo).stdout.strip())
    (red,), (grey,) = np.asarray(Image.open(output)).tolist()
    assert (output.name, grey) == ("a-recolored.png", [128, 128, 128])
    assert np.abs(np.subtract(red, [200, 60, 60])).max() > 15
    assert "exists" in run_cli("vision", "recolor", photo).stderr


def test_a_profile_file_simulates_a_picture(run_cli, photo, tmp_path):
    run_cli("vision", "fit", ANSWERS, "-o", tmp_path / "p.json")
    run_cli(
        "vision", "recolor", photo, "--simulate", "--profile", tmp_path / "p.json", "-o", tmp_path / "b.tif"
    )
    red, green, _ = Image.open(tmp_path / "b.tif").getpixel((0, 0))
    assert abs(red - green) < 25


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["recolor", ANSWERS], "cannot be read as a picture"),
        (["show", "--profile", "nobody"], "stored: deutan"),
        (["visible", "no-such-lamp"], "no-such-lamp"),
        (["fit", ANSWERS, "--method", "published", "--save", "me"], "only the joint method"),
        (["study", "-o", "plots.txt"], ".png"),
    ],
)
def test_a_mistake_gets_one_line(arguments, message, run_cli, deutan):
    vision.save_profile(deutan)
    result = run_cli("vision", *arguments)
    assert result.returncode != 0
    assert message in result.stderr
    assert result.stderr.count("\n") == 1


def test_visible_compares_lamps_or_chromaticities(run_cli, deutan):
    assert run_cli("vision", "visible", "A", "D65").stdout.startswith("Visible with normal vision")
    vision.save_profile(deutan)
    seen = json.loads(run_cli("vision", "visible", "0.33,0.3175", "--format", "json").stdout)
    assert (seen["visible_personally"], seen["visible_normally"]) == (False, True)


def test_visible_takes_temperatures_but_no_impossible_chromaticity(run_cli):
    assert run_cli("vision", "visible", "5600K", "5620K").stdout.startswith("Hidden")
    assert run_cli("vision", "visible", "5600K", "3200K").stdout.startswith("Visible")
    assert "no CIE xy" in run_cli("vision", "visible", "0.9,0.9").stderr


def test_a_refused_fit_leaves_nothing_in_the_way_of_the_next_try(run_cli, tmp_path):
    output = tmp_path / "profile.json"
    assert run_cli("vision", "fit", ANSWERS, "--save", "a/b", "-o", output).returncode == 1
    assert run_cli("vision", "fit", ANSWERS, "--save", "ab", "-o", output).returncode == 0
    assert run_cli("vision", "fit", ANSWERS, "--save", "cd", "-o", output).returncode == 1
    assert vision.profile_names() == ["ab"]


def test_a_strength_that_is_no_number_writes_no_picture(run_cli, photo, deutan):
    vision.save_profile(deutan)
    assert "not a number" in run_cli("vision", "recolor", photo, "--strength", "nan").stderr
    assert list(photo.parent.iterdir()) == [photo]


def test_the_study_plots_and_prints_every_experiment(run_cli, tmp_path):
    printed = run_cli("vision", "study", "--trials", 3, "-o", tmp_path / "s.png", "--format", "json").stdout
    assert len({json.loads(line)["experiment"] for line in printed.splitlines()}) == 6
    assert np.asarray(Image.open(tmp_path / "s.png")).std() > 10


def test_the_test_command_serves_its_page(whitepoint_command):
    arguments = ["vision", "test", "--port", "sim://as7341", "--no-browser", "--http-port", "0"]
    with subprocess.Popen([*whitepoint_command, *arguments], stdout=subprocess.PIPE, text=True) as server:
        try:
            with build_opener(ProxyHandler({})).open(server.stdout.readline().strip()) as page:
                assert b"Start the practice" in page.read()
        finally:
            server.terminate()
