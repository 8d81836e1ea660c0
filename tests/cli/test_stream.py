import io
import json
import signal
import subprocess
import sys

import pandas as pd
import pytest


def test_fusing_steadies_a_noisy_light_and_raw_does_not(run_cli):
    arguments = (
        "stream",
        "--port",
        "sim://as7343?clock=fast&lux=3&seed=1",
        "--frames",
        1,
        "--count",
        20,
        "--format",
        "csv",
    )
    fused, raw = (pd.read_csv(io.StringIO(run_cli(*arguments, *more).stdout)) for more in ([], ["--raw"]))
    assert len(fused) == len(raw) == 20 and fused.simulated.all()
    assert fused.r[4:].diff().std() < 0.6 * raw.r[4:].diff().std()


def test_the_table_is_headed_by_the_set_up(run_cli):
    heading, names, *rows = run_cli(
        "stream", "--port", "sim://as7341?clock=fast", "--count", 2
    ).stdout.splitlines()
    assert heading.startswith("Simulated AS7341")
    assert [len(row) for row in rows] == [len(names)] * 2


@pytest.mark.skipif(sys.platform == "win32", reason="sends a POSIX signal")
def test_rows_arrive_at_once_and_ctrl_c_ends_quietly(whitepoint_command):
    command = [*whitepoint_command, "stream", "--port", "sim://as7343", "--format", "json"]
    with subprocess.Popen(
        command,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # a background job ignores it
    ) as process:
        first = json.loads(process.stdout.readline())
        process.send_signal(signal.SIGINT)
        errors = process.communicate(timeout=120)[1]
    assert (first["status"], process.returncode) == ("ok", 0)
    assert "Traceback" not in errors
