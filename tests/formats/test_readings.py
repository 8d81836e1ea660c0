from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from whitepoint.chips import CHANNELS, CHIPS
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
        [f"t,{HEADER}", "ms" + "," * 10, f"1,{ROW}", f"2,{ROW}"],
        [f"{HEADER},note", ROW, f"{ROW},b"],
        [f"gain,integration_ms,{HEADER}", f"16,50,{RAW}", f"8x,100,{RAW}"],
        [f"Gain,Integration time (ms),{HEADER}", f"16x,50 ms,{RAW}", f"GAIN_0_5X,1600,{RAW}"],
        [f"gain,Exposure (µs),{HEADER}", f"16,50000,{RAW}", f"8,1e5,{RAW}"],
        [f"gain,ATIME,ASTEP,{HEADER}", f"16,29,599,{RAW}", f"16,0,17999,{RAW}"],
    ],
)
def test_every_spelling_gives_the_same_readings(read, lines):
    block = read(*lines)
    np.testing.assert_allclose(block.basic_counts, [BASIC, BASIC], rtol=0.025)  # true gains are a little off
    assert (block.trouble.tolist(), block.problems, block.level_known.all()) == (["ok", "ok"], [], True)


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
        f"gain,integration_ms,frames,{HEADER}", f"2x,{integration_ms},3,{ROW.replace('20', str(count))}"
    )
    assert (block.trouble[0], block.exposure[0]) == (trouble, pytest.approx(3 * 2.048 * integration_ms))


def test_raw_counts_without_their_exposure_have_no_level(read):
    block = read(HEADER, RAW, RAW.replace("16000", "65535"))
    assert (block.level_known.any(), block.trouble.tolist()) == (False, ["ok", "clipped"])


def test_a_flicker_of_the_last_decimal_place_is_darkness(read):
    block = read(
        HEADER, "0,0,0.002,0,0,0,0.001,0,0,0", "0,0.0021,0.0033,0.004,0.005,0.006,0.005,0.004,0.01,0"
    )
    assert block.trouble.tolist() == ["dark", "ok"]


def test_a_gain_in_each_channels_name(read):
    header = ",".join(f"{name}_{512 if name < 'F7' else 256}x" for name in HEADER.split(","))
    expected = np.array(BASIC) * 800 / np.where([1, 1, 1, 1, 1, 1, 0, 0, 1, 0], 7.75, 3.95) / 64
    np.testing.assert_allclose(read(header, RAW, integration_ms=100).basic_counts[0], expected / 100)


@pytest.mark.parametrize(
    ("name", "cells", "gains"),
    [
        ("gain", ["128", "8", "9", "X128", "AS7341_GAIN_128X"], [128, np.nan, 256, 128, 128]),
        ("gain", ["8", "9", "0"], [128, 256, 0.5]),
        ("gain", ["8", "16", "0.5"], [8, 16, 0.5]),
        ("AGAIN", ["4", "8"], [np.nan, np.nan]),
        ("gain", ["4x", "Gain.GAIN_0_5X", ""], [4, 0.5, np.nan]),
        ("Gain [x]", ["4", "8"], [4, 8]),
        ("gain_code", ["4", "8"], [8, 128]),
    ],
)
def test_a_gain_is_told_from_its_register_code(read, name, cells, gains):
    block = read(f"{name},integration_ms,{HEADER}", *(f"{cell},50,{RAW}" for cell in cells))
    np.testing.assert_array_equal(block.gain, gains)
    assert block.level_known.tolist() == np.isfinite(gains).tolist()
    assert len(block.notes) == np.isnan(gains).any() and set(block.trouble) == {"ok"}


def test_options_give_the_exposure_and_lux_uses_the_true_gain(read):
    block = read(f"gain,{HEADER}", f"9,{RAW}", gain=512, integration_ms=50)
    np.testing.assert_allclose(block.basic_counts[0], np.array(BASIC) * 800 / (7.75 * 64 * 50))
    assert block.level_known.all() and not block.notes


def test_columns_named_basic_are_not_divided_again(read):
    header = ",".join(f"Basic {name}" for name in HEADER.split(","))
    block = read(f"gain,integration_ms,{header}", f"64,10,{ROW}")
    np.testing.assert_allclose(block.basic_counts[0], BASIC)


def rows_of(counts):
    return [",".join(f"{value:.7g}" for value in row) for row in np.atleast_2d(counts)]


LAMP = np.array([483, 2363, 5898, 3980, 8373, 14400, 3920, 14342, 12416, 6035, 688, 376])
AS7343_HEADER = ",".join(CHANNELS["as7343"])


@pytest.mark.parametrize(
    ("counts", "reason"),
    [
        (LAMP / LAMP.max(), "normalised to 1"),
        (100 * LAMP / LAMP.sum(), "normalised to 100"),
        (LAMP / LAMP[4], "normalised to 1"),
        ((LAMP / 300).round(2), "means of raw counts"),
        (LAMP / 37.1, "even of sunlight"),
    ],
)
def test_counts_of_unknown_scale_have_no_level(read, counts, reason):
    block = read(AS7343_HEADER, *rows_of(counts))
    assert not block.level_known.any() and reason in block.notes[0] and block.trouble[0] == "ok"


@pytest.mark.parametrize("full_scale", [18000, 1000, 10240, 27999, 65535])
@pytest.mark.parametrize("divisor", [1, 6405.12])
def test_clipping_shows_without_an_integration_time(read, full_scale, divisor):
    counts = (np.outer([0.5, 0.9, 1.002, 1.3, 3, 1000], LAMP / LAMP.max()) * full_scale).round()
    block = read(AS7343_HEADER, *rows_of(counts.clip(0, full_scale) / divisor))
    assert block.trouble.tolist() == ["ok"] * 2 + ["clipped"] * 4
    assert not any("pass" in note.partition(": ")[2] for note in block.notes)


def test_one_channel_that_stays_at_the_top_is_clipped(read):
    counts = np.outer([400, 700, 800], BASIC).clip(0, 12120)
    assert read(HEADER, *rows_of(counts)).trouble.tolist() == ["ok", "clipped", "clipped"]
    assert read(HEADER, RAW.replace("16000", "18000")).trouble.tolist() == ["clipped"]


def test_a_steady_light_is_not_taken_for_clipping(read):
    counts = np.random.default_rng(0).poisson(np.array(BASIC) * 100, (3000, 10))
    assert set(read(HEADER, *rows_of(counts)).trouble) == {"ok"}


@pytest.mark.parametrize("noise", [0, 0.003])
@pytest.mark.parametrize(("chip", "source", "copy"), [("as7341", 0, 1), ("as7343", 0, 1), ("as7343", 1, 2)])
def test_a_pass_that_repeats_another_is_impossible(read, chip, source, copy, noise):
    good = dict(zip(CHANNELS[chip], LAMP, strict=False))
    passes = zip(CHIPS[chip].passes[source], CHIPS[chip].passes[copy], strict=True)
    bad = good | {to: round(good[of] * (1 + noise)) for of, to in passes if of in good and to in good}
    lines = rows_of([[16, 100, *good.values()], [16, 100, *bad.values()]])
    block = read(",".join(["gain", "integration_ms", *good]), *lines)
    assert block.trouble.tolist() == ["ok", "impossible"] and "one pass repeats another" in block.notes[0]


def test_doubled_channels_are_averaged_and_show_a_change_of_light(read):
    block = read(f"{HEADER},Clear,NIR", f"{RAW},16100,202", f"{RAW},12000,150")
    assert block.counts[0, -2:].tolist() == [16050, 201] and block.trouble.tolist() == ["ok", "unsteady"]


def test_a_count_or_two_at_night_is_darkness(read):
    night = "0.0413,0.0371,0.0429,0.0431,0.0422,0.0425,0,0.0012,0.0409,0.0441,0.0452,0.0071"
    block = read(AS7343_HEADER, night, night.replace(",0,", ",0.0009,"), *rows_of(LAMP / 1e6))
    assert block.trouble.tolist() == ["dark", "dark", "ok"]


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
        ([ROW, ROW], "no header or labels that name the channels; name the columns, as with --columns"),
        ([""], "is empty"),
        ([HEADER, ROW + "x"], "no row can be read: .*row 2: NIR is '0.25x'"),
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
