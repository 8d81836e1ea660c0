"""The main loop: answers commands, and between them advances the measurement in progress."""

import sys
from binascii import hexlify

import machine
from micropython import const

from wp_firmware import PROTOCOL, VERSION, storage
from wp_firmware.chip import Chip
from wp_firmware.meter import Meter
from wp_firmware.protocol import Console, Refusal, parse_command, whole_number
from wp_firmware.ticks import elapsed_ms, sleep_ms, ticks_ms
from wp_firmware.wiring import Wiring

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from wp_firmware.chip import Waits

_IDLE_WAIT_MS = const(1000)


class App:
    def __init__(self, stand_in: "Callable[[], Chip | None] | None" = None, is_real: bool = False) -> None:
        """`stand_in` takes the place of the search for a sensor, which is simulated unless `is_real`."""
        pins, self._stored = storage.load_pins()
        self._wiring = Wiring(pins)
        self._simulated = bool(stand_in and not is_real) or hasattr(machine, "SIMULATED")
        self._console = Console()
        self._meter = Meter(stand_in or self._find_sensor, self._console.send)
        self._task: Waits | None = None
        self._run = self._tag = 0
        self._once = False
        self._wait_ms = self._waiting_since_ms = 0
        # Each takes the command's fields and returns those of the reply.
        self.commands: dict[str, Callable[[dict[str, str]], str]] = {
            "identify": self._identify,
            "status": self._status,
            "configure": self._configure,
            "start": lambda fields: self._begin(fields, once=False),
            "read": lambda fields: self._begin(fields, once=True),
            "stop": self._stop,
            "pins": self._save_pins,
        }
        self._console.send("hello protocol=%d" % PROTOCOL)

    def run(self) -> None:
        while True:
            try:
                self.step()
            except Exception as error:  # not KeyboardInterrupt: that is the way to the REPL
                self._task = self._meter.chip = None  # the host sees the run gone, and starts another
                sys.print_exception(error)  # type: ignore[attr-defined]
                sleep_ms(100)

    def step(self) -> None:
        """Wait for input until the measurement needs attention, then serve both."""
        line = self._console.receive(self._remaining_ms())
        if line:
            self._answer(line)
        if self._task and not self._remaining_ms():
            try:
                self._wait_ms = next(self._task)
                self._waiting_since_ms = ticks_ms()
            except StopIteration:
                self._task = None

    def _remaining_ms(self) -> int:
        return max(self._wait_ms - elapsed_ms(self._waiting_since_ms), 0) if self._task else _IDLE_WAIT_MS

    def _answer(self, line: bytes) -> None:
        self._tag = 0
        try:
            self._tag, verb, fields = parse_command(line)
            if verb not in self.commands:
                raise Refusal("command")
            self._console.send("ok tag=%d %s" % (self._tag, self.commands[verb](fields)))
        except Refusal as refusal:
            self._console.send("refused tag=%d cause=%s" % (self._tag, refusal.args[0]))

    def _find_sensor(self) -> Chip | None:
        try:
            return self._wiring.find_sensor()
        except ValueError:  # pins that this board lacks, or cannot use for I2C
            return None

    def _identify(self, fields: dict[str, str]) -> str:
        # An idle board looks again: the sensor may have been unplugged or exchanged.
        chip = self._meter.chip if self._task else self._meter.look_for_sensor()
        return (
            "protocol=%d firmware=%s board=%s platform=%s chip=%s pins=%s saved=%s stored=%s simulated=%d"
            % (
                PROTOCOL,
                VERSION,
                hexlify(machine.unique_id()).decode(),
                sys.platform,
                chip.NAME if chip else "",
                ",".join(str(pin) for pin in self._wiring.pins),
                ",".join(str(self._wiring.saved[key]) for key in ("sda", "scl") if self._wiring.saved),
                self._stored,
                1 if self._simulated else 0,
            )
        )

    def _status(self, fields: dict[str, str]) -> str:
        meter = self._meter
        run = str(self._run) if self._task else ""
        return "run=%s seq=%d frame_ms=%d %s" % (
            run,
            meter.sequence,
            meter.frame_ms(),
            meter.settings.describe(),
        )

    def _configure(self, fields: dict[str, str]) -> str:
        self._meter.configure(fields)
        if self._task:
            self._restart()
        return self._status(fields)

    def _begin(self, fields: dict[str, str], once: bool) -> str:
        # A host that missed the reply sends the same tag again; that run is already going.
        if not (self._task and self._tag and self._tag == self._run):
            self._meter.configure(fields)
            self._run, self._once = self._tag, once
            self._restart()
        return self._status(fields)

    def _restart(self) -> None:
        self._meter.halt()
        self._task = self._meter.measure(self._run, self._once)
        self._wait_ms, self._waiting_since_ms = 0, ticks_ms()

    def _stop(self, fields: dict[str, str]) -> str:
        self._task = None
        self._meter.halt()
        return self._status(fields)

    def _save_pins(self, fields: dict[str, str]) -> str:
        pins = {key: whole_number(value, 0, 63, "pins") for key, value in fields.items()}
        if not storage.are_valid(pins):
            raise Refusal("pins")
        self._stop(fields)
        self._wiring.release()
        previous, self._wiring = self._wiring, Wiring(pins)
        # Only pins that work are saved, so a mistake cannot outlast a reset.
        if pins and not self._meter.look_for_sensor():
            self._wiring = previous
            raise Refusal("no-sensor")
        try:
            storage.save_pins(pins)
        except OSError:
            raise Refusal("storage")
        self._stored = "ok"
        return self._identify(fields)
