import json
import shutil
import struct
import subprocess
import sys
from pathlib import Path
from urllib.request import HTTPCookieProcessor, ProxyHandler, build_opener

import numpy as np
import pytest
from PIL import Image

from whitepoint import vision
from whitepoint.vision import store
from whitepoint.vision.sitting import Sitting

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


def test_the_list_has_everyone_whatever_state_their_files_are_in(run_cli, deutan, user_home):
    vision.save_profile(deutan)
    store.save_sitting(Sitting("Bo", "laptop", seed=1))
    (user_home / "vision" / "profile-cy.json").write_text("{")
    listed = run_cli("vision", "list", "--format", "json")
    rows = {row["name"]: (row["status"], row["type"]) for row in map(json.loads, listed.stdout.splitlines())}
    assert rows == {"deutan": ("finished", "deutan"), "Bo": ("unfinished", None), "cy": ("damaged", None)}
    assert "profile-cy.json is damaged" in listed.stderr
    assert "Bo has not finished" in run_cli("vision", "show", "--profile", "Bo").stderr


def test_force_never_replaces_an_input(run_cli, photo, deutan, tmp_path):
    answers, profile = Path(shutil.copy(ANSWERS, tmp_path)), vision.save_profile(deutan)
    before = [path.read_bytes() for path in (answers, photo, profile)]
    for arguments in (
        ["fit", answers, "-o", answers],
        ["recolor", photo, "-o", photo],
        ["recolor", photo, "--profile", profile, "-o", profile],
    ):
        assert "is an input" in run_cli("vision", *arguments, "--force").stderr
    assert [path.read_bytes() for path in (answers, photo, profile)] == before


@pytest.mark.parametrize("side", [23_000, 65_000])
def test_a_picture_over_the_limit_is_refused_from_its_header(side, run_cli, deutan, tmp_path):
    vision.save_profile(deutan)
    Image.new("RGB", (8, 8)).save(path := tmp_path / "huge.jpg")
    path.write_bytes(
        path.read_bytes().replace(struct.pack(">BHH", 8, 8, 8), struct.pack(">BHH", 8, side, side))
    )
    assert run_cli("vision", "recolor", path).stderr.endswith("is over the limit of 500 megapixels\n")


def test_a_picture_too_long_for_its_format_is_refused(run_cli, deutan, tmp_path):
    vision.save_profile(deutan)
    Image.new("RGB", (17_000, 2)).save(tmp_path / "panorama.png")
    refused = run_cli("vision", "recolor", tmp_path / "panorama.png", "-o", tmp_path / "p.webp")
    assert "16,383 pixels a side" in refused.stderr


@pytest.mark.skipif(sys.platform != "linux", reason="reads the peak from /proc")
def test_a_large_picture_is_held_once(deutan, tmp_path):
    vision.save_profile(deutan)
    script = (
        "import sys; from whitepoint.cli.main import run; assert run(sys.argv[1:]) == 0;"
        "print(open('/proc/self/status').read().split('VmHWM:')[1].split()[0])"
    )

    def peak_bytes(side):
        Image.new("RGB", (side, side), "red").save(path := tmp_path / f"{side}.jpg")
        printed = subprocess.check_output(
            [sys.executable, "-c", script, "vision", "recolor", path], text=True
        )
        return 1024 * int(printed.split()[-1])

    assert (peak_bytes(6000) - peak_bytes(3000)) / (6000**2 - 3000**2) < 5


@pytest.mark.parametrize("suffix", [".jpg", ".tif"])
def test_recolor_copies_no_tags(suffix, run_cli, deutan, tmp_path):
    vision.save_profile(deutan)
    path = tmp_path / f"a{suffix}"
    Image.new("RGB", (8, 8), "red").save(path, comment="at home", xmp=b"at home", tiffinfo={700: b"at home"})
    assert b"at home" in path.read_bytes()
    assert b"at home" not in Path(run_cli("vision", "recolor", path).stdout.strip()).read_bytes()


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
    result = run_cli("vision", "visible", "0.33,0.3175", "--format", "json")
    seen = json.loads(result.stdout)
    assert "For deutan" in result.stderr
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


@pytest.mark.parametrize(("name", "words"), [([], b"Start the practice"), (["bo"], b"Saved as")])
def test_the_test_command_serves_the_welcome_or_the_named_test(name, words, whitepoint_command):
    store.save_sitting(Sitting("Bo", "", seed=1))
    store.save_sitting(Sitting("Cy", "", seed=2))
    opener = build_opener(ProxyHandler({}), HTTPCookieProcessor())
    arguments = ["vision", "test", *name, "--port", "sim://as7341", "--no-browser", "--http-port", "0"]
    with subprocess.Popen([*whitepoint_command, *arguments], stdout=subprocess.PIPE, text=True) as server:
        try:
            with opener.open(server.stdout.readline().strip()) as page:
                text = page.read()
            assert words in text
            assert b"<bdi>Bo</bdi>" in text
        finally:
            server.terminate()
