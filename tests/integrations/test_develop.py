import numpy as np
import pytest
import tifffile
from PIL import Image, ImageCms

from tests.fixtures.raw_files import (
    GREY_PATCH,
    chart_reflectances,
    fitted_matrix,
    patch,
    ratios,
    set_tags,
    write_raw,
)
from whitepoint.estimation.camera import Camera
from whitepoint.integrations.balance import Batch, Settings
from whitepoint.integrations.given_light import given_light
from whitepoint.integrations.temperature import xy_at
from whitepoint.spectra.grid import angle_deg
from whitepoint.spectra.observer import default_sensitivities, observer
from whitepoint.spectra.science import colour

SRGB = colour.RGB_COLOURSPACES["sRGB"]
NIKON = Camera("Nikon D5100", default_sensitivities())
BODY = np.diag([1.03, 1, 0.96])
ANALOGUE = np.array([1.2, 1, 0.9])


def balanced(photo, light, **settings):
    settings = {"output": photo.parent / "out", "force": True} | settings
    (outcome,) = Batch(photo, given_light(light), Settings(**settings))
    assert outcome.status == "written", outcome.note
    return outcome


def linear(outcome):
    return SRGB.cctf_decoding(tifffile.imread(outcome.output) / 65535)


def cast_deg(outcome):
    return angle_deg(patch(linear(outcome), *GREY_PATCH), [1, 1, 1])


@pytest.fixture
def dng_oracle():
    """colour-hdri's implementation of the DNG specification, for our test camera."""
    from colour_hdri.models import dng

    return lambda xy, body, analogue: dng.xy_to_camera_neutral(
        np.array(xy), 2850, 6500, fitted_matrix("A"), fitted_matrix("D65"), body, body, analogue
    )


@pytest.mark.parametrize("light", ["A", "D65", "FL11", "LED-B2"])
@pytest.mark.parametrize("name", ["a.dng", "a.NEF"])
def test_grey_is_neutral_with_the_cameras_sensitivities(tmp_path, light, name):
    assert cast_deg(balanced(write_raw(tmp_path / name, light), light, camera=NIKON)) < 0.1


@pytest.mark.parametrize(("light", "wrong_light"), [("A", "D50"), ("daylight:4500", "A"), ("D75", "4500K")])
def test_grey_is_nearly_neutral_with_the_files_matrices(tmp_path, light, wrong_light):
    photo = write_raw(tmp_path / "a.dng", light)
    assert cast_deg(balanced(photo, light)) < 1
    assert cast_deg(balanced(photo, wrong_light)) > 10


@pytest.mark.parametrize("light", ["FL2", "FL11", "LED-B3"])
def test_the_files_matrices_serve_under_leds_and_tubes(tmp_path, light):
    """By chromaticity alone, they leave 3 to 4°."""
    assert cast_deg(balanced(write_raw(tmp_path / "a.dng", light), light)) < 1.3


@pytest.mark.parametrize("light", ["A", "FL2", "LED-B3"])
def test_colours_come_out_as_in_daylight(tmp_path, light):
    picture = linear(balanced(write_raw(tmp_path / "a.dng", light), light))
    shown = np.array([patch(picture, *at) for at in np.ndindex(4, 6)]) * 0.18 / patch(picture, *GREY_PATCH)[1]
    wanted = chart_reflectances().reshape(24, -1) * given_light("D65").spectrum @ observer().T
    assert colour.delta_E(*map(colour.XYZ_to_Lab, (shown @ SRGB.matrix_RGB_to_XYZ.T, wanted))).mean() < 2.3


def test_analogue_gains_are_counted_once(tmp_path):
    photo = write_raw(tmp_path / "a.dng", tags={"Image.AnalogBalance": ratios(ANALOGUE)})
    expected = pytest.approx(given_light("A").gains(NIKON) / ANALOGUE, 0.01)
    assert balanced(photo, "A", camera=NIKON).gains == expected
    assert balanced(photo, "A", camera=Camera.load(photo)).gains == expected


def test_other_raw_formats_use_libraws_matrix(tmp_path):
    adobes_d5100 = np.array([[8198, -2239, -724], [-4871, 12389, 2798], [-1043, 2050, 7181]])
    neutral = adobes_d5100 @ given_light("D65").xyz
    assert balanced(write_raw(tmp_path / "a.nef"), "D65").gains == pytest.approx(neutral[1] / neutral, 1e-3)


@pytest.mark.parametrize(
    ("light", "most_deg"), [("A", 0.02), ("D65", 0.02), ("3400K-20", 0.4), ("9000K+15", 0.4)]
)
def test_dng_gains_for_smooth_lights_agree_with_colour_hdri(tmp_path, dng_oracle, light, most_deg):
    tags = {f"Image.CameraCalibration{index}": ratios(BODY) for index in (1, 2)}
    photo = write_raw(tmp_path / "a.dng", tags=tags | {"Image.AnalogBalance": ratios(ANALOGUE)})
    neutral = dng_oracle(given_light(light).xy, BODY, ANALOGUE)
    assert angle_deg(np.reciprocal(balanced(photo, light).gains), neutral) < most_deg


def test_sliders_take_a_dngs_matrices_to_the_true_white(tmp_path, dng_oracle):
    photo, truth = write_raw(tmp_path / "a.dng"), given_light("FL2").white_point(NIKON)

    def editors_error_deg(**settings):
        sliders = balanced(photo, "FL2", to="xmp", **settings).sliders
        return angle_deg(dng_oracle(xy_at(*sliders), np.eye(3), np.ones(3)), truth)

    assert editors_error_deg(camera=NIKON) < 0.02
    by_chromaticity = dng_oracle(given_light("FL2").xy, np.eye(3), np.ones(3))
    assert editors_error_deg() < 0.5 * angle_deg(by_chromaticity, truth)


def test_curves_that_disagree_with_the_file_are_pointed_out(tmp_path):
    photo = write_raw(tmp_path / "a.dng")
    rescaled = Camera("mine", NIKON.sensitivities * [[1.3], [1], [1.1]])
    assert "daylight" in balanced(photo, "A", camera=rescaled).note
    assert balanced(photo, "A", camera=NIKON).note is None


def test_output_is_encoded_as_srgb_and_exposure_is_in_stops(tmp_path):
    photo = write_raw(tmp_path / "a.dng", "D65")
    as_shot = patch(linear(balanced(photo, "D65", camera=NIKON)), *GREY_PATCH)
    assert as_shot == pytest.approx([0.18 * 0.8] * 3, rel=0.01)
    brighter = patch(linear(balanced(photo, "D65", camera=NIKON, exposure_stops=1)), *GREY_PATCH)
    assert brighter == pytest.approx(2 * as_shot, rel=0.01)


@pytest.mark.parametrize(("to", "bits"), [("tiff", "16 16 16"), ("jpeg", 8)])
def test_output_is_upright_with_its_profile_and_capture_tags(tmp_path, exiftool, to, bits):
    tags = {
        "Image.Orientation": "6",
        "Image.MakerNoteSafety": "1",
        "Image.Copyright": "© the photographer",
        "Photo.DateTimeOriginal": "2026:05:01 12:00:00",
        "Photo.OffsetTimeOriginal": "+02:00",
        "Photo.FNumber": "28/10",
        "Photo.LensModel": "50mm f/1.8",
        "GPSInfo.GPSLatitude": "48/1 30/1 0/1",
    }
    found = exiftool(balanced(write_raw(tmp_path / "a.dng", tags=tags), "A", to=to).output)
    expected = {
        "ImageSize": "96 144",
        "Orientation": 1,
        "BitsPerSample": bits,
        "Model": "NIKON D5100",
        "Copyright": "© the photographer",
        "SubSecDateTimeOriginal": "2026:05:01 12:00:00+02:00",
        "FNumber": 2.8,
        "LensModel": "50mm f/1.8",
        "GPSLatitude": 48.5,
    }
    assert {key: found.get(key) for key in expected} == expected
    assert "sRGB" in found["ProfileDescription"]
    assert not {"DNGVersion", "ColorMatrix1", "CFAPattern2", "MakerNoteSafety", "Warning"} & set(found)


def test_a_jpeg_is_moved_from_the_cameras_setting_to_the_light(tmp_path):
    raw = write_raw(tmp_path / "a.dng", "daylight:4500")
    with Image.open(balanced(raw, "6500K", to="jpeg").output) as cameras:
        cameras.save(tmp_path / "b.JPG", quality=95)
    jpeg = set_tags(tmp_path / "b.JPG", {"Image.Orientation": "3"})
    picture = linear(balanced(jpeg, "daylight:4500", shot_at=given_light("6500K")))[::-1, ::-1]
    assert angle_deg(patch(picture, *GREY_PATCH), [1, 1, 1]) < 2


def test_a_jpeg_with_an_unusable_colour_space_fails(tmp_path):
    lab = ImageCms.ImageCmsProfile(ImageCms.createProfile("LAB")).tobytes()
    Image.new("RGB", (8, 8)).save(tmp_path / "wrong.jpg", icc_profile=lab)
    Image.new("RGB", (8, 8)).save(tmp_path / "adobe.jpg")
    set_tags(tmp_path / "adobe.jpg", {"Iop.InteroperabilityIndex": "R03"})
    light = given_light("A")
    adobe, wrong = Batch(tmp_path, light, Settings(shot_at=light, output=tmp_path / "out"))
    assert (adobe.status, wrong.status) == ("failed", "failed")
    assert "Adobe RGB" in adobe.note


def test_a_real_charts_greys_come_out_neutral(shared_data, tmp_path):
    """The chart's lamp is not on record. 2820K-13 is what its second grey says, so that one is left out."""
    photo = shared_data / "exports/colorchart.dng"
    picture = linear(balanced(photo, "2820K-13", output=tmp_path))
    greys = np.array([picture[904:944, x - 20 : x + 20].mean((0, 1)) for x in (702, 922, 1032)])
    lab = colour.XYZ_to_Lab(greys @ SRGB.matrix_RGB_to_XYZ.T)
    assert np.hypot(lab[:, 1], lab[:, 2]).max() < 2.5
