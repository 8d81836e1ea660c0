"""A sensor that keeps reading in the background, and all that the page's tabs share."""

import logging
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Self, cast

from whitepoint.arrays import Floats
from whitepoint.demo.flicker import FlickerWatch
from whitepoint.demo.recorder import Recorder
from whitepoint.demo.session_log import SessionLog
from whitepoint.demo.studio import Studio
from whitepoint.device.reading import Reading
from whitepoint.errors import DeviceError, InputError, WhitepointError
from whitepoint.estimation.camera import TYPICAL_CAMERA, Camera
from whitepoint.estimation.light import Light
from whitepoint.estimation.pictures import from_picture
from whitepoint.estimation.smoothing import Smoother
from whitepoint.formats.estimates import Setup
from whitepoint.formats.recording import RecordingHeader
from whitepoint.sensor import CalibrationChoice, Sensor

USES = ("sensor", "picture", "both")
RETRY_S = 0.3
SHORTEST_CYCLE_S = 0.08  # paces a virtual board with a fast clock
LONGEST_READING_S = 30.0

_log = logging.getLogger("whitepoint")


@dataclass(frozen=True)
class Sample:
    """An estimate, and the evidence from which it can be made again."""

    light: Light
    reading: Reading
    picture: Floats | None  # the studio's, as a thumbnail
    revision: int  # of the studio when the exposure began


class Instrument:
    """Change it inside `changing`, which wakes the tabs that wait for news."""

    def __init__(self, sensor: Sensor, studio: Studio | None = None, camera: Camera | None = None) -> None:
        self.sensor, self.studio, self.camera = sensor, studio, camera
        self.sample: Sample | None = None  # None until a reading is made with the present settings
        self.last_answer: Light | None = None
        # One for each mode, because the two modes' errors on one lamp can differ by a gel.
        self.references: dict[str, Sample] = {}
        self.connection_problem = ""
        self.smooth = studio is None  # in the studio, each error is that of one reading
        self.gel_maker = "lee"
        self.flicker, self.log, self.recorder = FlickerWatch(), SessionLog(), Recorder()
        self.version = 0
        self._chosen_use = "both"
        self._smoother = Smoother(sensor.estimator)
        self._news = threading.Condition()
        self._stopping = threading.Event()
        self._thread = threading.Thread(target=self._keep_reading, name="sensor", daemon=True)
        self.face(self.mode)

    def __enter__(self) -> Self:
        self._thread.start()
        return self

    def __exit__(self, *exception: object) -> None:
        self._stopping.set()
        self.sensor.close()
        self._thread.join()
        self.recorder.stop()

    @property
    def light(self) -> Light | None:
        return None if (sample := self.sample) is None else sample.light

    @property
    def in_trouble(self) -> bool:
        """Whether the sensor has no answer, for a reason that the next reading may not end."""
        light = self.light
        return bool(self.connection_problem or (light and not light.xy and light.status != "unsteady"))

    @property
    def mode(self) -> str:
        return self.sensor.estimator.mode

    @property
    def use(self) -> str:
        """One of `USES`. A recording holds no pictures, so the studio's figures go without them meanwhile."""
        return "sensor" if self.studio and self.recorder.running else self._chosen_use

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

    def answer(self) -> Sample:
        """The present sample, which must have numbers."""
        if (sample := self.sample) is None or sample.light.xy is None:
            trouble = sample.light.status if sample else "silent"
            raise InputError(f"there is no estimate now: the sensor is {trouble}")
        return sample

    def next_sample(self) -> Sample:
        with self._news:
            before = self.sample
            self._news.wait_for(
                lambda: self.connection_problem or (self.sample and self.sample is not before),
                LONGEST_READING_S,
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
        with self._changing_estimates():
            self.sensor.set_mode(mode)
            self.face(mode)

    def set_calibration(self, calibration: CalibrationChoice) -> None:
        with self._changing_estimates():
            self.sensor.set_calibration(calibration)

    def set_smooth(self, smooth: bool) -> None:
        with self._changing_estimates():
            self.smooth = smooth

    def set_use(self, use: str) -> None:
        with self._changing_estimates() if self.studio else self.changing():
            self._chosen_use = use

    def start_recording(self) -> None:
        with self.changing():
            if not self.recorder.running:
                self.recorder.start(replace(RecordingHeader.of(self.sensor), smoothed=self.smooth))
                self._start_afresh()  # as `estimate` will, which knows no earlier reading

    def stop_recording(self) -> None:
        with self.changing():
            use = self.use
            self.recorder.stop()
            if use != self.use:
                self._start_afresh()

    def check_not_recording(self) -> None:
        if self.recorder.running:
            raise InputError("stop the recording first: it keeps the settings with which it began")

    @contextmanager
    def _changing_estimates(self) -> Iterator[None]:
        with self.changing():
            self.check_not_recording()
            yield
            self._start_afresh()

    def _start_afresh(self) -> None:
        """Drop what earlier settings made, so that it is neither shown nor compared under the new ones."""
        self.sample, self._smoother = None, Smoother(self.sensor.estimator)
        if stored := self.references.get(self.mode):
            counts, exposure = stored.reading.basic_counts, stored.reading.exposure
            light = self._joined(self.sensor.estimator.estimate(counts, exposure=exposure), stored.picture)
            self.references[self.mode] = replace(stored, light=light)
            if light.xy is None:
                del self.references[self.mode]

    def _keep_reading(self) -> None:
        while not self._stopping.is_set():
            started_s = time.monotonic()
            try:
                self._take_reading()
                self._stopping.wait(started_s + SHORTEST_CYCLE_S - time.monotonic())
            except WhitepointError as error:
                self._lose_contact(str(error))
                self._stopping.wait(RETRY_S)
            except Exception:  # the page must not go on showing the last reading as live
                self._lose_contact("reading has failed; the terminal says why")
                raise

    def _lose_contact(self, problem: str) -> None:
        _log.debug("The page has no readings: %s", problem)
        with self.changing():
            self.sample, self.connection_problem = None, problem

    def _take_reading(self) -> None:
        source, check_flicker = self.sensor.board, self.flicker.due
        if bool(source.settings.flicker) != check_flicker:
            source.configure(flicker=check_flicker and "if-steady")
        with self.held_still():
            estimator, revision = self.sensor.estimator, self.revision
            arrangement = self.studio.arrangement if self.studio else None
        light = self.sensor.read()
        measured = cast(Reading, light.reading)
        picture = self.studio.thumbnail(arrangement) if self.studio and arrangement else None
        with self.changing():
            if estimator is not self.sensor.estimator:
                return
            if "resumed" in measured.flags:
                self._smoother, self.flicker = Smoother(estimator), FlickerWatch()
            reading = self.flicker.update(measured, check_flicker)
            light = self._joined(
                replace(light, reading=reading), picture, self._smoother if self.smooth else None
            )
            self.sample, self.connection_problem = Sample(light, reading, picture, revision), ""
            self.last_answer = self.last_answer if light.xy is None else light
            used = self.use if self.studio else "sensor"
            self.log.add(light, Setup(estimator, self.camera, self.sensor.simulated), used)
            self.recorder.write(measured)

    def _joined(self, light: Light, picture: Floats | None, smoother: Smoother | None = None) -> Light:
        """The estimate from the evidence in use. A reading in trouble stays so, for the page to report."""
        if picture is None or self.use == "sensor" or light.xy is None:
            return smoother.update(light) if smoother else light
        if self.use == "both" and smoother:
            return smoother.update(light, picture, TYPICAL_CAMERA)
        if self.use == "both":
            return light.with_picture(picture, TYPICAL_CAMERA)
        alone = from_picture(picture, TYPICAL_CAMERA)
        if alone.spectrum is None or alone.uncertainty_deg is None:
            return Light(light.model_info, alone.status, reading=light.reading)
        return light.with_spectrum(alone.spectrum, alone.uncertainty_deg)
