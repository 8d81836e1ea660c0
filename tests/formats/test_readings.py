from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from whitepoint.errors import InputError
from whitepoint.formats.readings import read_readings

HEADER = "F1,F2,F3,F4,F5,F6,F7,F8,Clear,NIR"
ROW = "1.5,2,3,4,5,6,7,8,20,0.25"
BASIC = [1.5, 2, 3, 4, 5, 6, 7, 8, 20, 0.25]
RAW = ",".join(f"{value * 800:g}" for value in BASIC)


@pytest.fixture
def read(tmp_path):
    def read_lines(*lines, **options):
        (path := tmp_path / "readings.csv").write_text("\n".join(lines), encoding="utf-8")
        return read_readings(path, **options).whole()

    return read_lines


@pytest.mark.parametrize(
    "lines",
    [
        [HEADER, ROW, ROW],
        ["Bench test", "Channels: F1, F2, F3 and more", "", HEADER, "", ROW, ",,,", ROW],
        [HEADER.replace(",", ";"), *[ROW.replace(",", ";").replace(".", ",")] * 2],
        [HEADER, ",".join(["counts"] * 10), ROW, "# lamp moved", HEADER, ROW],
        [f"note,{HEADER}", f"a,{ROW}", f"b,{ROW}", f"Total,{ROW}"],
        [f"{HEADER},note", ROW, f"{ROW},b"],
        [f"gain,integration_ms,{HEADER}", f"16,50,{RAW}", f"8,100,{RAW}"],
        [f"Gain,Integration time (ms),{HEADER}", f"16x,50 ms,{RAW}", f"GAIN_0_5X,1600,{RAW}"],
        [f"gain,Exposure (µs),{HEADER}", f"16,50000,{RAW}", f"8,1e5,{RAW}"],
        [f"gain,ATIME,ASTEP,{HEADER}", f"16,29,599,{RAW}", f"16,0,17999,{RAW}"],
    ],
)
def test_every_spelling_gives_the_same_readings(read, lines):
    block = read(*lines)
    np.testing.assert_allclose(block.basic_counts, [BASIC, BASIC], rtol=1e-3)
    assert (block.trouble.tolist(), block.problems, block.level_known) == (["ok", "ok"], [], True)


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        (ROW.replace("20", "high"), "Clear is 'high', not a number"),
        (ROW.replace("20", "inf"), "Clear is 'inf', not a number"),
        (ROW.replace("20", ""), "Clear is empty"),
        (ROW.replace("20", "1e99"), "Clear cannot be 1e99"),
        (ROW[:-5], "NIR is empty"),
        (ROW.replace(".", ","), "it has more cells"),
        (",".join(["#N/A"] * 10), "F1 is '#N/A'"),
    ],
)
def test_a_bad_row_costs_only_itself(read, row, cause):
    block = read("title", HEADER, ROW, row, ROW)
    assert block.trouble.tolist() == ["ok", "invalid", "ok"]
    np.testing.assert_array_equal(block.basic_counts, [BASIC, [np.nan] * 10, BASIC])
    assert f"readings.csv, row 4: {cause}" in block.problems[0]


def test_a_gain_of_zero_is_a_bad_row(read):
    block = read(f"gain,integration_ms,{HEADER}", f"0,50,{RAW}", f"16,50,{RAW}")
    assert block.trouble.tolist() == ["invalid", "ok"]
    assert block.problems[0].endswith("row 2: gain cannot be 0")


@pytest.mark.parametrize(
    ("integration_ms", "count", "trouble"),
    [(50.04, 17999, "clipped"), (50.04, 17000, "ok"), (500, 65535, "clipped"), (500, 60000, "ok")],
)
def test_full_scale_depends_on_the_exposure(read, integration_ms, count, trouble):
    block = read(
        f"gain,integration_ms,frames,{HEADER}", f"2,{integration_ms},3,{ROW.replace('20', str(count))}"
    )
    assert (block.trouble[0], block.exposure[0]) == (trouble, pytest.approx(6 * integration_ms))


def test_raw_counts_without_their_exposure_have_no_level(read):
    block = read(HEADER, RAW, RAW.replace("16000", "65535"))
    assert (block.level_known, block.trouble.tolist()) == (False, ["ok", "clipped"])


def test_a_flicker_of_the_last_decimal_place_is_darkness(read):
    block = read(
        HEADER, "0,0,0.002,0,0,0,0.001,0,0,0", "0,0.0021,0.0033,0.004,0.005,0.006,0.005,0.004,0.01,0"
    )
    assert block.trouble.tolist() == ["dark", "ok"]


def test_a_gain_in_each_channels_name(read):
    header = ",".join(f"{name}_{512 if name < 'F7' else 256}x" for name in HEADER.split(","))
    expected = np.array(BASIC) * 800 / [512, 512, 512, 512, 512, 512, 256, 256, 512, 256]
    np.testing.assert_allclose(read(header, RAW).basic_counts[0], expected)


def test_other_columns_are_carried_even_without_a_name_of_their_own(read):
    block = read(f",time,note,note,{HEADER}", f'0,2025-03-01 12:00,"a, b",café,{ROW}')
    assert {name: cells[0] for name, cells in block.carried.items()} == {
        "column_1": "0",
        "time": "2025-03-01 12:00",
        "note": "a, b",
        "note_4": "café",
    }
    assert block.times[0].hour == 12


def test_rows_keep_their_order_and_numbers_across_blocks(tmp_path):
    rows = [f"{number},{ROW}" for number in range(30_000)]
    rows[25_000] = rows[25_000].replace("1.5", "x")
    (path := tmp_path / "long.csv").write_text("\n".join([f"n,{HEADER}", *rows]))
    blocks = list(read_readings(path))
    assert max(map(len, blocks)) < 15_000
    assert [int(n) for block in blocks for n in block.carried["n"]] == list(range(30_000))
    assert [problem for block in blocks for problem in block.problems] == [
        f"{path}, row 25002: F1 is 'x', not a number"
    ]


def test_channels_of_another_sensor(read):
    block = read("B,note,A", "0.5,x,1.5", chip="mine", channels=["a", "b"])
    assert block.basic_counts.tolist() == [[1.5, 0.5]]


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        ([HEADER], "header but no readings"),
        ([ROW, ROW], "no header that names the channels"),
        ([""], "is empty"),
    ],
)
def test_a_message_names_the_cause(read, lines, message):
    with pytest.raises(InputError, match=message):
        read(*lines)


@given(st.integers(0, 200), st.integers(0, 40), st.text(',;\n"0.e-x#\t ', max_size=4))
def test_damage_gives_readings_or_a_message(tmp_path_factory, start, length, junk):
    content = "\n".join([f"gain,integration_ms,{HEADER}", *[f"16,50,{RAW}"] * 3])
    path = tmp_path_factory.getbasetemp() / "damaged-readings.csv"
    path.write_text(content[:start] + junk + content[start + length :])
    with suppress(InputError):
        block = read_readings(path).whole()
        invalid = block.trouble == "invalid"
        assert np.isfinite(block.basic_counts[~invalid]).all() and invalid.sum() == len(block.problems)
