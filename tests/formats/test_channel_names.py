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
]


@given(st.sampled_from(list(CHANNELS)), st.sampled_from(PATTERNS), st.booleans(), st.randoms())
def test_any_drivers_names_in_any_order(chip, pattern, shout, random):
    names = [
        pattern.format(name=name, nm=nm) if nm or "{nm}" not in pattern else "channel_clear"
        for name, nm in CHIPS[chip].centres_nm.items()
    ]
    names = [name.upper() if shout else name.lower() for name in names]
    header = random.sample([*names, "time", "VIS", "F1_std"], len(names) + 3)
    found = find_channels(header, "file")
    assert (found.chip, [header[column] for column in found.columns]) == (chip, names)


def test_an_as7343_with_a_clear_column_is_not_taken_for_an_as7341():
    assert find_channels([*AS7343, "Clear"], "file").chip == "as7343"
    with pytest.raises(InputError, match="channels of an AS7343, not an AS7341"):
        find_channels([*AS7343, "Clear"], "file", "as7341")


def test_two_units_side_by_side():
    header = [f"{name}_{unit}" for unit in "ab" for name in AS7343]
    assert find_channels(header, "file", pattern="*_B").columns == list(range(12, 24))
    with pytest.raises(InputError, match=r"2 sets of channels \(a, b\); pick one"):
        find_channels(header, "file")


@pytest.mark.parametrize(
    ("header", "message"),
    [
        (AS7343[:2] + AS7343[3:], "no column for FZ"),
        (AS7341[1:] + [f"{name}_std" for name in AS7341], "no column for F1"),
        (["F1 680nm", *AS7341[1:]], "no column for F1"),
        ([*AS7341, "415nm"], r"2 columns for F1 \(F1, 415nm\)"),
        (["F1_512x", *AS7341[1:]], "give it for all"),
    ],
)
def test_a_message_names_the_cause(header, message):
    with pytest.raises(InputError, match=message):
        find_channels(header, "file")
