"""A source of readings joined to an estimator: light in, white points out."""

import logging
import math
import threading
from collections.abc import Generator
from contextlib import closing
from functools import partial
from os import PathLike
from typing import Literal, Self

from whitepoint import calibration_store
from whitepoint.device.discovery import find_board
from whitepoint.device.reading import Reading
from whitepoint.device.settings import DEFAULT_FRAMES
from whitepoint.device.source import DEFAULT_TIMEOUT_S, SimulatedLight, Source, open_source
from whitepoint.errors import InputError, WhitepointError
from whitepoint.estimation.calibration import Calibration
from whitepoint.estimation.estimator import Estimator
from whitepoint.estimation.light import Light
from whitepoint.estimation.smoothing import Smoother

log = logging.getLogger("whitepoint")

CalibrationChoice = Calibration | Literal["stored"] | str | PathLike[str] | None

_RETRY_S = 0.5
_PAUSE_S = 0.005  # between readings in the background, so that a waiting `read` gets its turn


class Sensor:
    """Made by `connect`. While one thread streams, others may set the mode or calibration, or close it."""

    def __init__(
        self,
        board: Source,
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
        self.problem: str | None = None  # why `latest` has no estimate, after a fault
        self._latest: tuple[Light, Light] | None = (
            None  # the newest reading's own estimate, and the fused one
        )
        self._follower: threading.Thread | None = None
        self._closed = threading.Event()
        self._turn = threading.RLock()  # a source serves one thread at a time

    @property
    def chip(self) -> str:
        """The sensor's type, such as "as7343"."""
        return self.board.chip

    @property
    def board_id(self) -> str:
        """The name under which this unit's calibration is stored."""
        return self.board.board_id

    @property
    def simulated(self) -> bool:
        """Whether the board or its sensor is emulated."""
        return self.board.simulated

    @property
    def simulated_light(self) -> SimulatedLight | None:
        """The light that a `sim://` port names, until another is shone on it. None for other ports."""
        return self.board.simulated_light

    def read(self) -> Light:
        """One estimate, from light measured after this call."""
        with self._turn:
            reading = self.board.read()
        return _estimate(self.estimator, reading)

    def stream(self, smooth: bool = True, *, patience_s: float = math.inf) -> Generator[Light, None, None]:
        """An estimate for each reading of `Source.stream`; with `smooth`, fused with the earlier ones."""
        with closing(self._estimates(smooth, patience_s)) as estimates:
            for _, light in estimates:
                yield light

    def latest(self, smooth: bool = True) -> Light | None:
        """The newest estimate, without waiting. The first call starts a stream in the background.

        It is the same object until the next reading arrives. It is None before the first reading,
        after `close`, and from a fault until readings resume; `problem` then names the fault.
        """
        if self._follower is None:
            self._follower = threading.Thread(target=self._follow, name="whitepoint", daemon=True)
            self._follower.start()
        latest = self._latest
        if latest is None or self._closed.is_set():
            return None
        single, fused = latest
        return fused if smooth else single

    def set_mode(self, mode: str) -> None:
        """Switch to "scene" or "incident", keeping the calibration."""
        self.estimator = Estimator.load(self._model, mode, self.estimator.calibration)
        log.debug("mode: %s", mode)

    def set_calibration(self, calibration: CalibrationChoice) -> None:
        """A `Calibration`, its file, "stored" for the one kept for this board, or None."""
        if calibration == "stored":
            calibration = calibration_store.load(self.board_id, self.chip)
        elif calibration is not None and not isinstance(calibration, Calibration):
            calibration = Calibration.load(calibration)
        self.estimator = Estimator(self.estimator.model, calibration)
        log.debug("calibration of board %s: %s", self.board_id, calibration.name if calibration else "none")

    def close(self) -> None:
        """End any stream, and free the port."""
        self._closed.set()
        self.board.close()
        if self._follower is not None:
            self._follower.join(DEFAULT_TIMEOUT_S)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def _estimates(self, smooth: bool, patience_s: float) -> Generator[tuple[Light, Light], None, None]:
        """Each reading's own estimate, and again or, with `smooth`, fused with the earlier ones."""
        estimator = self.estimator
        smoother = Smoother(estimator)
        with closing(self.board.stream(patience_s=patience_s)) as readings:
            while True:
                with self._turn:
                    reading = next(readings, None)
                if reading is None:
                    return
                if estimator is not self.estimator or "resumed" in reading.flags:
                    log.debug("fusing starts afresh after a fault, or with a new mode or calibration")
                    estimator = self.estimator
                    smoother = Smoother(estimator)
                light = _estimate(estimator, reading)
                yield light, smoother.update(light) if smooth else light

    def _follow(self) -> None:
        while True:
            try:
                for estimates in self._estimates(smooth=True, patience_s=0):
                    self._latest, self.problem = estimates, None
                    self._closed.wait(_PAUSE_S)
            except WhitepointError as error:
                if self.problem is None:
                    log.warning("%s (still trying)", error)
                self.problem = str(error)
            finally:
                self._latest = None
            if self._closed.wait(_RETRY_S):
                return


def connect(
    port: str | Source | None = None,
    *,
    mode: str | None = None,
    calibration: CalibrationChoice = "stored",
    model: str | PathLike[str] | None = None,
    frames: int = DEFAULT_FRAMES,
    gain: float | None = None,
    integration_ms: float | None = None,
    flicker: bool = False,
) -> Sensor:
    """Find the board, or open a port, or take a source from `open_board`.

    A port is "/dev/ttyACM0" or "COM5" for our firmware, "listen://COM5" for another's printed lines,
    "i2c://1" for a Linux I2C bus, or "sim://as7343" for the virtual board. `mode` is "scene" (the
    default) or "incident". `frames` are averaged into each reading; `gain` and `integration_ms` are
    automatic unless given. With `flicker`, each reading also has the frequency and depth of any ripple.
    """
    board = port if isinstance(port, Source) else open_board(port)
    try:
        board.configure(frames=frames, gain=gain, integration_ms=integration_ms, flicker=flicker)
        return Sensor(board, mode=mode, calibration=calibration, model=model)
    except BaseException:
        board.close()
        raise


def open_board(
    port: str | None = None, *, need_sensor: bool = True, timeout_s: float = DEFAULT_TIMEOUT_S
) -> Source:
    """The source alone, for raw readings. `timeout_s` bounds the wait for each reply."""
    open_named = partial(_open, need_sensor=need_sensor, timeout_s=timeout_s)
    return find_board(open_named) if port is None else open_named(str(port))


def _open(url: str, need_sensor: bool, timeout_s: float) -> Source:
    source = open_source(url, timeout_s)
    try:
        if need_sensor:
            chip = source.chip  # raises if there is none
            log.debug("port: %s, with %s on board %s", source.name, chip, source.board_id)
    except BaseException:
        source.close()
        raise
    return source


def _estimate(estimator: Estimator, reading: Reading) -> Light:
    light = estimator.estimate(
        reading.basic_counts, exposure=reading.exposure, trouble=reading.trouble, reading=reading
    )
    if not reading.level_known:
        light.lux_at_sensor = None
    return light
