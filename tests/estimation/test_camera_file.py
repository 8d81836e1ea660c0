from pathlib import Path

import numpy as np
import pytest

from whitepoint.errors import InputError
from whitepoint.estimation.camera_file import CameraFile, read_camera, write_camera

NM = np.arange(380.0, 781, 10)
RGB = np.exp(-(((NM - [[600], [540], [460]]) / 60) ** 2)).round(4)
MATRIX = [[0.8, -0.2, -0.1], [-0.5, 1.25, 0.3], [-0.1, 0.2, 0.7]]
VERSION_1 = Path(__file__).parent / "samples" / "camera-v1.json"


def table(header, row="{nm},{r},{g},{b}"):
    return "\n".join(
        [header, *(row.format(nm=nm, r=r, g=g, b=b) for nm, r, g, b in zip(NM, *RGB, strict=True))]
    )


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
    np.testing.assert_array_equal(camera.wavelengths_nm, NM)
    np.testing.assert_array_equal(camera.sensitivities, RGB)


def test_quantum_efficiency_becomes_response_per_watt(saved):
    camera = read_camera(saved(table("nm,Red QE,Green QE,Blue QE")))
    np.testing.assert_allclose(camera.sensitivities, RGB * NM / 1239.84)


def test_one_of_several_cameras(saved):
    path = saved(table("nm,Old_R,Old_G,Old_B,New_II_R,New_II_G,New_II_B", "{nm},1,1,1,{r},{g},{b}"))
    camera = read_camera(f"{path}:new ii")
    assert camera.name == "New_II"
    np.testing.assert_array_equal(camera.sensitivities, RGB)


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
    assert read_camera(saved(content)).xyz_to_camera.tolist() == MATRIX


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (table("nm,R,G,X"), "no numbers in a column B"),
        (table("nm,one,two,three"), "no columns R, G and B"),
        (table("nm,R,G,B,Green", "{nm},{r},{g},{b},{g}"), "two G columns"),
        (table("nm,A_R,A_G,A_B,C_R,C_G,C_B", "{nm},1,1,1,1,1,1"), "holds 2 cameras; pick one"),
        ("1 0 0\n0 1 0", "three rows of three numbers"),
        ("1 0 0\n0 1 0\n0 1 0", "no camera's matrix"),
        ("\n".join(" ".join(map(str, row)) for row in np.linalg.inv(MATRIX)), "give its inverse"),
        (",R,G,B\nX,1,0,0\nY,0,1,0\nZ,0,0,1", "give its inverse"),
        (VERSION_1.read_text().replace('"version": 1', '"version": 2'), "update whitepoint"),
        (VERSION_1.read_text()[:50], "damaged"),
        ('{"header": {}}', "not rawtoaces JSON"),
    ],
    ids=range(11),
)
def test_a_message_names_the_cause(saved, content, message):
    with pytest.raises(InputError, match=message):
        read_camera(saved(content))


@pytest.mark.parametrize(
    "camera", [CameraFile("Mine", NM, RGB), CameraFile("Mine", xyz_to_camera=np.array(MATRIX))]
)
def test_a_saved_camera_comes_back(tmp_path, camera):
    write_camera(tmp_path / "saved.json", camera)
    np.testing.assert_equal(vars(read_camera(tmp_path / "saved.json")), vars(camera))


def test_rawtoaces_json_agrees_with_the_table_of_all_cameras(shared_data):
    alone = read_camera(shared_data / "cameras/Nikon_D810_380_780_5.json")
    among_52 = read_camera(shared_data / "cameras/rawtoaces.csv", "Nikon D810")
    assert alone.name == "Nikon D810"
    np.testing.assert_allclose(alone.sensitivities, among_52.sensitivities, atol=1e-4)
