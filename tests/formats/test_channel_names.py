import pytest
from hypothesis import given
from hypothesis import strategies as st

from whitepoint.chips import CHANNELS, CHIPS
from whitepoint.errors import InputError
from whitepoint.formats.channel_names import find_channels

AS7341, AS7343 = list(CHANNELS["as7341"]), list(CHANNELS["as7343"])
PATTERNS = [
    "{name}",
    "{name} {nm}nm",
    "{nm}nm",
    "channel_{nm}nm",
    "{nm}",
    "{name} - {nm} nm/Violet",
    "{name}_a",
    "wl{nm}",
]


@given(st.sampled_from(list(CHANNELS)), st.sampled_from(PATTERNS), st.booleans(), st.randoms())
def test_any_drivers_names_in_any_order(chip, pattern, shout, random):
    names = [
        pattern.format(name=name, nm=nm) if nm or "{nm}" not in pattern else "channel_clear"
        for name, nm in CHIPS[chip].centres_nm.items()
    ]
    names = [name.upper() if shout else name.lower() for name in names]
    header = random.sample([*names, "time", "VIS", "F1_std"], len(names) + 3)
    found = find_channels(header, "file", chip if CHIPS[chip].register_map != chip else None)
    assert (found.chip, [header[column] for column in found.used]) == (chip, names)


def test_an_as7343_with_a_clear_column_is_not_taken_for_an_as7341():
    assert find_channels([*AS7343, "Clear"], "file").chip == "as7343"
    with pytest.raises(InputError, match="channels of the AS7343, not of the AS7341"):
        find_channels([*AS7343, "Clear"], "file", "as7341")


def test_two_units_side_by_side():
    header = [f"{name}_{unit}" for unit in "ab" for name in AS7343]
    assert find_channels(header, "file", pattern="*_B").used == list(range(12, 24))
    with pytest.raises(InputError, match=r"2 sets of channels \(a, b\); pick one, as with --columns '\*_a'"):
        find_channels(header, "file")


@pytest.mark.parametrize("second", ["{}_b", "{}.1", "outdoor {}"])
def test_a_second_sensor_is_mentioned_with_the_way_to_read_it(second):
    header = [*AS7341, *map(second.format, AS7341), *(f"{name}_std" for name in AS7341)]
    found = find_channels(header, "file")
    (note,) = found.notes
    assert found.used == list(range(10))
    assert find_channels(header, "file", pattern=note.split("'")[1]).used == list(range(10, 20))


@pytest.mark.parametrize(
    ("header", "given", "chip", "columns"),
    [
        ([f"f{n}" for n in range(8)] + ["nir", "clear"], None, "as7341", [*range(8), 9, 8]),
        ([f"Channel {n}" for n in range(1, 11)], None, "as7341", range(10)),
        ([f"ch_{n}" for n in range(12)], "as7343", "as7343", range(12)),
        ([f"ch{n}" for n in range(12)], "as7341", "as7341", [0, 1, 2, 3, 6, 7, 8, 9, 4, 10, 5, 11]),
        ([f"CH{n}" for n in range(18)], None, "as7343", [12, 6, 0, 7, 8, 1, 15, 2, 9, 13, 14, 3]),
        (
            [f"spectralChannel{n} {kind}" for n in range(1, 14) for kind in ("min", "avg")],
            None,
            "as7343",
            range(1, 24, 2),
        ),
        (
            ["Violet", "Indigo", "Blue", "Cyan", "Green", "Yellow", "Orange", "Red", "Clear", "NIR"],
            None,
            "as7341",
            range(10),
        ),
        ([*AS7341[:8], "Clear1", "NIR1", "Clear2", "NIR2"], None, "as7341", [*range(8), 8, 10, 9, 11]),
        ([f"spec {name}" for name in AS7341[:8]] + ["clearChannel", "nearIR"], None, "as7341", range(10)),
        ([*AS7341, "Clear.1", "NIR.1"], None, "as7341", [*range(8), 8, 10, 9, 11]),
        ([*AS7341[:8], "clear_sky", "NIR"], None, "as7341", range(8)),
        ([*AS7343[:10], "F8 (745nm near-IR)", "NIR", "VIS (clear)"], None, "as7343", range(12)),
    ],
)
def test_numberings_and_doubled_channels(header, given, chip, columns):
    found = find_channels(header, "file", given)
    assert (found.chip, found.used) == (chip, list(columns))


@pytest.mark.parametrize(
    ("header", "message"),
    [
        (AS7343[:2] + AS7343[3:], "no column for FZ"),
        (AS7341[1:] + [f"{name}_std" for name in AS7341], "no column for F1"),
        (["F1 680nm", *AS7341[1:]], "no column for F1"),
        ([*AS7341, "415nm"], r"2 columns for F1 \(F1, 415nm\)"),
        (
            [f"ch{number}" for number in range(12)],
            "12 numbered channels; add --sensor as7341 or --sensor as7343",
        ),
        ([f"ch{number}" for number in range(9)], "9 numbered channels; name them all with --columns"),
        (["F1_512x", *AS7341[1:]], "give it for all"),
    ],
)
def test_a_message_names_the_cause(header, message):
    with pytest.raises(InputError, match=message):
        find_channels(header, "file")
