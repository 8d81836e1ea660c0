"""Listening to someone else's firmware, through a pseudo-terminal and the real serial code."""

import io
import threading
import time
from contextlib import closing, contextmanager
from queue import Empty, Queue

import numpy as np
import pandas as pd
import pytest

import whitepoint
from whitepoint.chips import CHANNELS
from whitepoint.device.errors import ConnectionLostError, NoAnswerError
from whitepoint.errors import InputError
from whitepoint.formats.sketch import SketchSource
from whitepoint.spectra.lamps import at_lux, light_spectrum
from whitepoint.spectra.tolerances import Design

NAMES = CHANNELS["as7341"]
COUNTS = (
    (Design.of_chip("as7341").mean_response @ at_lux(light_spectrum("D65"), 400) * 64 * 50)
    .round()
    .astype(int)
)
LINES = [f"{name} : {count}\r\n" for name, count in zip(NAMES, COUNTS, strict=True)]
ROW = ",".join(map(str, COUNTS)) + "\r\n"
EXPOSURE = "--gain", 64, "--integration-ms", 50


@contextmanager
def sketch(text):
    """The port of a device that prints this over and over. It must receive nothing."""
    pytest.importorskip("termios")
    from whitepoint.sim.targets.terminal import Terminal

    done, received = threading.Event(), []

    def run():
        while not done.wait(0.03):
            terminal.write(text.encode())
            received.append(terminal.read())

    with closing(Terminal()) as terminal:
        (thread := threading.Thread(target=run)).start()
        try:
            yield terminal.name
        finally:
            done.set()
            thread.join()
    assert not any(received)


class ScriptedPort:
    name = "script"

    def __init__(self, *script):
        self.script = Queue()
        for step in script:
            self.script.put(step)

    def read(self, wait):
        try:
            step = self.script.get(timeout=0.02)
        except Empty:
            return b""
        if isinstance(step, Exception):
            raise step
        return step.encode()

    def reopen(self):
        pass

    def close(self):
        pass


def rows_of(done):
    assert done.returncode == 0, done.stderr
    return pd.read_csv(io.StringIO(done.stdout))


@pytest.mark.parametrize(
    ("text", "options", "lux"),
    [
        ("".join(LINES), EXPOSURE, 400),
        ("".join(LINES), (), np.nan),
        ("".join(LINES[:8]), EXPOSURE, 400),
        (ROW, ("--columns", ",".join(NAMES), "--baud", 9600, *EXPOSURE), 400),
    ],
    ids=["exposure", "no exposure", "eight channels", "bare numbers"],
)
def test_stream_and_a_recording_give_the_light(run_cli, tmp_path, text, options, lux):
    with sketch(text) as port:
        listen = "--port", port, "--listen", "--mode", "incident", "--count", 2, *options
        streamed = rows_of(run_cli("stream", *listen, "--format", "csv"))
        assert run_cli("record", tmp_path / "take.csv", *listen).returncode == 0
    recorded = rows_of(run_cli("estimate", tmp_path / "take.csv", "--format", "csv"))
    for rows in (streamed, recorded):
        np.testing.assert_allclose(rows[["cct_k", "lux"]].astype(float), [[6504, lux]] * 2, rtol=0.08)
    np.testing.assert_allclose(recorded[["x", "y"]], streamed[["x", "y"]], atol=2e-4)


def test_a_calibration_is_kept_for_the_sketchs_board(run_cli):
    with sketch("".join(LINES)) as port:
        done = run_cli("calibrate", "--port", port, "--listen", "--reference", "D65")
        assert done.returncode == 0, done.stderr
        with whitepoint.connect(f"listen://{port}", mode="incident") as sensor:
            np.testing.assert_allclose(sensor.estimator.calibration.gains, 1, atol=0.03)  # a nominal unit


def test_no_cut_line_becomes_a_reading_at_opening_or_at_an_unplugging():
    port = ScriptedPort(ROW[1:], ROW, ROW[:-3], ConnectionLostError("gone"), ROW[1:], "oops\n", ROW)
    with (
        SketchSource(port, {"columns": ",".join(NAMES)}) as source,
        closing(source.stream(max_age_s=60)) as stream,
    ):
        first, second = next(stream), next(stream)
    assert first.counts.tolist() == second.counts.tolist() == COUNTS.tolist()
    assert ("resumed" in first.flags, "resumed" in second.flags, second.missed) == (False, True, 1)


def test_a_slow_reader_gets_nothing_stale():
    port = ScriptedPort(*LINES * 3)
    with SketchSource(port, {}) as source:
        time.sleep(0.5)
        port.script.put("".join(LINES).replace("F1 : ", "F1 : 1"))
        assert next(source.stream(max_age_s=0.3)).counts[0] == int(f"1{COUNTS[0]}")


def test_closing_ends_a_stream():
    source = SketchSource(ScriptedPort(*LINES), {})
    threading.Timer(0.5, source.close).start()
    assert len(list(source.stream(max_age_s=60))) == 1


@pytest.mark.parametrize(
    ("script", "error", "message"),
    [
        (["\xfe\x80x\n"], NoAnswerError, "its last line was .*; check --baud"),
        (["Ready\n", ROW * 3], InputError, "--columns"),
    ],
)
def test_a_message_names_the_cause(script, error, message):
    with (
        SketchSource(ScriptedPort(*script), {}, timeout_s=0.1) as source,
        pytest.raises(error, match=message),
    ):
        source.read()
