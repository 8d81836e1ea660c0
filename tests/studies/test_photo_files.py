import cv2
import numpy as np
import pytest
import tifffile

from whitepoint.errors import InputError
from whitepoint.training import photo_sets
from whitepoint.training.photo_sets import LinearImage, read_photos

HEADER = "image,gt_r,gt_g,gt_b,mean_r,mean_g,mean_b\n"


def table(tmp_path, text):
    path = tmp_path / "table.csv"
    path.write_text(text, encoding="utf-8")
    return path


@pytest.mark.parametrize(
    "text",
    [
        HEADER + "a,0.5,1,0.25,3,2,1\n",
        "\ufeffMy photos\n\nMean R;Mean G;Mean B;Image;GT R;GT G;GT B\r\n3;2;1;a;0,5;1;0,25\r\n;;;;;;\r\n",
    ],
)
def test_a_table_as_a_spreadsheet_saves_it(tmp_path, text):
    read = read_photos(table(tmp_path, text))
    assert (read.names, read.images) == (["a"], None)
    assert read.white_points.tolist() == [[0.5, 1, 0.25]]
    assert read.mean_colours.tolist() == [[3, 2, 1]]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (HEADER, "no photos"),
        (HEADER + "a,1,1,1,1,1,1\nb,1,0,1,1,1,1\n", "row 3: gt_g is 0"),
        (HEADER + "a,1,1,1,1,,1\n", "row 2: mean_g is empty"),
        ("gt_r,gt_g,gt_b,mean_r,mean_g\n1,1,1,1,1\n", "no column mean_b"),
        ("gt_r,gt_g,gt_b\n1,1,1\n", "needs a column image"),
        ("image,gt_r,gt_g,gt_b\nlost,1,1,1\n", "row 2: there is no PNG or TIFF image 'lost'"),
        ("camera,gt_r,gt_g,gt_b\nA,1,1,1\n,1,1,1\n", "row 3: camera is empty"),
    ],
)
def test_a_faulty_table_names_the_cause(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        read_photos(table(tmp_path, text))


def test_one_camera_is_picked_and_never_guessed(photo_table):
    assert read_photos(f"{photo_table}:b").names[0] == "B0"
    assert read_photos(photo_table, camera="B").names[0] == "B0"
    assert len(read_photos(f"{photo_table}:A", camera="B").names) == 48
    with pytest.raises(InputError, match="2 cameras; pick one"):
        read_photos(photo_table, camera="C")


def test_too_many_photos_are_refused(photo_table, monkeypatch):
    monkeypatch.setattr(photo_sets, "MAX_PHOTOS", 47)
    with pytest.raises(InputError, match="the limit is 47"):
        read_photos(f"{photo_table}:A")


def test_a_folder_needs_exactly_one_table(image_folder):
    assert len(read_photos(image_folder).images) == 12
    (image_folder / "other.csv").touch()
    with pytest.raises(InputError, match="holds 2 CSV tables"):
        read_photos(image_folder)


@pytest.mark.parametrize("name", ["é.PNG", "a.tiff"])
def test_images_are_read_as_rgb_above_their_black_level(tmp_path, name):
    pixels = np.array([[[3048, 4048, 5048], [0, 0, 0]]], np.uint16)
    if name.endswith("tiff"):
        tifffile.imwrite(tmp_path / name, pixels, photometric="rgb")
    else:
        cv2.imencode(".png", pixels[..., ::-1])[1].tofile(tmp_path / name)
    read = read_photos(table(tmp_path, f"image,gt_r,gt_g,gt_b,black_level\n{name[0]},1,1,1,2048\n"))
    assert read.images[0].read().tolist() == [[[1000, 2000, 3000], [0, 0, 0]]]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (np.full((2, 2, 3), 9, np.uint8), "gamma-encoded"),
        (np.full((2, 2), 9, np.uint16), "demosaic"),
        (np.zeros((2, 2, 3), np.uint16), "light in each"),
        (b"", "cannot be read"),
        (b"not a picture", "cannot be read"),
    ],
)
def test_an_unusable_image_is_refused(tmp_path, content, message):
    path = tmp_path / "a.png"
    path.write_bytes(content if isinstance(content, bytes) else cv2.imencode(".png", content)[1].tobytes())
    with pytest.raises(InputError, match=message):
        LinearImage(path).read()
