"""Replay, doctor and flash. The virtual board's clock is fast, so these are the host's own costs."""

import os
import shutil
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from benchmarks.commands import command
from benchmarks.timing import Case
from whitepoint.doctor import examine
from whitepoint.estimation.estimator import Estimator
from whitepoint.sim.replay import replay_spectra
from whitepoint.sim.replay_report import report_html
from whitepoint.sim.replay_rig import Rig
from whitepoint.sim.virtual.setup import VirtualSetup
from whitepoint.spectra.lamps import measured_lamps

_VIRTUAL = "sim://as7343?clock=fast"


def cases(folder: Path) -> Iterator[Case]:
    lamps, estimator = measured_lamps(), Estimator.load("as7343")
    every_lamp = f"{len(lamps)} lamps"
    with Rig.open() as rig:
        yield Case("replay", "api", "1 lamp", partial(replay_spectra, rig, estimator, {"A": lamps["A"]}))
        yield Case("replay", "api", every_lamp, partial(replay_spectra, rig, estimator, lamps), len(lamps))
        played = replay_spectra(rig, estimator, lamps)
    yield Case("replay report", "api", every_lamp, partial(report_html, played, ""), len(lamps))
    yield Case("replay", "cli", "1 lamp", command("replay", "A"))
    yield Case("replay", "cli", every_lamp, command("replay"), len(lamps))
    recording = folder / "replayed.csv"
    command("record", recording, "--port", _VIRTUAL, "--count", 2000, "--force")()
    yield Case("replay", "cli", "2,000 recorded readings", command("replay", recording), 2000)

    yield Case("doctor", "api", "virtual board", lambda: list(examine(_VIRTUAL)))
    yield Case("doctor", "cli", "virtual board", command("doctor", "--port", _VIRTUAL))

    if program := os.environ.get("WHITEPOINT_MICROPYTHON") or shutil.which("micropython"):
        from whitepoint.sim.targets.unix_port import UnixBoard

        root = folder / "board"
        root.mkdir()
        with UnixBoard(program, root, VirtualSetup("as7343", clock="fast")) as board:
            flash = command("flash", "--port", board.port)

            def flash_bare_board() -> None:
                shutil.rmtree(root / "wp_firmware", ignore_errors=True)
                flash()

            yield Case("flash", "cli", "MicroPython's unix port", flash_bare_board)
