"""A real board whose sensor is replaced, until the port is closed, by an emulated chip on the host."""

from contextlib import suppress
from pathlib import Path

from whitepoint.arrays import Floats
from whitepoint.device.flashing.repl import Repl
from whitepoint.device.ports import SerialPort
from whitepoint.device.protocol import LineSplitter, parse_line
from whitepoint.errors import DeviceError
from whitepoint.sim.targets.remote_chip import RemoteChip
from whitepoint.sim.virtual.setup import VirtualSetup

_ON_BOARD = Path(__file__).parent / "onboard" / "relay.py"
_HAS_FIRMWARE = "import os; print('wp_firmware' in os.listdir('/'))"
# Ctrl-C, then Ctrl-B to leave the raw prompt.
_BACK_TO_FIRMWARE = b"\x03\x02import main\r"


class RelayPort(SerialPort):
    """A `Port` that answers the board's I2C transfers while it is being read. The chip starts in the dark."""

    simulated = True

    def __init__(self, name: str, setup: VirtualSetup) -> None:
        self.setup = setup
        self._chip = RemoteChip(setup)
        self.bus = self._chip.bus
        self._lines = LineSplitter()
        # Without a soft reset the firmware's modules stay loaded. Closing the port could reset an ESP32.
        repl = Repl(name, soft_reset=False)
        try:
            if not repl.run(_HAS_FIRMWARE).startswith("True"):
                repl.reset()
                raise DeviceError(f"the board at {name} has no whitepoint firmware; run `whitepoint flash`")
            repl.start(_ON_BOARD.read_text(encoding="utf-8"))
        except BaseException:
            repl.close()
            raise
        super().__init__(name, lambda _: repl.hand_over())

    def set_irradiance(self, irradiance: Floats) -> None:
        self.setup.shine(self.bus.chip, [self.setup.lamp(irradiance)])

    def read(self, wait: bool) -> bytes:
        """The firmware's own lines."""
        passed_on = b""
        while data := super().read(wait):
            for line in self._lines.feed(data):
                message = parse_line(line)
                if message and message.kind == "bus":
                    self._answer(message.fields)
                else:
                    passed_on += line + b"\n"
            if passed_on:
                break
        return passed_on

    def reopen(self) -> None:
        raise DeviceError(f"the board at {self.name} has lost its replayed light")

    def close(self) -> None:
        with suppress(DeviceError):
            self.write(_BACK_TO_FIRMWARE)
        super().close()

    def _answer(self, request: dict[str, str]) -> None:
        try:
            reply = self._chip.transfer(
                int(request["ms"]),
                int(request["address"]),
                bytes.fromhex(request["write"]),
                int(request["read"]),
            ).hex()
        except OSError:
            reply = "nak"
        self.write(f"={reply}\r".encode())
