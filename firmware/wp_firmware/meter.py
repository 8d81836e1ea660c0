"""Keeps hold of the sensor, and turns it into a series of reading and fault messages."""

from micropython import const

from wp_firmware.averaging import Average
from wp_firmware.chip import Chip, SensorFault
from wp_firmware.flicker import Flicker
from wp_firmware.protocol import Refusal
from wp_firmware.ranging import Ranging
from wp_firmware.settings import FLICKER_AFTER, FLICKER_IF_STEADY, GAINS, Settings

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from wp_firmware.chip import Waits

WRAP_MASK = const(0x3FFFFFFF)  # of times and sequence numbers, on every port
_RETRY_MS = const(500)


class Meter:
    def __init__(self, find_sensor: "Callable[[], Chip | None]", send: "Callable[[str], None]") -> None:
        self._find_sensor = find_sensor
        self._send = send
        self._ranging: Ranging | None = None
        self._flicker = Flicker()
        self.chip: Chip | None = None
        self.settings = Settings({})
        self.sequence = 0  # of the last reading

    def look_for_sensor(self) -> Chip | None:
        self.chip = self._ranging = None
        self.chip = self._find_sensor()
        return self.chip

    def configure(self, fields: dict[str, str]) -> None:
        new, old = self.settings.changed(fields), self.settings
        if self.chip and (new.gain_code or 0) > self.chip.MAX_GAIN_CODE:
            raise Refusal("gain")
        if (new.gain_code, new.integration_ms) != (old.gain_code, old.integration_ms):
            self._ranging = None
        self.settings = new

    def frame_ms(self) -> int:
        """The frame period at the present exposure, or 0 without a sensor."""
        return self.chip.frame_ms(self._range_for(self.chip).integration_ms) if self.chip else 0

    def halt(self) -> None:
        try:
            if self.chip:
                self.chip.stop()
        except OSError:
            self.chip = None

    def measure(self, run: int, once: bool) -> "Waits":
        failures = 0
        while True:
            try:
                yield from self._take_reading(run)
                failures = 0
            except (OSError, SensorFault) as error:
                self.chip = None  # whatever happened, find it and set it up afresh
                cause = "bus" if isinstance(error, OSError) else error.args[0]
                self._send("fault run=%d cause=%s" % (run, cause))
                failures = min(failures + 1, 2)
            if once:
                return
            yield _RETRY_MS if failures > 1 else 0

    def _range_for(self, chip: Chip) -> Ranging:
        if not self._ranging:
            self._ranging = Ranging(chip, self.settings.gain_code, self.settings.integration_ms)
        return self._ranging

    def _take_reading(self, run: int) -> "Waits":
        chip = self.chip or self.look_for_sensor()
        if not chip:
            raise SensorFault("no-sensor")
        if (self.settings.gain_code or 0) > chip.MAX_GAIN_CODE:
            raise SensorFault("gain")
        flicker = self._flicker
        flicker.clear()
        if self.settings.flicker == FLICKER_IF_STEADY and chip.gain_code >= 0:  # it needs an earlier frame
            yield from flicker.measure(chip, watchful=True)
        average = Average(chip.CHANNELS)
        yield from average.collect(chip, self._range_for(chip), self.settings.frames)
        if self.settings.flicker == FLICKER_AFTER:
            yield from flicker.measure(chip, watchful=False)
        sequence = (self.sequence + 1) & WRAP_MASK
        for line in flicker.lines():
            self._send("samples run=%d seq=%d %s" % (run, sequence, line))
            yield 0
        flags = ",".join(name for name in ("clipped", "unsteady") if getattr(average, name))
        self.sequence = sequence
        self._send(
            "reading run=%d seq=%d ms=%d chip=%s frames=%d gain=%s steps=%d flags=%s%s counts=%s spread=%s"
            % (
                run,
                self.sequence,
                average.ended_ms & WRAP_MASK,
                chip.NAME,
                average.frames,
                GAINS[average.gain_code],
                average.integration_ms * chip.STEPS_PER_MS,
                flags,
                flicker.fields(),
                average.means(),
                average.spreads(),
            )
        )
