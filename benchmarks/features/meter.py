"""Measuring a lamp: its figures in rows and in words, gels, and the report."""

import io
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np

from benchmarks.commands import command
from benchmarks.timing import Case
from whitepoint.estimation.estimator import Estimator
from whitepoint.formats.estimates import EstimateWriter, Setup
from whitepoint.formats.quantities import QUALITY, readouts
from whitepoint.integrations.gels import Target
from whitepoint.integrations.given_light import given_light
from whitepoint.integrations.lamp_report import report_html
from whitepoint.spectra.lamps import at_lux, light_spectrum
from whitepoint.spectra.responses import nominal_response


def cases(folder: Path) -> Iterator[Case]:
    setup = Setup(Estimator.load("as7343", "incident"))
    counts = nominal_response("as7343") @ at_lux(light_spectrum("LED-B3"), 500)
    estimate, target = partial(setup.estimator.estimate, counts), Target("5600K", given_light("5600K"))
    yield Case("every figure in words", "api", "one light", lambda: readouts(estimate(), None, [QUALITY]))
    yield Case("gels", "api", "one light", lambda: target.readouts(estimate()))
    yield Case("report", "api", "one light", lambda: report_html(estimate(), setup, "lamp", target))
    writer = partial(EstimateWriter, style="csv", setup=setup, extras=[QUALITY])
    yield Case("row with quality", "api", "one light", lambda: writer(io.StringIO()).write(estimate()))

    port = "--port", "sim://as7343?clock=fast&light=LED-B3", "--mode", "incident"
    for options in ("--quality", "--target 5600K", "--report lamp.html --force"):
        run = command("read", *port, *options.split(), folder=folder)
        yield Case(f"read {options.split()[0]}", "cli", "virtual board", run)

    body = io.StringIO()
    np.savetxt(body, counts * np.random.default_rng(0).normal(1, 0.01, (10_000, len(counts))), "%.6g", ",")
    for rows in (10**5, 10**6):
        table = folder / f"{rows}.csv"
        table.write_text(",".join(setup.estimator.channels) + "\n" + body.getvalue() * (rows // 10_000))
        run = command("estimate", table, "--mode", "incident", "--quality", "--format", "csv")
        yield Case("estimate --quality", "cli", f"{rows:,} rows", run, rows)
