import re

import pytest
from hypothesis import given
from hypothesis import strategies as st
from lxml import etree

from tests.fixtures.raw_files import write_raw
from whitepoint.integrations.balance import Batch, Settings
from whitepoint.integrations.given_light import given_light
from whitepoint.integrations.raw_photo import RawPhoto
from whitepoint.integrations.sidecars import AdobeSidecar
from whitepoint.integrations.sidecars.xmp import NAMESPACES

CRS, RDF, OURS = (NAMESPACES[prefix] for prefix in ("crs", "rdf", "whitepoint"))
EDITED = f"""<?xpacket begin="\ufeff" id="W5M0MpCehiHzreSzNTczkc9d"?>
<x:xmpmeta xmlns:x="adobe:ns:meta/" x:xmptk="an editor">
 <!-- kept too -->
 <rdf:RDF xmlns:rdf="{RDF}">
  <rdf:Description rdf:about="" xmlns:dc="http://purl.org/dc/elements/1.1/"
    xmlns:xmp="http://ns.adobe.com/xap/1.0/" xmp:Rating="4">
   <dc:subject><rdf:Bag><rdf:li>Café &amp; 東京</rdf:li></rdf:Bag></dc:subject>
  </rdf:Description>
  <rdf:Description rdf:about="" xmlns:crs="{CRS}"
    xmlns:crss="http://ns.adobe.com/camera-raw-saved-settings/1.0/"
    crs:WhiteBalance="As Shot" crs:Exposure2012="+0.65" crs:HasSettings="True">
   <crs:Temperature>4321</crs:Temperature>
   <crss:SavedSettings><rdf:Bag><rdf:li><rdf:Description crss:Name="Snapshot">
    <crss:Parameters>
     <rdf:Description crs:WhiteBalance="Tungsten" crs:Temperature="2850" crs:Tint="0"/></crss:Parameters>
   </rdf:Description></rdf:li></rdf:Bag></crss:SavedSettings>
  </rdf:Description>
 </rdf:RDF>
</x:xmpmeta>
<?xpacket end="w"?>"""


def canonical(contents):
    return etree.tostring(etree.fromstring(contents).getroottree(), method="c14n").decode()


def write_sidecars(paths, light, **settings):
    return Batch(paths, given_light(light), Settings(to="xmp", **settings)).run()


@pytest.mark.parametrize(
    ("light", "temperature_k", "tint"),
    [("A", 2856, 0), ("D50", 5001, 10), ("D65", 6504, 10), ("4223K+6", 4223, 6), ("4103K-2", 4103, -2)],
)
def test_exiftool_reads_the_known_sliders(tmp_path, exiftool, light, temperature_k, tint):
    write_sidecars(write_raw(tmp_path / "DSC_1.NEF"), light)
    tags = exiftool(tmp_path / "DSC_1.xmp")
    assert tags["ColorTemperature"] == pytest.approx(temperature_k, abs=4)
    assert (int(tags["Tint"]), tags["WhiteBalance"]) == (tint, "Custom")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_only_the_white_balance_changes(tmp_path, encoding):
    (tmp_path / "a.XMP").write_text(EDITED, encoding, newline="\r\n")
    (outcome,) = write_sidecars(write_raw(tmp_path / "a.NEF"), "5600K+12")
    expected = EDITED.replace('"As Shot"', '"Custom" crs:Tint="+12"').replace(">4321<", ">5600<")
    expected = expected.replace(
        'xap/1.0/"', f'xap/1.0/" xmlns:whitepoint="{OURS}" whitepoint:WhiteBalance="Custom 5600 12"'
    )
    assert canonical(outcome.output.read_bytes()) == canonical(expected.encode())
    assert sorted(path.name for path in tmp_path.iterdir()) == ["a.NEF", "a.XMP"]


@pytest.mark.parametrize("to", ["xmp", "darktable", "rawtherapee"])
def test_our_own_white_balance_is_replaced_freely(tmp_path, to):
    photo = write_raw(tmp_path / "a.nef")
    outcomes = [
        Batch(photo, given_light(light), Settings(to=to)).run()[0] for light in ("A", "A", "D50", "A")
    ]
    assert [outcome.status for outcome in outcomes] == ["written", "unchanged", "written", "written"]
    assert len(list(tmp_path.iterdir())) == 2


@pytest.mark.parametrize(
    ("to", "ours", "theirs"),
    [
        ("xmp", 'Temperature="3200"', 'Temperature="3350"'),
        ("xmp", 'crs:WhiteBalance="Custom"', 'crs:WhiteBalance="Shade"'),
        ("darktable", r'params="\w{8}(0000803f\w{16})"', r'params="0000a03f\1"'),
        ("rawtherapee", r"\nTemperature=\d+", r"\nTemperature=4321"),
    ],
)
def test_one_set_by_hand_is_replaced_only_by_force_and_with_a_copy(tmp_path, to, ours, theirs):
    photo = write_raw(tmp_path / "a.nef")
    for copy in (".bak", ".bak1"):
        sidecar = Batch(photo, given_light("3200K"), Settings(to=to)).run()[0].output
        sidecar.write_text(by_hand := re.sub(ours, theirs, sidecar.read_text()))
        (refused,) = Batch(photo, given_light("5000K"), Settings(to=to))
        assert (refused.status, sidecar.read_text()) == ("skipped", by_hand) and "--force" in refused.note
        (forced,) = Batch(photo, given_light("5000K"), Settings(to=to, force=True))
        assert forced.status == "written" and copy in forced.note
        assert sidecar.with_name(sidecar.name + copy).read_text() == by_hand != sidecar.read_text()


def test_a_sidecar_written_elsewhere_starts_from_the_photographs(tmp_path):
    (tmp_path / "a.xmp").write_text(EDITED, "utf-8")
    write_sidecars(write_raw(tmp_path / "a.nef"), "5600K", output=tmp_path / "out")
    assert (tmp_path / "a.xmp").read_text("utf-8") == EDITED
    assert all(text in (tmp_path / "out/a.xmp").read_text("utf-8") for text in ("東京", ">5600<"))


@pytest.mark.parametrize("contents", [EDITED[:700], "<html/>", "notes"])
@pytest.mark.parametrize(
    ("to", "name"), [("xmp", "a.xmp"), ("darktable", "a.nef.xmp"), ("rawtherapee", "a.nef.pp3")]
)
def test_a_damaged_sidecar_is_left_even_with_force(tmp_path, contents, to, name):
    (tmp_path / name).write_text(contents, "utf-8")
    (outcome,) = Batch(write_raw(tmp_path / "a.nef"), given_light("A"), Settings(to=to, force=True))
    assert outcome.status == "failed"
    assert (tmp_path / name).read_text("utf-8") == contents


@pytest.mark.parametrize("light", ["1800K", "5000K-170"])
def test_a_light_beyond_the_sliders_is_refused(tmp_path, light):
    assert "beyond" in write_sidecars(write_raw(tmp_path / "a.nef"), light)[0].note


@given(st.integers(2001, 40000), st.integers(-100, 20), st.sampled_from([b"", EDITED.encode()]))
def test_what_is_written_reads_back_as_ours_and_unchanged(temperature_k, tint, contents):
    light, unknown = given_light(f"{temperature_k}K{tint:+}"), RawPhoto(None, None, None, None, None)
    sidecar = AdobeSidecar(contents, "a.xmp")
    assert sidecar.set_light(light, None, unknown)
    sidecar = AdobeSidecar(sidecar.to_bytes(), "a.xmp")
    assert not sidecar.was_set_by_hand(None, unknown) and not sidecar.set_light(light, None, unknown)
