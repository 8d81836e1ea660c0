"""The emulators themselves: strict where the datasheets are, and true to the clock."""

import struct

import pytest

from tests.sim.rig import MS, Rig, every_chip
from whitepoint.sim.emulators.chip import ChipMisuse
from whitepoint.sim.quirks import Quirks


def write(rig, *transfers):
    for transfer in transfers:
        rig.bus.transfer(0x39, bytes.fromhex(transfer))


def read(rig, register, count=1):
    return rig.bus.transfer(0x39, bytes([register]), count)


def started_as7343(quirks=None):
    rig = Rig("as7343", quirks)
    rig.clock.now_s += 0.001
    write(rig, "80 01", "d6 62", "81 1d", "d4 57 02", "c6 07", "80 03")
    return rig


@pytest.mark.parametrize(
    ("chip", "transfers", "complaint"),
    [
        ("as7341", ["74 00"], "other bank"),
        ("as7341", ["a9 10", "81 01"], "other bank"),
        ("as7341", ["ac 00"], "reserved bits of CFG3"),
        ("as7341", ["fa 08"], "reserved bits of CONTROL"),
        ("as7341", ["82 00"], "not listed"),
        ("as7341", ["aa 0b"], "gain code 11"),
        ("as7341", ["80 03", "aa 01"], "while measuring"),
        ("as7341", ["80 03", "80 13"], "SMUXEN needs"),
        ("as7341", ["02 01", "80 11", "81 00", "81 00"], "reserved values"),
        ("as7341", ["ca 00 00", "80 03"], "forbidden"),
        ("as7343", ["d6 60"], "reserved bits of CFG20"),
        ("as7343", ["d6 22"], "auto_smux 1"),
        ("as7343", ["80 03", "d4 01 01"], "while measuring"),
        ("as7343", ["95 00"], "read-only"),
        ("as7343", ["80 41", "e0 47"], "during flicker detection"),
        ("as7343", ["65 02"], "other bank"),
    ],
)
def test_misuse_is_an_error_or_else_listed(chip, transfers, complaint):
    with pytest.raises(ChipMisuse, match=complaint):
        write(Rig(chip), *transfers)
    lenient = Rig(chip)
    lenient.chip.strict = False
    write(lenient, *transfers)
    assert complaint in lenient.chip.misuses[0]


@every_chip
def test_only_its_own_address_is_acknowledged_and_not_just_after_power_up(chip):
    rig = Rig(chip)
    address = 0x59 if chip == "tcs3448" else 0x39
    assert list(filter(rig.chip.acknowledges, range(128))) == [address]
    rig.chip.power_on()
    assert not rig.chip.acknowledges(address)
    rig.clock.now_s += 0.0003
    assert rig.chip.acknowledges(address)


def test_a_frame_takes_auto_zero_and_three_integrations():
    rig = started_as7343()
    rig.clock.now_s += (12 + 3 * MS - 0.2) / 1000
    assert read(rig, 0x90) == b"\x04"
    rig.clock.now_s += 0.0002
    assert read(rig, 0x90)[0] & 0x40


def test_counts_are_latched_by_astatus_which_lags_by_one_read():
    rig = started_as7343()
    rig.clock.now_s += 0.17
    assert read(rig, 0x95, 2) == bytes(2)
    late, prompt = read(rig, 0x94, 37), read(rig, 0x94, 37)
    assert (late[0], prompt[0], late[1:]) == (0x00, 0x87, prompt[1:])
    words = struct.unpack("<18H", prompt[1:])
    assert (words[0], words[5]) == (round(rig.light[2] * 64 * MS), 17999)
    rig.shine(rig.pattern / 2)
    rig.clock.now_s += 86_400
    assert read(rig, 0x95, 36) == prompt[1:]
    assert read(rig, 0x94, 3)[1:] == struct.pack("<H", round(rig.light[2] * 64 * MS))


@pytest.mark.parametrize(
    ("cleared_by", "after_read", "after_stop"), [("stop", 1, 0), ("read", 0, 0), ("nothing", 1, 1)]
)
def test_the_switch_for_what_clears_avalid(cleared_by, after_read, after_stop):
    rig = started_as7343(Quirks(avalid_cleared_by=cleared_by))
    rig.clock.now_s += 0.17
    read(rig, 0x94, 37)
    assert read(rig, 0x90)[0] >> 6 == after_read
    write(rig, "80 01")
    assert read(rig, 0x90)[0] >> 6 == after_stop


def test_multiplexer_ram_does_nothing_until_it_is_loaded():
    rig = Rig("as7341", Quirks(astatus_late_reads=0))
    rig.clock.now_s += 0.001
    write(rig, "80 01", "aa 07", "13 01")

    def nir_on_the_first_converter():
        write(rig, "80 03")
        rig.clock.now_s += 0.02
        write(rig, "80 01")
        return struct.unpack("<H", read(rig, 0x94, 3)[1:])[0]

    assert nir_on_the_first_converter() == 0
    write(rig, "80 11")
    assert nir_on_the_first_converter() == round(64 * 2.78)


def test_bytes_one_at_a_time_are_the_same_as_a_burst():
    rig = started_as7343(Quirks(astatus_late_reads=0, astatus_clears_on_read=False))
    rig.clock.now_s += 0.17
    rig.chip.acknowledges(0x39)
    rig.chip.write_byte(0x94)
    assert bytes(rig.chip.read_byte() for _ in range(37)) == read(rig, 0x94, 37)


def test_reading_astatus_clears_it():
    rig = started_as7343(Quirks(astatus_late_reads=0))
    rig.clock.now_s += 0.17
    assert read(rig, 0x94) + read(rig, 0x94) == b"\x87\x00"


def test_the_fifo_keeps_the_oldest_128_flicker_samples():
    rig = Rig("as7343")
    write(rig, "df a1", "e2 19", "80 41")  # 4x, 360 steps
    rig.clock.now_s += 0.0105
    assert read(rig, 0xFD) == bytes([10])
    rig.clock.now_s += 1
    rig.shine(0 * rig.pattern)
    write(rig, "80 01")
    expected = round(20 * rig.pattern.mean() * 4.096 * 360 * 0.00278)
    assert struct.unpack("<129H", read(rig, 0xFE, 258)) == (*[expected] * 128, 0)


@pytest.mark.parametrize("stick", [False, True])
def test_the_mains_detector_persists_and_its_bits_resist_writing(stick):
    rig = Rig("as7343", Quirks(flicker_bits_stick=stick))
    rig.clock.now_s += 0.001
    write(rig, "80 41")
    found = []
    for ripple_hz in (100, 100, 0, 0):
        rig.shine(rig.pattern, ripple_hz=ripple_hz, ripple_depth=0.3)
        write(rig, "e3 3f")
        rig.clock.now_s += 0.401
        found.append(read(rig, 0xE3)[0])
    assert found == [0x2C, 0x2D, 0x2D, 0x2D if stick else 0x2C]
