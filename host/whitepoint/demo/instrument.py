"""A sensor that keeps reading in the background, and all that the page's tabs share."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime
from typing import Self

from whitepoint.demo.flicker import FlickerWatch
from whitepoint.demo.session_log import SessionLog
from whitepoint.demo.studio import Studio
from whitepoint.errors import DeviceError, InputError
from whitepoint.estimation.calibration import Calibration
from whitepoint.estimation.camera import Camera
from whitepoint.estimation.light import Light
from whitepoint.estimation.smoothing import Smoother
from whitepoint.formats.estimates import Setup
from whitepoint.formats.recording import RecordingHeader, RecordingWriter
from whitepoint.locations import user_folder
from whitepoint.sensor import Sensor

RETRY_S = 0.3
SHORTEST_CYCLE_S = 0.08  # paces a virtual board with a fast clock
LONGEST_READING_S = 30.0


@dataclass(frozen=True)
class Sample:
    light: Light
    revision: int  # of the studio when the exposure began


class Instrument:
    """Change it inside `changing`, which wakes the tabs that wait for news."""

    def __init__(self, sensor: Sensor, studio: Studio | None = None, camera: Camera | None = None) -> None:
        self.sensor, self.studio, self.camera = sensor, studio, camera
        self.sample: Sample | None = None  # None before the first reading, and while disconnected
        self.last_answer: Light | None = None
        self.reference: Light | None = None
        self.connection_problem = self.recording_problem = ""
        self.smooth = studio is None  # in the studio, each error is that of one reading
        self.gel_maker = "lee"
        self.recording: RecordingWriter | None = None
        self.last_recording: RecordingWriter | None = None
        self.flicker, self.log = FlickerWatch(), SessionLog()
        self.version = 0
        self._smoother = Smoother(sensor.estimator)
        self._news = threading.Condition()
        self._stopping = threading.Event()
        self._thread = threading.Thread(target=self._keep_reading, name="sensor", daemon=True)
        self.face(sensor.estimator.mode)

    def __enter__(self) -> Self:
        self._thread.start()
        return self

    def __exit__(self, *exception: object) -> None:
        self._stopping.set()
        self.sensor.close()
        self._thread.join()
        self.stop_recording()

    @property
    def light(self) -> Light | None:
        return None if (sample := self.sample) is None else sample.light

    @property
    def revision(self) -> int:
        return self.studio.revision if self.studio else 0

    @contextmanager
    def changing(self) -> Iterator[None]:
        with self._news:
            yield
            self.version += 1
            self._news.notify_all()

    @contextmanager
    def held_still(self, after: int | None = None, timeout_s: float = 1.0) -> Iterator[None]:
        """Keep changes out while the caller looks, having waited for one past version `after`."""
        with self._news:
            self._news.wait_for(lambda: self.version != after, timeout_s)
            yield

    def answer(self) -> Light:
        """The present estimate, which must have numbers."""
        if (light := self.light) is None or light.xy is None:
            raise InputError(f"there is no estimate now: the sensor is {light.status if light else 'silent'}")
        return light

    def next_sample(self) -> Sample:
        with self._news:
            before = self.sample
            self._news.wait_for(
                lambda: self.sample is not before or self.connection_problem, LONGEST_READING_S
            )
            if self.sample is None or self.sample is before:
                raise DeviceError(self.connection_problem or "the board sends no readings")
            return self.sample

    def face(self, mode: str) -> None:
        """Turn the studio's sensor. A real one is turned by hand."""
        if self.studio:
            with self.changing():
                self.studio.face(mode)

    def set_mode(self, mode: str) -> None:
        with self._changing_estimator():
            self.sensor.set_mode(mode)
            self.face(mode)

    def set_calibration(self, calibration: Calibration | None) -> None:
        with self._changing_estimator():
            self.sensor.set_calibration(calibration)

    def start_recording(self) -> None:
        with self.changing():
            if self.recording is None:
                (folder := user_folder("recordings")).mkdir(parents=True, exist_ok=True)
                header = RecordingHeader.of(self.sensor)
                path = folder / f"{datetime.now().strftime('%Y%m%d-%H%M%S-%f')[:-3]}.csv"
                self.recording, self.recording_problem = RecordingWriter(path, header), ""

    def stop_recording(self) -> None:
        with self.changing():
            if self.recording is not None:
                self.recording.close()
                self.last_recording, self.recording = self.recording, None

    def check_not_recording(self) -> None:
        if self.recording is not None:
            raise InputError("stop the recording first: it keeps one mode and one calibration")

    @contextmanager
    def _changing_estimator(self) -> Iterator[None]:
        with self.changing():
            self.check_not_recording()
            yield
            self._smoother = Smoother(self.sensor.estimator)

    def _keep_reading(self) -> None:
        while not self._stopping.is_set():
            started_s = time.monotonic()
            try:
                self._take_reading()
                self._stopping.wait(started_s + SHORTEST_CYCLE_S - time.monotonic())
            except DeviceError as error:
                self._lose_contact(str(error))
                self._stopping.wait(RETRY_S)
            except Exception:  # the page must not go on showing the last reading as live
                self._lose_contact("reading has failed; the terminal says why")
                raise

    def _lose_contact(self, problem: str) -> None:
        with self.changing():
            self.sample, self.connection_problem = None, problem
            self._smoother.reset()

    def _take_reading(self) -> None:
        board, check_flicker = self.sensor.board, self.flicker.due
        if self.connection_problem and board.identify().board_id != board.identity.board_id:
            raise DeviceError("this is another board; run `whitepoint demo` again to use it")
        if bool(board.settings.flicker) != check_flicker:
            board.configure(flicker=check_flicker and "if-steady")
        estimator, revision = self.sensor.estimator, self.revision
        light = self.sensor.read()
        with self.changing():
            if estimator is not self.sensor.estimator:
                return
            self.flicker.update(light.reading, check_flicker)
            fused = self._smoother.update(light)
            light = fused if self.smooth else light
            self.sample, self.connection_problem = Sample(light, revision), ""
            self.last_answer = self.last_answer if light.xy is None else light
            self.log.add(light, Setup(estimator, self.camera, self.sensor.simulated))
            self._record(light)

    def _record(self, light: Light) -> None:
        try:
            if self.recording is not None:
                self.recording.write(light.reading)
        except OSError as error:
            self.recording_problem = f"The recording in {error.filename} has stopped: {error.strerror}"
            self.stop_recording()
