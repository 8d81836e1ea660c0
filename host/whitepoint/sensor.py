"""A board joined to an estimator: light in, white points out."""

import math
from collections.abc import Generator
from contextlib import closing
from os import PathLike
from typing import Literal, Self

from whitepoint import calibration_store
from whitepoint.device.board import DEFAULT_TIMEOUT_S, Board
from whitepoint.device.discovery import find_board
from whitepoint.device.ports import SerialPort
from whitepoint.device.reading import Reading
from whitepoint.device.settings import DEFAULT_FRAMES
from whitepoint.errors import InputError
from whitepoint.estimation.calibration import Calibration
from whitepoint.estimation.estimator import Estimator
from whitepoint.estimation.light import Light
from whitepoint.estimation.smoothing import Smoother

CalibrationChoice = Calibration | Literal["stored"] | str | PathLike[str] | None


class Sensor:
    """Made by `connect`. While one thread streams, others may set the mode or calibration, or close it."""

    def __init__(
        self,
        board: Board,
        *,
        mode: str | None = None,
        calibration: CalibrationChoice = "stored",
        model: str | PathLike[str] | None = None,
    ) -> None:
        self.board = board
        self._model = board.chip if model is None else model
        estimator = Estimator.load(self._model, mode)
        if estimator.chip != board.chip:
            raise InputError(
                f"{model} is a model of the {estimator.chip.upper()}, not of this {board.chip.upper()}"
            )
        self.estimator = estimator
        self.set_calibration(calibration)

    @property
    def simulated(self) -> bool:
        return self.board.identity.simulated

    def read(self) -> Light:
        """One estimate, from light measured after this call."""
        return _estimate(self.estimator, self.board.read())

    def stream(self, smooth: bool = True, *, patience_s: float = math.inf) -> Generator[Light, None, None]:
        """An estimate for each reading of `Board.stream`; with `smooth`, fused with the earlier ones."""
        estimator = self.estimator
        smoother = Smoother(estimator)
        with closing(self.board.stream(patience_s=patience_s)) as readings:
            for reading in readings:
                if estimator is not self.estimator or "resumed" in reading.flags:
                    estimator = self.estimator
                    smoother = Smoother(estimator)
                light = _estimate(estimator, reading)
                yield smoother.update(light) if smooth else light

    def set_mode(self, mode: str) -> None:
        self.estimator = Estimator.load(self._model, mode, self.estimator.calibration)

    def set_calibration(self, calibration: CalibrationChoice) -> None:
        """A `Calibration`, its file, "stored" for the one kept for this board, or None."""
        if calibration == "stored":
            calibration = calibration_store.load(self.board.identity.board_id, self.board.chip)
        elif calibration is not None and not isinstance(calibration, Calibration):
            calibration = Calibration.load(calibration)
        self.estimator = Estimator(self.estimator.model, calibration)

    def close(self) -> None:
        self.board.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()


def connect(
    port: str | Board | None = None,
    *,
    mode: str | None = None,
    calibration: CalibrationChoice = "stored",
    model: str | PathLike[str] | None = None,
    frames: int = DEFAULT_FRAMES,
    gain: float | None = None,
    integration_ms: int | None = None,
    flicker: bool = False,
) -> Sensor:
    """Find the board, or open "/dev/ttyACM0", "COM5" or "sim://as7343", or take one from `open_board`.

    `mode` is "scene" (the default) or "incident". `frames` are averaged into each reading; `gain`
    and `integration_ms` are automatic unless given.
    """
    board = port if isinstance(port, Board) else open_board(port)
    try:
        board.configure(frames=frames, gain=gain, integration_ms=integration_ms, flicker=flicker)
        return Sensor(board, mode=mode, calibration=calibration, model=model)
    except BaseException:
        board.close()
        raise


def open_board(
    port: str | None = None, *, need_sensor: bool = True, timeout_s: float = DEFAULT_TIMEOUT_S
) -> Board:
    """The board alone, for raw readings. `timeout_s` bounds the wait for each reply."""

    def open_named(name: str) -> Board:
        if name.lower().startswith("sim://"):
            from whitepoint.sim.virtual.port import VirtualPort

            return Board(VirtualPort(name), need_sensor=need_sensor, timeout_s=timeout_s)
        return Board(SerialPort(name), need_sensor=need_sensor, timeout_s=timeout_s)

    return find_board(open_named) if port is None else open_named(str(port))


def _estimate(estimator: Estimator, reading: Reading) -> Light:
    return estimator.estimate(
        reading.basic_counts, exposure=reading.exposure, trouble=reading.trouble, reading=reading
    )
