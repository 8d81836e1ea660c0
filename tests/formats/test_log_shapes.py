"""Logs as sketches, ESPHome, Home Assistant and their like write them all give the same readings."""

import json
from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from whitepoint.chips import CHANNELS, CHIPS
from whitepoint.errors import InputError
from whitepoint.formats.readings import read_lines

NAMES = CHANNELS["as7341"]
CENTRES = [f"{nm}nm" for nm in list(CHIPS["as7341"].centres_nm.values())[:8]] + ["clear", "nir"]
FIRST = [410, 2380, 1790, 3150, 4420, 4960, 4210, 2260, 8830, 520]
READINGS = [FIRST, [count + 7 for count in FIRST], [count * 2 for count in FIRST]]
TWO_PASSES = [0, 1, 2, 3, 8, 9, 4, 5, 6, 7, 8, 9]
ADAFRUIT = [f"F{n} {nm}" for n, nm in enumerate(CENTRES[:8], 1)] + ["Clear   ", "Near IR "]
BANDS = [f"F{n}({int(nm[:3]) - 10}-{int(nm[:3]) + 10}nm)" for n, nm in enumerate(CENTRES[:8], 1)] + [
    "Clear",
    "NIR",
]
ESPHOME = "\x1b[0;36m[10:0{n}:00][D][sensor:094]: 'Desk {name}': Sending state {value}.00000 \x1b[0m\n"


def log(item, reading="{}", names=NAMES, between="", order=range(10)):
    """Three readings, from the format of one channel and that of a whole reading."""
    return "".join(
        reading.format(between.join(item.format(name=names[at], value=row[at], n=n) for at in order), n=n)
        for n, row in enumerate(READINGS)
    )


def by_channel(item, names=NAMES):
    return "".join(
        item.format(name=name, value=row[at], n=n, at=at)
        for at, name in enumerate(names)
        for n, row in enumerate(READINGS)
    )


def as_json(shape):
    return "".join(json.dumps(shape(dict(zip(NAMES, row, strict=True)))) + "\n" for row in READINGS)


def read(text, lines_at_a_time=1000, **hints):
    lines = [line + "\n" for line in text.removesuffix("\n").split("\n")]
    chunks = ["".join(lines[at : at + lines_at_a_time]) for at in range(0, len(lines), lines_at_a_time)]
    return read_lines("log", chunks, hints).whole()


LOGS = {
    "a line each": "rst:0x1 (POWERON_RESET),boot:0x13\nAS7341 sensor reading test\n"
    + log("{name} : {value}\n", "{}\n", ADAFRUIT),
    "no gaps": log("{name}={value}\n"),
    "double spaced": log("{name}: {value} counts\n\n"),
    "bands": log("{name}:{value}\n", names=BANDS, order=TWO_PASSES),
    "two passes": log("ADC0/{name} : {value}\n", "{}\n", ADAFRUIT, order=TWO_PASSES),
    "clear first": log("{name}: {value}\n", order=[8, 9, *range(8)]),
    "falling": log("{name}: {value}\n", order=range(9, -1, -1)),
    "value below": log("{name}:\n{value}\n", names=BANDS),
    "bar graph": log(
        "{name}/Violet  [{value:5d}] ***\n", "{}------\n", [*ADAFRUIT[:8], "Clear", "Near-IR (NIR)"]
    ),
    "serial monitor": log("10:00:0{n}.123 -> {name} : {value}\n", names=ADAFRUIT),
    "plotter": log("{name}:{value}", "{}\n", between=","),
    "plotter, wavelengths": log("{name}:{value}", "{}\n", CENTRES, ","),
    "words first": log("{name}={value}", "I (12{n}4) main: Reading {n} {}\n", between=" "),
    "no signs": log("{name} {value}", "{}\n", between=" "),
    "no signs, commas": log("{name},{value}", "{}\n", between=","),
    "no signs, lines": log("{name}\t{value}\n", names=ADAFRUIT),
    "brackets": log("{name}: {value}\n", names=[name.replace("(", "[").replace(")", "]") for name in BANDS]),
    "Python's logging": log("2026-01-05 10:00:00,12{n} INFO {name}={value}\n"),
    "numbered": log("Channel {name}: {value}\n", names=range(10)),
    "JSON, names and values": as_json(
        lambda row: {"channels": [{"name": name, "value": count} for name, count in row.items()]}
    ),
    "JSON, a line for each channel": log('{{"t": {n}, "channel": "{name}", "value": {value}}}\n'),
    "a dict": log("'{name}': {value}", "{{{}}}\n", between=", "),
    "InfluxDB": log("{name}={value}i", "light,room=desk {} 177763320{n}000000000\n", between=","),
    "MQTT": log("home/desk/{name}/state {value}\n"),
    "ESPHome": "[09:59:00][C][wifi:001]: Channel: 6\n" * 300
    + log(ESPHOME, "{}[10:00:09][D][sensor:094]: 'Uptime': Sending state 9.0 s\n", CENTRES),
    "ESPHome, later": log("[10:00:00.123][D][sensor:135]: '{name}' >> {value} #\n"),
    "begun midway": "F7: 1\nF8: 2\nClear: 3\nNIR: 4\n" + log("{name}: {value}\n"),
    "begun near the end": "NIR: 4\n\n" + log("{name}: {value}\n", "{}\n"),
    "JSON": as_json(lambda row: row),
    "JSON, numbers as text": as_json(lambda row: {name: str(count) for name, count in row.items()}),
    "JSON, nested": as_json(lambda row: {"id": "desk", "AS7341": row, "wifi": {"rssi": -60}}),
    "JSON, an array of counts": as_json(lambda row: {"counts": list(row.values())}),
    "JSON, after a topic": log('"{name}": {value}', "tele/desk/SENSOR {{{}}}\n", between=","),
    "JSON, one list": json.dumps([dict(zip(NAMES, row, strict=True)) for row in READINGS]),
    "JSON, indented": json.dumps([dict(zip(NAMES, row, strict=True)) for row in READINGS], indent=2),
    "Home Assistant": "entity_id,state,last_changed\nsensor.boiler,60,2026-01-05T10:00:30.000Z\n"
    + by_channel("sensor.desk_{name},{value},2026-01-05T10:0{n}:00.00{at}Z\n", CENTRES),
    "long": "time;channel;value\n" + log("2026-01-05 10:00:0{n};{name};{value}\n"),
    "long, by sample": "Sample,Channel,Counts\n" + by_channel("{n},{name},{value}\n"),
    "long, by order": "channel,value\n" + by_channel("{at},{value}\n"),
    "a monitor's table": "10:00:00.001 -> "
    + ",".join(NAMES)
    + "\n"
    + log("{value}", "10:00:01.123 -> {}\n", between=","),
}


@pytest.mark.parametrize("lines_at_a_time", [1000, 1])
@pytest.mark.parametrize("shape", LOGS)
def test_every_shape_gives_the_same_readings(shape, lines_at_a_time):
    block = read(LOGS[shape], lines_at_a_time)
    assert (block.counts.tolist(), block.trouble.tolist()) == (READINGS, ["ok"] * 3)


@pytest.mark.parametrize(
    ("text", "columns"),
    [
        (log("{value}", "{}\n", between=","), ",".join(NAMES)),
        ("Starting\n" + log("{value}", "({})\n", between=", "), ",".join(NAMES)),
        (log("{value}", "Data: {}\n", between=" "), ",".join(NAMES)),
        ("n\t" + "\t".join("abcdefghij") + "\n" + log("{value}\t", "{n}\t{}\n"), ",".join(["n", *NAMES])),
        (log("{name}={value} ", "{}\n", "abcdefghij"), ",".join(map("{}={}".format, "ABCDEFGHIJ", NAMES))),
    ],
)
def test_an_option_names_the_columns(text, columns):
    with pytest.raises(InputError, match="--columns"):
        read(text)
    assert read(text, columns=columns).counts.tolist() == READINGS


@pytest.mark.parametrize("line", ["{},1.5\n", "{}nm: 1.5\n"])
@pytest.mark.parametrize("header", ["", "wavelength,value\n"])
def test_a_spectrum_is_no_reading(header, line):
    with pytest.raises(InputError, match="a spectrum, not readings"):
        read(header + "".join(map(line.format, range(350, 1051, 5))))


def test_several_numbers_after_each_label_are_not_guessed_at():
    with pytest.raises(InputError):
        read("".join(f"{name},{count},{count + 1}\n" for name, count in zip(NAMES, FIRST, strict=True)))


def test_names_must_be_as_many_as_the_columns():
    with pytest.raises(InputError, match="has 11 columns, but --columns names 10"):
        read(log("{value}", "{n},{}\n", between=","), columns=",".join(NAMES))


@pytest.mark.parametrize(
    ("text", "gains"),
    [
        ("Gain: 128x\nATIME: 29\nASTEP: 599\n" + log("{name}: {value}\n"), [128] * 3),
        (
            log("{name}: {value}\n", "Gain: {n}x\nIntegration time: 50.04 ms\n{}").replace(": 0x", ": 4x"),
            [4, 1, 2],
        ),
        (
            log("{name}: {value}\n", "{}Gain: {n}x\nIntegration time: 50040 us\n").replace(": 0x", ": 4x"),
            [4, 1, 2],
        ),
        (log("{name}={value} ", "gain=AS7341_GAIN_256X tint=50.04 {}\n"), [256] * 3),
        (as_json(lambda row: {"settings": {"gain": 64, "atime": 29, "astep": 599}, "data": row}), [64] * 3),
        ("channel,value,gain,integration_ms\n" + log("{name},{value},16,50.04\n"), [16] * 3),
    ],
)
def test_settings_go_with_their_readings(text, gains):
    block = read(text, 1)
    assert (block.counts.tolist(), block.gain.tolist(), block.level_known.all()) == (READINGS, gains, True)
    np.testing.assert_allclose(block.integration_ms, 50.04)


@pytest.mark.parametrize("lost", range(10))
def test_a_lost_line_costs_only_its_reading(lost):
    lines = log("{name}: {value}\n").splitlines(keepends=True)
    del lines[10 + lost]
    block = read("".join(lines))
    assert block.trouble.tolist() == ["ok", "invalid", "ok"] and block.counts[::2].tolist() == READINGS[::2]
    assert block.problems == [f"log, row 11: {NAMES[lost]} is empty"]


def test_home_assistant_leaves_out_what_has_not_changed():
    lines = [line for line in LOGS["Home Assistant"].splitlines() if "415nm,417" not in line]
    block = read("\n".join(lines).replace("nir,1040", "nir,unavailable"))
    assert block.counts[1].tolist() == [410, *READINGS[1][1:]] and block.trouble[2] == "invalid"
    assert [time.minute for time in block.times] == [0, 1, 2]


def test_two_sensors_in_one_log():
    text = log("{name}: {value}\n", "{}" + "".join(f"Roof {name}: {n}\n" for n, name in enumerate(NAMES, 20)))
    assert read(text).counts.tolist() == READINGS and "'Roof *'" in read(text).notes[0]
    assert read(text, columns="roof*").counts[2].tolist() == list(range(20, 30))


def test_an_as7343_in_the_order_of_its_passes():
    words = [name for diodes in CHIPS["as7343"].passes for name in diodes]
    reading = "".join(f"{name}: {100 + 37 * words.index(name)}\n" for name in words)
    expected = [100 + 37 * words.index(name) for name in CHANNELS["as7343"]]
    assert read(reading * 2).counts.tolist() == [expected] * 2


def test_eight_channels_alone_leave_the_others_unknown():
    block = read(log("{name}: {value}\n", order=range(8)))
    np.testing.assert_array_equal(block.counts, [row[:8] + [np.nan] * 2 for row in READINGS])
    assert set(block.trouble) == {"ok"} and "without Clear and NIR" in block.notes[0]


@given(
    st.sampled_from(list(LOGS)), st.floats(0, 1), st.integers(0, 60), st.text(',:=\n"0.F1{}[ ', max_size=4)
)
def test_damage_gives_readings_or_a_message(shape, place, length, junk):
    text = LOGS[shape][-3000:]
    start = int(place * len(text))
    with suppress(InputError):
        block = read(text[:start] + junk + text[start + length :])
        invalid = block.trouble == "invalid"
        assert np.isfinite(block.counts[~invalid, :8]).all() and invalid.sum() == len(block.problems)
