import shutil

import pytest
from PIL import Image

from tests.fixtures.raw_files import CAMERA_TAGS, set_tags, write_raw
from whitepoint.errors import InputError
from whitepoint.estimation.camera import Camera
from whitepoint.integrations.balance import Batch, Settings
from whitepoint.integrations.given_light import given_light
from whitepoint.spectra.observer import default_sensitivities


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def write_jpeg(path):
    path.parent.mkdir(exist_ok=True)
    Image.new("RGB", (16, 16), "grey").save(path, "JPEG")
    return set_tags(path, CAMERA_TAGS)


def balance(paths, **settings):
    return {outcome.photo.name: outcome for outcome in Batch(paths, given_light("A"), Settings(**settings))}


def contents(folder):
    return {
        path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()
    }


def test_a_mixed_folder(tmp_path):
    card = tmp_path / "card"
    for name in ("pair.NEF", "twin.dng", "TWIN.nef", "été 1.5.Dng", "._pair.NEF", "deeper/b.dng"):
        write_raw(card / name)
    write_jpeg(card / "pair.JPG")
    write_jpeg(card / "lone.jpeg")
    (card / "cut.dng").write_bytes((card / "twin.dng").read_bytes()[:9000])
    for name in ("empty.CR3", "phone.HEIC", "notes.txt"):
        (card / name).touch()
    before = contents(card)

    assert {name: outcome.status for name, outcome in balance(card).items()} == {
        **dict.fromkeys(["pair.NEF", "twin.dng", "TWIN.nef", "été 1.5.Dng"], "written"),
        **dict.fromkeys(["pair.JPG", "lone.jpeg", "phone.HEIC"], "skipped"),
        **dict.fromkeys(["cut.dng", "empty.CR3"], "failed"),
    }
    assert set(contents(tmp_path / "balanced")) == {"pair.tif", "twin.dng.tif", "TWIN.nef.tif", "été 1.5.tif"}
    assert contents(card) == before


def test_equal_names_in_several_folders_stay_apart(tmp_path):
    for day in ("mon", "tue"):
        write_raw(tmp_path / "trip" / day / "1.dng")
    with pytest.raises(InputError, match="--recursive"):
        balance("trip")
    balance(["trip", "trip/mon/1.dng"], recursive=True)
    assert set(contents(tmp_path / "balanced")) == {"mon/1.tif", "tue/1.tif"}


def test_a_result_is_replaced_only_by_force(tmp_path):
    photo, result = write_raw(tmp_path / "a.dng"), tmp_path / "balanced/a.tif"
    balance(photo)
    first = result.read_bytes()
    assert "--force" in balance(photo, exposure_stops=1)["a.dng"].note
    assert result.read_bytes() == first
    balance(photo, exposure_stops=1, force=True)
    assert result.read_bytes() != first


@pytest.mark.parametrize("output", ["raw", "jpeg", "raw/a.jpg", "linked"])
def test_not_even_force_replaces_an_original(tmp_path, output):
    write_raw(tmp_path / "raw/a.dng")
    write_jpeg(tmp_path / "raw/a.jpg")
    write_jpeg(tmp_path / "jpeg/a.jpg")
    (tmp_path / "linked").mkdir()
    (tmp_path / "linked/a.jpg").symlink_to(tmp_path / "raw/a.dng")
    before = contents(tmp_path)
    for _ in range(2):
        balance("raw", to="jpeg", output=output, shot_at=given_light("D50"), force=True)
    after = contents(tmp_path)
    assert before.items() <= after.items()
    assert set(after) - set(before) == ({"raw/a-balanced.jpg"} if output == "raw" else set())


def test_output_may_name_one_file(tmp_path):
    balance(write_raw(tmp_path / "a.dng"), output="result.JPG")
    with Image.open("result.JPG") as picture:
        assert picture.format == "JPEG"
    write_raw(tmp_path / "b.dng")
    with pytest.raises(InputError, match="folder"):
        balance(".", output="other.tif")


def test_a_camera_file_goes_only_to_its_own_model(tmp_path):
    shutil.copy(write_raw(tmp_path / "nikon.dng"), "other.dng")
    set_tags(tmp_path / "other.dng", {"Image.Model": "NIKON D510"})
    camera = Camera("Nikon_D5100_380_780_5", default_sensitivities())
    outcomes = balance(".", camera=camera)
    assert (outcomes["nikon.dng"].camera, outcomes["other.dng"].camera.name) == (camera, "NIKON D510")
    with pytest.raises(InputError, match="NIKON D510 and NIKON D5100"):
        balance(".", camera=Camera("Nikon D5100 Mark II", default_sensitivities()))
    with pytest.raises(InputError, match="Canon"):
        balance("nikon.dng", camera=Camera("Canon EOS 5D", default_sensitivities()))


def test_a_light_that_leaves_a_colour_dark_is_refused(tmp_path):
    (outcome,) = Batch(
        write_raw(tmp_path / "a.dng"),
        given_light("LPS"),
        Settings(camera=Camera("any", default_sensitivities())),
    )
    assert outcome.status == "failed"
    assert "almost dark" in outcome.note
