"""Checks a set-up from the port to the calibration, and says how to mend what is wrong."""

import runpy
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass
from enum import StrEnum
from itertools import islice

import numpy as np

from whitepoint import calibration_store
from whitepoint.chips import CHIPS
from whitepoint.device.board import Board
from whitepoint.device.errors import NoBoardError, PortBusyError, PortPermissionError
from whitepoint.device.flashing.images import image_advice
from whitepoint.device.flashing.uf2_drive import find_drives
from whitepoint.device.reading import Reading
from whitepoint.device.source import Source
from whitepoint.errors import DeviceError, WhitepointError
from whitepoint.estimation.calibration import Calibration
from whitepoint.estimation.status import Status
from whitepoint.locations import FIRMWARE
from whitepoint.sensor import Sensor, open_board

CHECKS = ("port", "permissions", "firmware", "sensor", "clipping", "light", "noise", "calibration")
NOISE_FRAMES = 12
_PATIENCE_S = 3.0
_LOWEST_GAIN = 0.5
_LEAST_HEADROOM = 1.5
_MOST_LEVEL_WOBBLE = 0.02
# The datasheets allow 5 dark counts, and a real AS7341 repeats to 0.2%.
_MOST_NOISE_COUNTS, _MOST_NOISE_SHARE = 5.0, 0.005


class Verdict(StrEnum):
    OK = "ok"
    WARNING = "warning"
    FAILED = "failed"
    SKIPPED = "skipped"


@dataclass(frozen=True)
class CheckResult:
    check: str
    verdict: Verdict
    detail: str
    remedy: str = ""


def examine(port: str | None = None) -> Iterator[CheckResult]:
    """One finding for each of `CHECKS`, in order. Those that a failure rules out are skipped."""
    done = 0
    try:
        for finding in _findings(port):
            done += 1
            yield finding
    except DeviceError as error:
        yield _failure(CHECKS[done], error)
        done += 1
    for check in CHECKS[done:]:
        yield CheckResult(check, Verdict.SKIPPED, "")


def _findings(port: str | None) -> Iterator[CheckResult]:
    try:
        board = open_board(port, need_sensor=False)
    except (NoBoardError, PortBusyError):
        if port is None and (drives := find_drives()):
            advice = image_advice(drives[0].processor)
            raise DeviceError(f"the board at {drives[0].path} is in its bootloader; {advice}") from None
        raise
    except DeviceError as error:
        yield CheckResult("port", Verdict.OK, port or "a MicroPython board is plugged in")
        if not isinstance(error, PortPermissionError):
            yield _PERMITTED
        raise
    with board:
        yield CheckResult("port", Verdict.OK, board.name + " (simulated)" * board.simulated)
        yield _PERMITTED
        yield _firmware(board)
        reading = board.read()
        pins = board.identity.pins if isinstance(board, Board) else ()
        yield CheckResult(
            "sensor", Verdict.OK, board.chip.upper() + (" on SDA {}, SCL {}".format(*pins) if pins else "")
        )
        yield _clipping(reading)
        calibration, calibration_finding = _calibration(board)
        light = Sensor(board, calibration=calibration).read()
        yield _light(light.status, light.lux_at_sensor)
        if light.status in (Status.DARK, Status.CLIPPED) or not isinstance(board, Board):
            yield CheckResult("noise", Verdict.SKIPPED, "")
        else:
            yield _noise(board, reading)
        yield calibration_finding


_PERMITTED = CheckResult("permissions", Verdict.OK, "this user may open the port")


def _failure(check: str, error: WhitepointError) -> CheckResult:
    detail, _, remedy = str(error).partition("; ")
    return CheckResult(check, Verdict.FAILED, detail, remedy)


def _firmware(board: Source) -> CheckResult:
    if not isinstance(board, Board):
        return CheckResult("firmware", Verdict.SKIPPED, "not whitepoint's")
    identity = board.identity
    detail = f"version {identity.firmware} on {identity.platform}, board {board.board_id}"
    shipped = runpy.run_path(str(FIRMWARE / "wp_firmware" / "__init__.py"))["VERSION"]
    if identity.firmware != shipped:
        return CheckResult(
            "firmware", Verdict.WARNING, detail, f"run `whitepoint flash` to install {shipped}"
        )
    if identity.settings_file in ("damaged", "newer"):
        remedy = "run `whitepoint flash` with --sda and --scl, or with --forget-pins"
        return CheckResult("firmware", Verdict.WARNING, f"{detail}; its saved pins cannot be read", remedy)
    return CheckResult("firmware", Verdict.OK, detail)


def _clipping(reading: Reading) -> CheckResult:
    remedy = "fit a diffuser or a denser one, or move away from the light"
    if "clipped" in reading.flags:
        return CheckResult(
            "clipping", Verdict.FAILED, f"the sensor is saturated at gain {reading.gain:g}", remedy
        )
    if np.isnan(reading.gain * reading.integration_ms):
        return CheckResult("clipping", Verdict.SKIPPED, "the gain and integration time are not known")
    # A converter counts at most once in each step, so only a lower gain gives more room.
    headroom = (
        reading.gain
        / _LOWEST_GAIN
        * reading.integration_ms
        / CHIPS[reading.chip].step_ms
        / max(np.nanmax(reading.counts), 1)
    )
    if headroom < _LEAST_HEADROOM:
        return CheckResult("clipping", Verdict.WARNING, f"{headroom - 1:.0%} more light would clip", remedy)
    room = "over 100" if headroom > 100 else f"{headroom:.0f}"
    return CheckResult("clipping", Verdict.OK, f"room for {room} times this light")


def _light(status: Status, lux: float | None) -> CheckResult:
    def finding(verdict: Verdict, detail: str, remedy: str = "") -> CheckResult:
        return CheckResult("light", verdict, detail, remedy)

    match status:
        case Status.OK if lux is None:
            return finding(Verdict.OK, "enough for an estimate")
        case Status.OK:
            return finding(Verdict.OK, f"about {float(f'{lux:.2g}'):.7g} lux at the sensor")
        case Status.CLIPPED:
            return finding(Verdict.SKIPPED, "")
        case Status.DARK:
            return finding(
                Verdict.FAILED, "too dark for an estimate", "uncover the sensor, and turn it to the light"
            )
        case Status.INFRARED:
            return finding(Verdict.FAILED, "the light is nearly all infrared", "try a white lamp or daylight")
        case Status.UNSTEADY:
            return finding(
                Verdict.WARNING, "the light keeps changing", "try again under a steady lamp or daylight"
            )
    return finding(
        Verdict.WARNING if status == Status.UNFAMILIAR else Verdict.FAILED,
        "the channels fit no light that the model knows",
        "try white light, a diffuser, and tape over the power LED; if it stays so, replace the sensor",
    )


def _noise(board: Board, settled: Reading) -> CheckResult:
    """A changing lamp moves all channels together. What is left after that is the sensor's."""
    board.configure(frames=1, gain=settled.gain, integration_ms=round(settled.integration_ms))
    with closing(board.stream(patience_s=_PATIENCE_S, max_age_s=np.inf)) as stream:
        readings = list(islice(stream, NOISE_FRAMES))
    if any("resumed" in reading.flags or reading.missed for reading in readings):
        remedy = "check the sensor's four wires and the USB cable"
        return CheckResult("noise", Verdict.FAILED, "readings were interrupted", remedy)
    counts = np.array([reading.counts for reading in readings])
    mean = counts.mean(0)
    level = counts.sum(1) / max(mean.sum(), 1)
    noise = (counts - np.outer(level, mean)).std(0, ddof=1)
    allowed = _MOST_NOISE_COUNTS + _MOST_NOISE_SHARE * mean
    wobble = level.std(ddof=1)
    worst = np.argmax(noise / allowed)
    detail = f"{noise[worst]:.1f} in {mean[worst]:.0f} counts at worst; the level varies by {wobble:.1%}"
    if wobble > _MOST_LEVEL_WOBBLE + np.linalg.norm(allowed) / max(mean.sum(), 1):
        remedy = "keep the sensor still, away from screens and dimmed lamps, and try again"
        return CheckResult("noise", Verdict.WARNING, detail, remedy)
    if noise[worst] > allowed[worst]:
        remedy = "try steady daylight; if it stays so, shorten the sensor's wires and try another USB port"
        return CheckResult("noise", Verdict.FAILED, detail, remedy)
    return CheckResult("noise", Verdict.OK, detail)


def _calibration(board: Source) -> tuple[Calibration | None, CheckResult]:
    remedy = "run `whitepoint calibrate` under a known light, with the diffuser fitted"
    try:
        calibration = calibration_store.load(board.board_id, board.chip)
    except WhitepointError as error:
        return None, CheckResult("calibration", Verdict.FAILED, str(error), remedy)
    if calibration is None:
        return None, CheckResult(
            "calibration", Verdict.WARNING, "none is stored, so estimates are rougher", remedy
        )
    detail = f"made {calibration.created[:10]} under {', '.join(calibration.references)}"
    return calibration, CheckResult(
        "calibration", Verdict.OK, f"{detail}; diffuser: {calibration.diffuser or 'not named'}"
    )
