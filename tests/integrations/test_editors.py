"""darktable and RawTherapee develop a photograph with our sidecars."""

import os
import shutil
import subprocess

import numpy as np
import pytest
import tifffile
from lxml import etree

from tests.fixtures.programs import require_program
from tests.fixtures.raw_files import GREY_PATCH, patch, write_raw
from whitepoint.integrations.balance import Batch, Settings
from whitepoint.integrations.given_light import given_light
from whitepoint.integrations.sidecars.xmp import NAMESPACES, qualified
from whitepoint.spectra.science import colour

CHART_LIGHT = "2820K-13"  # not on record: it is what the chart's second grey says, so that one is left out
PROFILE = """\
[Version]
AppVersion=5.9
Version=349

# my own notes
[Exposure]
Compensation=0.50000000000000011

[White Balance]
Enabled=true
Setting=Camera
Temperature=6504
Green=1
Equal=1

[IPTC]
Keywords=Café;東京;
"""


def balance(photo, light, to, **settings):
    return Batch(photo, given_light(light), Settings(to=to, **settings)).run()[0]


def darktable(photo, adaptation="modern"):
    """The picture, and the history that made it."""
    require_program("darktable-cli")
    result = photo.with_name("developed.tif")
    result.unlink(missing_ok=True)
    folders = "--configdir", photo.parent / "config", "--cachedir", photo.parent / "config"
    subprocess.run(
        [
            *("darktable-cli", photo, result, "--width", "578", "--icc-type", "SRGB", "--core", *folders),
            *("--conf", f"plugins/darkroom/chromatic-adaptation={adaptation}"),
            *("--conf", "plugins/imageio/format/tiff/compress=0", "--disable-opencl"),
        ],
        check=True,
        capture_output=True,
    )
    with tifffile.TiffFile(result) as tiff:
        return tiff.asarray(), tiff.pages.first.tags["XMP"].value


def rawtherapee(photo):
    require_program("rawtherapee-cli")
    result, home = photo.with_name("developed.tif"), str(photo.parent / "config")
    subprocess.run(
        ["rawtherapee-cli", "-q", "-S", "-t", "-Y", "-o", result, "-c", photo],
        check=True,
        capture_output=True,
        env=os.environ | {"RT_SETTINGS": home, "RT_CACHE": home},
    )
    return tifffile.imread(result), None


def chroma(rgb, picture):
    lab = colour.XYZ_to_Lab(colour.sRGB_to_XYZ(np.asarray(rgb) / np.iinfo(picture.dtype).max))
    return np.hypot(lab[..., 1], lab[..., 2]).max()


def charts_chroma(picture):
    """Of the white patch and the third grey. The darker ones are greener already in the raw values."""
    rows, columns, _ = picture.shape
    y, across = round(0.799 * rows), np.round(np.array([0.405, 0.532]) * columns).astype(int)
    return chroma([picture[y - 6 : y + 6, x - 6 : x + 6].mean((0, 1)) for x in across], picture)


@pytest.fixture
def chart(shared_data, tmp_path):
    return shutil.copyfile(shared_data / "exports/colorchart.dng", tmp_path / "chart.dng")


@pytest.mark.parametrize("editor", [darktable, rawtherapee])
def test_a_real_charts_greys_come_out_neutral(chart, editor):
    balance(chart, "9000K", editor.__name__)
    assert charts_chroma(editor(chart)[0]) > 20
    balance(chart, CHART_LIGHT, editor.__name__)
    assert charts_chroma(editor(chart)[0]) < 3


@pytest.mark.parametrize(
    ("editor", "light"), [(darktable, "FL2"), (rawtherapee, "FL2"), (rawtherapee, "D75")]
)
def test_a_simulated_grey_comes_out_neutral(tmp_path, editor, light):
    photo = write_raw(tmp_path / "a.dng", light, patch_pixels=64)
    balance(photo, light, editor.__name__)
    picture, _ = editor(photo)
    assert chroma(patch(picture, *GREY_PATCH), picture) < 2


def steps(sidecar):
    history = etree.fromstring(sidecar).findall(".//darktable:history//rdf:li", NAMESPACES)
    return [(step.get(qualified("darktable:operation")), dict(step.attrib)) for step in history]


@pytest.mark.parametrize("adaptation", ["modern", "legacy"])
def test_darktables_own_history_keeps_its_other_steps(chart, adaptation):
    _, before = darktable(chart, adaptation)
    chart.with_name("chart.dng.xmp").write_bytes(before)
    outcome = balance(chart, CHART_LIGHT, "darktable")
    assert outcome.status == "written"
    after = steps(outcome.output.read_bytes())
    assert {step[0] for step in steps(before) if step not in after} <= {"temperature", "channelmixerrgb"}
    assert charts_chroma(darktable(chart, adaptation)[0]) < 3


def test_darktables_undone_steps_stay_undone_with_their_masks(tmp_path):
    photo = write_raw(tmp_path / "a.nef")
    (tmp_path / "a.nef.xmp").write_text(
        f"""<rdf:RDF xmlns:rdf="{NAMESPACES["rdf"]}" xmlns:d="{NAMESPACES["darktable"]}">
         <rdf:Description d:xmp_version="5" d:history_end="1">
          <d:masks_history><rdf:Seq><rdf:li d:mask_num="0"/><rdf:li d:mask_num="1"/></rdf:Seq>
          </d:masks_history>
          <d:history><rdf:Seq>
           <rdf:li d:num="0" d:operation="exposure"/><rdf:li d:num="1" d:operation="retouch"/>
          </rdf:Seq></d:history></rdf:Description></rdf:RDF>"""
    )
    sidecar = balance(photo, "A", "darktable").output.read_bytes()
    assert [name for name, _ in steps(sidecar)] == ["exposure", "temperature", "channelmixerrgb", "retouch"]
    numbers = etree.fromstring(sidecar).xpath(
        "//@darktable:history_end | //@darktable:mask_num | //@darktable:num", namespaces=NAMESPACES
    )
    assert numbers == list("3030123")


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_a_rawtherapee_profile_keeps_its_other_lines(tmp_path, newline):
    photo = write_raw(tmp_path / "a.nef")
    (tmp_path / "a.nef.pp3").write_text(PROFILE, "utf-8", newline=newline)
    after = balance(photo, "A", "rawtherapee").output.read_bytes().decode().split(newline)
    lost = [line for line in PROFILE.splitlines() if line not in after]
    assert lost == ["Setting=Camera", "Temperature=6504", "Green=1"]
