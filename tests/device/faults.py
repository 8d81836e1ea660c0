"""A virtual board on which faults can be set to strike at any I2C transaction or serial byte."""

import math

from tests.sim.rig import Rig
from whitepoint.device.ports import READ_WAIT_S

NOISE = (
    b"MPY: soft reboot\r\n",
    b'MicroPython v1.25.0 on 2025-04-15; Raspberry Pi Pico with RP2040\r\nType "help()" for more.\r\n>>> ',
    b'Traceback (most recent call last):\r\n  File "main.py", line 5, in <module>\r\nOSError: 5\r\n',
    b"ets Jul 29 2019 12:21:46\r\n\r\nrst:0x1 (POWERON_RESET),boot:0x13 (SPI_FAST_FLASH_BOOT)\r\n",
    bytes(range(256)),
    b"$reading run=1 seq=",
)


class _ResetNow(BaseException):
    pass


class FaultyRig(Rig):
    """Each public method but the port's own arms one fault. `armed` is false once all have passed."""

    def __init__(self, chip):
        super().__init__(chip)
        self._at_transaction, self._later = {}, []
        self._damage_output, self._damage_input = [], []
        self._transfer, self.bus.transfer = self.bus.transfer, self._faulty_transfer

    @property
    def armed(self):
        return bool(self._at_transaction or self._later or self._damage_output or self._damage_input)

    def fail_transaction(self, after, reaches_chip):
        def strike():
            self.bus.failing, self.bus.failures_reach_chip = {self.bus.transactions}, reaches_chip

        self._arm(after, strike)

    def stick_bus(self, after, clocks):
        self._arm(after, lambda: setattr(self.bus, "stuck_for_clocks", clocks))

    def dip_sensor_power(self, after):
        def strike():
            self.chip.power_on()
            self.clock.now_s += 0.001
            # The dip closes the register bank, which no driver can know until it has looked.
            self.chip.strict = False
            self._after(0.001, lambda: setattr(self.chip, "strict", True))

        self._arm(after, strike)

    def jam(self, after, seconds):
        def strike():
            self.chip.jammed.update(("AVALID", "SMUXEN"))
            self._after(seconds, self.chip.jammed.clear)

        self._arm(after, strike)

    def unplug_sensor(self, after, seconds):
        """In the middle of a read, whose remaining bytes are then all ones, with no error."""

        def spoil(data):
            self.bus.unplug()
            self._after(seconds, self.bus.plug)
            return data[: len(data) // 2].ljust(len(data), b"\xff")

        self._arm(after, lambda: spoil)

    def reset_board(self, after, stuck_clocks, banner):
        def strike():
            self.bus.stuck_for_clocks = stuck_clocks
            self.board.output += banner
            raise _ResetNow

        self._arm(after, strike)

    def lose_usb(self, delay_s, seconds):
        self._after(delay_s, self.unplug)
        self._after(delay_s + seconds, self.plug)

    def send_junk(self, delay_s, junk):
        self._after(delay_s, lambda: self.board.send(junk))

    def damage_output(self, damage):
        """`damage` turns the next bytes from the board into those that arrive."""
        self._damage_output.append(damage)

    def damage_input(self, damage):
        self._damage_input.append(damage)

    def read(self, wait):
        self._fire_due()
        try:
            if wait and self._open:
                next_s = min([when_s for when_s, _ in self._later], default=math.inf)
                self.board.run_until(min(next_s, self.clock.now_s + READ_WAIT_S), or_output=True)
            data = super().read(wait=False)
        except _ResetNow:
            self.board.reset()
            return b""
        if data and self._damage_output:
            data = self._damage_output.pop(0)(data)
        return data

    def write(self, data):
        if self._damage_input:
            data = self._damage_input.pop(0)(data)
        try:
            super().write(data)
        except _ResetNow:
            self.board.reset()

    def reopen(self):
        self._fire_due()
        super().reopen()

    def _arm(self, after, strike):
        while self.bus.transactions + after in self._at_transaction:
            after += 1
        self._at_transaction[self.bus.transactions + after] = strike

    def _after(self, seconds, action):
        self._later = sorted([*self._later, (self.clock.now_s + seconds, action)], key=lambda due: due[0])

    def _fire_due(self):
        while self._later and self._later[0][0] <= self.clock.now_s:
            self._later.pop(0)[1]()

    def _faulty_transfer(self, *arguments):
        strike = self._at_transaction.pop(self.bus.transactions, None)
        spoil = strike() if strike else None
        data = self._transfer(*arguments)
        return spoil(data) if spoil else data


def random_damage(rng):
    def damage(data):
        at = rng.randrange(len(data))
        match rng.choice(["drop", "cut", "flip", "noise", "repeat", "lose"]):
            case "drop":
                return data[:at] + data[at + 1 :]
            case "cut":
                return data[:at] + data[at + rng.randint(2, 300) :]
            case "flip":
                return data[:at] + bytes([data[at] ^ 1 << rng.randrange(8)]) + data[at + 1 :]
            case "noise":
                return data[:at] + rng.choice(NOISE) + data[at:]
            case "repeat":
                return data + data[rng.choice([0, at]) :]
        return b""

    return damage
