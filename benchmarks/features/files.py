"""Reading users' files, `estimate`, and the commands that print or save a board's readings."""

import io
import json
import subprocess
import sys
from collections.abc import Callable, Iterator
from datetime import UTC, datetime
from functools import partial
from pathlib import Path

import numpy as np

from benchmarks.commands import WHITEPOINT, command, process
from benchmarks.timing import Case
from whitepoint.chips import CHANNELS
from whitepoint.estimation.camera_file import read_camera
from whitepoint.estimation.estimator import Estimator
from whitepoint.formats.exports import write_spectrum
from whitepoint.formats.readings import read_readings
from whitepoint.spectra.files import read_spectra
from whitepoint.spectra.grid import VISIBLE_NM
from whitepoint.spectra.lamps import at_lux, measured_lamps
from whitepoint.spectra.responses import nominal_response

_DISTINCT_ROWS = 10_000
# What a user would write without whitepoint: pandas in and out, a matrix, and colour-science's CCT.
_PEER = """
import sys, colour, numpy as np, pandas as pd
table = pd.read_csv(sys.argv[1])
xyz = table.iloc[:, 1:].to_numpy() @ np.load(sys.argv[2])
out = table[["time"]].copy()
out[["x", "y"]] = xy = colour.XYZ_to_xy(xyz)
parts = np.array_split(colour.xy_to_UCS_uv(xy), len(xy) // 10_000 + 1)
out[["cct_k", "duv"]] = np.vstack([colour.temperature.uv_to_CCT_Ohno2013(uv) for uv in parts])
rgb = colour.XYZ_to_RGB(xyz, "ITU-R BT.2020")
out[["r", "g", "b"]] = rgb / rgb[:, 1:2]
out.round(5).to_csv(sys.stdout, index=False)
"""
_LOG_SHAPES: dict[str, Callable[[int, dict[str, float]], str]] = {
    "labelled lines": lambda _, reading: "".join(f"{name} : {count}\n" for name, count in reading.items()),
    "JSON lines": lambda _, reading: json.dumps(reading) + "\n",
    "Home Assistant": lambda row, reading: (
        "entity_id,state,last_changed\n" * (row == 0)
        + "".join(
            f"sensor.desk_{name},{count},{datetime.fromtimestamp(1.8e9 + 60 * row, UTC).isoformat()}\n"
            for name, count in reading.items()
        )
    ),
}


def _write_log(
    path: Path, counts: np.ndarray, rows: int, write: Callable[[int, dict[str, float]], str]
) -> Path:
    readings = [dict(zip(CHANNELS["as7343"], row, strict=True)) for row in counts.round(4).tolist()]
    path.write_text("".join(write(row, readings[row % len(readings)]) for row in range(rows)))
    return path


def _pipe(table: Path, repeats: int) -> None:
    """Estimate a table's rows several times over, without the gigabyte that they would take on disk."""
    header, body = table.read_bytes().split(b"\n", 1)
    words = [*WHITEPOINT, "estimate", "-", "--mode", "scene", "--format", "csv"]
    with subprocess.Popen(words, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL) as child:
        assert child.stdin is not None
        child.stdin.writelines([header + b"\n", *[body] * repeats])
    if child.returncode:
        raise subprocess.CalledProcessError(child.returncode, words)


def _count_readings(table: Path) -> int:
    return sum(map(len, read_readings(table)))


def _write_readings(path: Path, counts: np.ndarray, rows: int) -> Path:
    rng, body = np.random.default_rng(0), io.StringIO()
    sample = counts[rng.integers(len(counts), size=min(rows, _DISTINCT_ROWS))]
    sample = sample * rng.normal(1, 0.003, sample.shape)
    np.savetxt(body, sample, "2025-06-01T12:00:00" + ",%.6g" * sample.shape[1])
    with path.open("w") as file:
        file.write(",".join(["time", *CHANNELS["as7343"]]) + "\n")
        file.writelines([body.getvalue()] * (rows // len(sample)))
    return path


def _write_curves(path: Path, names: list[str], curves: np.ndarray) -> Path:
    header = ",".join(["wavelength_nm", *names])
    np.savetxt(path, np.vstack([VISIBLE_NM, curves]).T, "%.6g", ",", header=header, comments="")
    return path


def cases(folder: Path) -> Iterator[Case]:
    counts = at_lux(np.array(list(measured_lamps().values())), 500) @ nominal_response("as7343").T
    estimator = Estimator.load("as7343")
    lights = estimator.estimate(counts)
    answered = lights.status == "ok"
    np.save(matrix := folder / "matrix.npy", np.linalg.lstsq(counts[answered], lights.xyz[answered])[0])
    for size, rows in (("one row", 1), ("50,000 rows", 50_000), ("a million rows", 10**6)):
        table = _write_readings(folder / f"{rows}.csv", counts, rows)
        estimate = "estimate", table, "--format", "csv", "--mode"
        yield Case("estimate", "cli", size, command(*estimate, "scene"), rows)
        yield Case("estimate --quality", "cli", size, command(*estimate, "incident", "--quality"), rows)
        if rows < 10**6:  # a million would take the peer minutes
            peer = process(sys.executable, "-c", _PEER, table, matrix)
            yield Case("peer: pandas, a matrix and colour-science", "cli", size, peer, rows)
        yield Case("read_readings", "api", size, partial(_count_readings, table), rows)
    yield Case("estimate", "cli", "ten million rows, piped", partial(_pipe, table, 10), 10**7, slow=True)

    for size, rows in (("1,000 readings", 1000), ("10,000 readings", 10_000)):
        for shape, write in _LOG_SHAPES.items():
            log = _write_log(folder / "-".join([*shape.split(), str(rows)]), counts, rows, write)
            yield Case(f"read_readings, {shape}", "api", size, partial(_count_readings, log), rows)
        table = _write_readings(folder / f"{rows}.csv", counts, rows)
        yield Case(
            "estimate --smooth", "cli", size, command("estimate", table, "--mode", "scene", "--smooth"), rows
        )

    curves = np.random.default_rng(0).random((2000, len(VISIBLE_NM)))
    for size, count in (("one spectrum", 1), ("2,000 spectra", 2000)):
        path = _write_curves(folder / f"spectra-{count}.csv", [f"s{n}" for n in range(count)], curves[:count])
        yield Case("read_spectra", "api", size, partial(read_spectra, path), count)
    names = [f"camera{n}_{channel}" for n in range(50) for channel in "RGB"]
    cameras = _write_curves(folder / "cameras.csv", names, curves[: len(names)])
    yield Case("read_camera", "api", "one of 50", partial(read_camera, cameras, "camera7"))
    save = partial(write_spectrum, folder / "lamp.spdx", lights[0], force=True)
    yield Case("write_spectrum", "api", "IES TM-27", save)

    port = "--port", "sim://as7343?clock=fast"
    yield Case("read", "cli", "one reading, virtual board", command("read", *port))
    many = *port, "--count", 20, "--frames", 1
    yield Case("stream", "cli", "20 readings, virtual board", command("stream", *many), 20)
    record = command("record", folder / "recording.csv", "--force", *many)
    yield Case("record", "cli", "20 readings, virtual board", record, 20)
