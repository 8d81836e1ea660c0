import pytest
from hypothesis import given
from hypothesis import strategies as st
from lxml import etree

from tests.fixtures.raw_files import write_raw
from whitepoint.errors import InputError
from whitepoint.integrations.balance import Batch, Settings
from whitepoint.integrations.given_light import given_light
from whitepoint.integrations.xmp import CRS, RDF, Sidecar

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
    [("A", 2856, 0), ("D50", 5001, 10), ("D65", 6504, 10), ("FL2", 4223, 6), ("LED-B3", 4103, -2)],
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
    assert canonical(outcome.output.read_bytes()) == canonical(expected.encode())
    assert sorted(path.name for path in tmp_path.iterdir()) == ["a.NEF", "a.XMP"]


def test_a_chosen_white_balance_needs_force(tmp_path):
    photo, sidecar = write_raw(tmp_path / "a.nef"), tmp_path / "a.xmp"
    write_sidecars(photo, "3200K")
    before = sidecar.read_bytes()
    assert write_sidecars(photo, "3200K")[0].status == "unchanged"
    assert "--force" in write_sidecars(photo, "5000K")[0].note
    assert sidecar.read_bytes() == before
    write_sidecars(photo, "5000K", force=True)
    assert sidecar.read_bytes() == before.replace(b"3200", b"5000")


def test_a_sidecar_written_elsewhere_starts_from_the_photographs(tmp_path):
    (tmp_path / "a.xmp").write_text(EDITED, "utf-8")
    write_sidecars(write_raw(tmp_path / "a.nef"), "5600K", output=tmp_path / "out")
    assert (tmp_path / "a.xmp").read_text("utf-8") == EDITED
    assert all(text in (tmp_path / "out/a.xmp").read_text("utf-8") for text in ("東京", ">5600<"))


@pytest.mark.parametrize("contents", [EDITED[:700], "<html/>", "notes"])
def test_a_damaged_sidecar_is_left_even_with_force(tmp_path, contents):
    (tmp_path / "a.xmp").write_text(contents, "utf-8")
    (outcome,) = write_sidecars(write_raw(tmp_path / "a.nef"), "A", force=True)
    assert outcome.status == "failed"
    assert (tmp_path / "a.xmp").read_text("utf-8") == contents


@pytest.mark.parametrize(("temperature_k", "tint"), [(1800, 0), (60000, 0), (5000, -170)])
def test_a_light_beyond_the_sliders_is_refused(temperature_k, tint):
    with pytest.raises(InputError, match="beyond"):
        Sidecar().set_white_balance(temperature_k, tint)


@given(st.floats(2000, 50000), st.floats(-150, 150), st.sampled_from([b"", EDITED.encode()]))
def test_what_is_written_reads_back_as_unchanged(temperature_k, tint, contents):
    sidecar = Sidecar(contents)
    assert sidecar.set_white_balance(temperature_k, tint)
    assert not Sidecar(sidecar.to_bytes()).set_white_balance(temperature_k, tint)
