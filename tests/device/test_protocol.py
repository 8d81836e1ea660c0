import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.device.fuzz import READING, SEEDS, check_firmware, check_host, with_checksum
from tests.sim.rig import Rig
from whitepoint.device.errors import WrongProtocolError
from whitepoint.device.protocol import MAX_LINE_BYTES, LineSplitter, encode_command, parse_line, parse_reading

LINE = with_checksum(b"$", READING)
words = st.text("abcxyz019._-,", min_size=1, max_size=12)


def messages_in(*chunks):
    splitter = LineSplitter()
    return [message for chunk in chunks for message in map(parse_line, splitter.feed(chunk)) if message]


def test_a_version_1_reading_always_parses():
    (message,) = messages_in(LINE)
    assert parse_reading(message.fields) == (
        *("as7341", 2, 3, 3, 0.5, 50.04, ("clipped",), 100),
        [*range(1, 10), 10.25],
        [0] * 9 + [0.5],
    )


@pytest.mark.parametrize("ending", [b"\n", b"\r\n", b"\r\r\n"])
def test_any_line_ending_is_accepted(ending):
    assert messages_in(LINE.rstrip() + ending) == messages_in(LINE) != []


def test_every_deleted_byte_and_flipped_bit_is_rejected_and_the_next_line_is_not():
    text, ending = LINE[:-2], LINE[-2:]
    for at in range(len(text)):
        for new in (b"", *(bytes([text[at] ^ 1 << bit]) for bit in range(8))):
            assert messages_in(text[:at] + new + text[at + 1 :] + ending, LINE) == messages_in(LINE)


@given(st.binary(max_size=2000), st.integers(0, len(LINE) - 3), st.lists(st.integers(0, 2400), max_size=6))
def test_a_line_is_found_after_junk_and_a_cut_line_however_it_is_chunked(junk, kept, cuts):
    data = junk + LINE[:kept] + LINE
    edges = [0, *sorted(cuts), len(data) + 2400]
    assert messages_in(*map(data.__getitem__, map(slice, edges, edges[1:]))) == messages_in(LINE)


def test_an_endless_line_takes_bounded_memory():
    splitter = LineSplitter()
    for _ in range(1000):
        splitter.feed(b"$" * 1000)
    assert len(splitter.feed(b"\n")[0]) <= MAX_LINE_BYTES + 1


@given(st.integers(1, 999_999_999), words, st.dictionaries(words, words, max_size=6))
def test_each_side_reads_what_the_other_writes(tag, verb, fields):
    rig = Rig("as7341")
    firmware = rig.board.runtime.module("wp_firmware.protocol")
    assert firmware.parse_command(encode_command(tag, verb, fields).rstrip()) == (tag, verb, fields)
    firmware.Console().send(" ".join(["ok", *map("=".join, fields.items())]))
    assert messages_in(rig.read(wait=False))[-1] == ("ok", fields)


@pytest.mark.parametrize(
    ("good", "bad"),
    [
        (b"flags=clipped", b"flags=ielpcpd"),  # found by atheris
        (b"flicker=100", b"flicker=099"),  # found by atheris
        (b"gain=0.5", b"gain=1e-320"),
        (b"steps=18000", b"steps=0"),
        (b"frames=3", b"frames=0"),
        (b"counts=1,", b"counts=nan,"),
        (b"counts=1,", b"counts=-1,"),
        (b"counts=1,", b"counts="),
        (b"chip=as7341", b"chip=as7343"),
        (b" ms=3", b""),
    ],
)
def test_an_impossible_reading_is_refused_even_with_a_good_checksum(good, bad):
    (message,) = messages_in(with_checksum(b"$", READING.replace(good, bad)))
    with pytest.raises(ValueError, match=r"no |out of range"):
        parse_reading(message.fields)


def test_a_firmware_that_sends_impossible_readings_gets_a_message():
    rig = Rig("as7341")
    rig.board.runtime.module("wp_firmware.averaging").Average.means = lambda self: "1,2"
    with pytest.raises(WrongProtocolError, match="whitepoint flash"):
        rig.connect().read()


@pytest.mark.parametrize("check", [check_host, check_firmware])
@given(st.sampled_from(SEEDS), st.integers(0, 160), st.integers(0, 4), st.binary(max_size=8))
def test_the_fuzzers_checks_hold_for_mutated_lines(check, seed, at, removed, added):
    check(seed[:at] + added + seed[at + removed :])
