"""A Raspberry Pi Pico under rp2040py, with an emulated sensor on GP4 and GP5. Needs Linux or macOS."""

import select
import time
from collections.abc import Iterator
from pathlib import Path

import click

from whitepoint.device.flashing.images import read_image
from whitepoint.device.identity import EMULATED_BOARD_ID
from whitepoint.errors import WhitepointError
from whitepoint.sim.targets.terminal import Terminal
from whitepoint.sim.virtual.setup import VirtualSetup

try:
    from rp2040py.boards import BoardSpec
    from rp2040py.device.base_device import BaseDevice
    from rp2040py.execute_batch import execute_batch
    from rp2040py.memory_map import FLASH_START_ADDRESS
    from rp2040py.peripherals.ssi import RPSSI, SSI_DR0
    from rp2040py.rp2040 import RP2040
except ModuleNotFoundError:
    raise SystemExit("the emulated Pico needs rp2040py; run: pip install 'rp2040py>=0.3.6,<0.4'") from None

SDA, SCL = 4, 5
_SLICE_S = 0.002  # of the Pico's time, between looks at the terminal
_INSTRUCTIONS_PER_TICK = 256  # alarms still fire on time; the timer is read at most 3 µs late
_READ_UNIQUE_ID, _UNIQUE_ID_START = 0x4B, 5  # a flash chip's command, and where its answer begins
_SSI_PAGE, _CHIP_SELECT = 0x18000, 1


class _FlashWithId(RPSSI):
    """By this ID, which rp2040py's flash chip lacks, the host knows that the readings are simulated."""

    _command: int | None
    _answer: Iterator[int]

    def __init__(self, mcu: RP2040) -> None:
        super().__init__(mcu, "SSI")
        self._begin_command()
        mcu.qspi[_CHIP_SELECT].add_listener(self._begin_command)

    def write_uint32(self, offset: int, value: int) -> None:
        if offset == SSI_DR0 and self._command is None:
            self._command = value & 0xFF
            if self._command == _READ_UNIQUE_ID:
                self._answer = iter(bytes(_UNIQUE_ID_START) + bytes.fromhex(EMULATED_BOARD_ID))
        super().write_uint32(offset, value)

    def read_uint32(self, offset: int) -> int:
        value = super().read_uint32(offset)
        return next(self._answer, value) if offset == SSI_DR0 else value

    def _begin_command(self, *_levels: object) -> None:
        self._command = None
        self._answer = iter(b"")


class EmulatedPico:
    """Its clock never runs ahead of the real one. While the processor is busy it falls far behind."""

    def __init__(self, image: Path, setup: VirtualSetup) -> None:
        read_image(image).require_processor("rp2040")
        self.terminal = Terminal()
        self._device = BaseDevice(board=BoardSpec(image=image))
        self._simulator, self._mcu = self._device.simulator, self._device.mcu
        self._input = bytearray()
        self._awaited: tuple[int, int] | None = None  # the USB endpoint that wants input, and how much
        self._attach_usb()
        self._attach_sensor(setup)
        self._mcu.ssi = self._mcu.peripherals[_SSI_PAGE] = _FlashWithId(self._mcu)
        self._mcu.core.pc = FLASH_START_ADDRESS

    def run(self) -> None:
        simulator = self._simulator
        end_of_slice = simulator.clock.create_alarm(simulator.stop)
        while True:
            due_s = time.monotonic() + _SLICE_S
            self._pass_input()
            end_of_slice.schedule(_SLICE_S * 1e9)
            simulator.stopped = False
            while not simulator.stopped:
                execute_batch(simulator, _INSTRUCTIONS_PER_TICK)
            select.select([self.terminal.descriptor], [], [], max(due_s - time.monotonic(), 0))

    def _attach_usb(self) -> None:
        usb = self._mcu.usb_ctrl
        serve_control, forget_device = usb.on_endpoint_read, usb.on_reset

        # rp2040py answers with an empty packet every 10 µs, so the processor never sleeps. A host waits.
        def on_read(endpoint: int, size: int) -> None:
            if endpoint:
                self._awaited = (endpoint, size)
            elif serve_control:
                serve_control(endpoint, size)

        def on_reset() -> None:
            self._awaited = None
            self._input.clear()
            if forget_device:
                forget_device()

        usb.on_endpoint_read, usb.on_reset = on_read, on_reset
        self._device.cdc.on_serial_data = self.terminal.write

    def _pass_input(self) -> None:
        self._input += self.terminal.read()
        if self._input and self._awaited:
            (endpoint, size), self._awaited = self._awaited, None
            self._mcu.usb_ctrl.endpoint_read_done(endpoint, self._input[:size])
            del self._input[:size]

    def _attach_sensor(self, setup: VirtualSetup) -> None:
        chip = setup.emulator(lambda: self._simulator.clock.nanos / 1e9)
        setup.shine(chip, [setup.lamp(setup.irradiance())])
        i2c = self._mcu.i2c[0]

        def on_write(value: int) -> None:
            chip.write_byte(value)
            i2c.complete_write(True)

        i2c.on_connect = lambda address, mode: i2c.complete_connect(chip.acknowledges(address))
        i2c.on_write_byte = on_write
        i2c.on_read_byte = lambda ack: i2c.complete_read(chip.read_byte())
        for pin in (SDA, SCL):
            self._mcu.gpio[pin].set_input_value(True)  # the breakout's pull-ups


@click.command(epilog="Example: python -m whitepoint.sim.pico RPI_PICO.uf2 'sim://as7341?light=FL2'")
@click.argument("image", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.argument("url", default="sim://as7343")
def main(image: Path, url: str) -> None:
    """Start an emulated Pico that has only MicroPython (IMAGE) on it, print its port, and run until Ctrl-C.

    URL gives the sensor and its light, as for the virtual board.
    """
    try:
        pico = EmulatedPico(image, VirtualSetup.from_url(url))
    except WhitepointError as error:
        raise click.ClickException(str(error)) from None
    click.echo(pico.terminal.name)
    pico.run()


if __name__ == "__main__":
    main()
