import json
from pathlib import Path

import numpy as np
import pytest

from tests.fixtures.pi_stand_in import CURVE, TUNING
from tests.fixtures.raw_files import write_raw
from whitepoint.errors import InputError
from whitepoint.estimation.camera import SRGB, TYPICAL_CAMERA, Camera
from whitepoint.estimation.camera_curves import chart_reflectances
from whitepoint.estimation.camera_file import read_camera
from whitepoint.integrations.given_light import given_light
from whitepoint.spectra.grid import angle_deg
from whitepoint.spectra.observer import observer

NM = np.arange(380.0, 781, 10)
RGB = np.exp(-(((NM - [[600], [540], [460]]) / 60) ** 2)).round(4) * [[0.5], [1], [0.75]]
MATRIX = [[0.8, -0.2, -0.1], [-0.5, 1.25, 0.3], [-0.1, 0.2, 0.7]]
VERSION_1 = Path(__file__).parent / "samples" / "camera-v1.json"


def table(header, row="{nm},{r},{g},{b}"):
    return "\n".join(
        [header, *(row.format(nm=nm, r=r, g=g, b=b) for nm, r, g, b in zip(NM, *RGB, strict=True))]
    )


def rows(matrix):
    return "\n".join(" ".join(map(str, row)) for row in matrix)


def on_grid(curves):
    return Camera.from_sensitivities(NM, curves).sensitivities


def apart_deg(one, other, light):
    return angle_deg(*(given_light(light).white_point(camera) for camera in (one, other)))


TRUE_CAMERA = TYPICAL_CAMERA.scaled([0.6, 1, 0.8])
PATCHES = (900 * chart_reflectances() * given_light("FL2").spectrum @ TRUE_CAMERA.sensitivities.T).round(1)


@pytest.fixture
def saved(tmp_path):
    def save(content):
        (path := tmp_path / "camera.txt").write_text(content)
        return path

    return save


@pytest.mark.parametrize(
    "content",
    [
        table("wavelength_nm,R,G,B"),
        table("blue,Green,nm,RED", "{b},{g},{nm},{r}"),
        table("My camera\nWavelength;R (rel.);G (rel.);B (rel.)", "{nm};{r};{g};{b}").replace(".", ","),
        table("nm,mono,IMX477_R,IMX477_G,IMX477_B", "{nm},1,{r},{g},{b}"),
    ],
    ids=range(4),
)
def test_sensitivities_in_any_order(saved, content):
    camera = read_camera(saved(content))
    np.testing.assert_array_equal(camera.sensitivities, on_grid(RGB))


def test_quantum_efficiency_becomes_response_per_watt(saved):
    camera = read_camera(saved(table("nm,Red QE,Green QE,Blue QE")))
    np.testing.assert_allclose(camera.sensitivities, on_grid(RGB * NM / 1239.84))


def test_one_of_several_cameras(saved):
    path = saved(table("nm,Old_R,Old_G,Old_B,New_II_R,New_II_G,New_II_B", "{nm},1,1,1,{r},{g},{b}"))
    camera = read_camera(f"{path}:new ii")
    assert camera.name == "New_II"
    np.testing.assert_array_equal(camera.sensitivities, on_grid(RGB))


@pytest.mark.parametrize(
    "content",
    [
        "0.8 -0.2 -0.1\n-0.5 1.25 0.3\n-0.1 0.2 0.7",
        "[[0.8, -0.2, -0.1],\n [-0.5, 1.25, 0.3],\n [-0.1, 0.2, 0.7]]",
        "Color Matrix 2                  : 0.8 -0.2 -0.1 -0.5 1.25 0.3 -0.1 0.2 0.7",
        ";Z;Y;X\nB;0,7;0,2;-0,1\nR;-0,1;-0,2;0,8\nG;0,3;1,25;-0,5",
        VERSION_1.read_text(),
    ],
    ids=range(5),
)
def test_matrices(saved, content):
    assert (read_camera(saved(content)).sensitivities == Camera.from_matrix(MATRIX).sensitivities).all()


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (table("nm,R,G,X"), "no numbers in a column B"),
        (table("nm,one,two,three"), "no columns R, G and B"),
        (table("nm,R,G,B,Green", "{nm},{r},{g},{b},{g}"), "two G columns"),
        (table("nm,A_R,A_G,A_B,C_R,C_G,C_B", "{nm},1,1,1,1,1,1"), "holds 2 cameras; pick one"),
        ("1 0 0\n0 1 0", "three rows of three numbers"),
        ("1 0 0\n0 1 0\n0 1 0", "no camera's matrix"),
        (rows(np.linalg.inv(MATRIX)), "give its inverse"),
        (json.dumps({"xyz_to_camera": np.linalg.inv(MATRIX).tolist()}), "give its inverse"),
        (rows(np.transpose(MATRIX)), "looks transposed"),
        ("1.8 -0.6 -0.2\n-0.3 1.6 -0.3\n0 -0.6 1.6", "colour-correction matrix"),
        ("0.80 0.12 0.044\n0.31 0.95 -0.26\n0.02 -0.21 1.015", "camera to XYZ"),  # a ForwardMatrix
        (rows(MATRIX[::-1]), "no camera's matrix"),
        ("0.8,n/a,-0.1\n-0.5,1.25,0.3\n-0.1,0.2,0.7", "row 1: a cell is 'n/a'"),
        (rows(PATCHES), "add the light"),
        (rows(PATCHES[:18]), "has 24 patches"),
        (",R,G,B\nX,1,0,0\nY,0,1,0\nZ,0,0,1", "give its inverse"),
        (VERSION_1.read_text().replace('"version": 1', '"version": 2'), "update whitepoint"),
        (VERSION_1.read_text()[:50], "damaged"),
        ('{"header": {}}', "not rawtoaces JSON"),
    ],
    ids=range(19),
)
def test_a_message_names_the_cause(saved, content, message):
    with pytest.raises(InputError, match=message):
        read_camera(saved(content))


@pytest.mark.parametrize("camera", [TRUE_CAMERA, Camera.from_matrix(MATRIX, "Mine"), Camera.load("sRGB")])
def test_a_saved_camera_comes_back(tmp_path, camera):
    camera.save(tmp_path / "saved.json")
    loaded = Camera.load(tmp_path / "saved.json")
    assert loaded.name == camera.name
    np.testing.assert_allclose(loaded.sensitivities, camera.response(observer()))


def test_a_version_1_trim_of_a_matrix_still_gives_its_grey_card(saved):
    light = given_light("FL2")
    grey = np.array(MATRIX) @ light.xyz
    camera = read_camera(saved(VERSION_1.read_text().replace("Example", "Example (trimmed)")))
    assert light.white_point(camera) == pytest.approx(grey / grey[1])


def test_curves_each_scaled_to_1_need_a_grey_card(saved, run_cli, tmp_path):
    path = saved("nm R G B\n" + rows(np.vstack([NM, RGB / RGB.max(1, keepdims=True)]).T))
    true, warm, cool = Camera("true", on_grid(RGB)), given_light("A"), given_light("D65")
    with pytest.raises(InputError, match="grey card"):
        warm.gains(Camera.load(path))
    trimmed = Camera.load(path).trimmed(warm, warm.white_point(true))
    assert cool.gains(trimmed) == pytest.approx(cool.gains(true))

    read = "read", "--port=sim://as7343?clock=fast", "--camera", path
    refused = run_cli(*read)
    assert (refused.returncode, refused.stdout) == (1, "") and "grey card" in refused.stderr
    assert run_cli(*read, "--grey-card=1,2,1.5", "--save-camera", tmp_path / "mine.json").returncode == 0


def test_srgb_by_name():
    assert Camera.load("srgb") is SRGB


@pytest.mark.parametrize("light", ["A", "D65", "FL2", "LED-B3"])
def test_a_raw_photograph_describes_its_camera(tmp_path, light):
    camera = Camera.load(write_raw(tmp_path / "a.DNG"))
    assert camera.name == "NIKON D5100"
    assert apart_deg(camera, TYPICAL_CAMERA, light) < 0.5


def test_a_damaged_raw_photograph_is_named(tmp_path):
    (tmp_path / "a.cr2").write_text("no picture")
    with pytest.raises(InputError, match="cr2 is damaged"):
        Camera.load(tmp_path / "a.cr2")


@pytest.mark.parametrize("end", ["]}}", ",]}, /* by hand */}"])
def test_a_pi_tuning_file_gives_its_curve(saved, end):
    camera = read_camera(saved(json.dumps(TUNING).replace("]}}", end)))
    for temperature_k, red, blue in np.reshape(CURVE, (-1, 3)):
        assert angle_deg(given_light(f"blackbody:{temperature_k}").white_point(camera), (red, 1, blue)) < 1.2


@pytest.mark.parametrize(
    "content",
    [
        rows(PATCHES),
        "Shot today\n\npatch;Blue;Green;Red\n;DN;DN;DN\n"
        + "\n".join(f"{n};{b};{g};{r}".replace(".", ",") for n, (r, g, b) in enumerate(PATCHES, 1)),
        rows(PATCHES * np.tile(np.linspace(1.1, 0.9, 6), 4)[:, None]),  # lit from the left
    ],
    ids=range(3),
)
def test_a_chart_under_one_light_describes_the_camera_under_others(saved, content):
    camera = Camera.load(f"{saved(content)}:FL2")
    assert apart_deg(camera, TRUE_CAMERA, "FL2") < 0.1
    assert max(apart_deg(camera, TRUE_CAMERA, light) for light in ("A", "D65", "LED-B3")) < 1.5


@pytest.mark.parametrize(
    ("patches", "message"),
    [
        (PATCHES[::-1], "reading order"),
        (np.vstack([PATCHES[17::-1], PATCHES[18:]]), "order of the patches"),
        (PATCHES[:, ::-1], "R, G and B"),
        (PATCHES ** (1 / 2.2), "not linear"),
        (PATCHES / PATCHES[20], "no white balance"),
    ],
    ids=range(5),
)
def test_a_chart_that_would_mislead_is_refused(patches, message):
    with pytest.raises(InputError, match=message):
        Camera.from_chart(patches, given_light("FL2"))


def test_rawtoaces_json_agrees_with_the_table_of_all_cameras(shared_data):
    alone = read_camera(shared_data / "cameras/Nikon_D810_380_780_5.json")
    among_52 = read_camera(shared_data / "cameras/rawtoaces.csv", "Nikon D810")
    assert alone.name == "Nikon D810"
    np.testing.assert_allclose(alone.sensitivities, among_52.sensitivities, atol=1e-4)
