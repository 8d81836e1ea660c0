"""Flicker's frequency and depth, through the emulated chips and the firmware.

Run with `python -m benchmarks.flicker`. The figures are simulated, and the same on every machine.
"""

import numpy as np

from whitepoint.chips import CHIPS
from whitepoint.device.reading import Reading
from whitepoint.sensor import open_board

TRIALS = 60
LAMPS = ("A", "FL2", "LED-B3", "D65")
LUX_RANGES = ((5, 100), (100, 10_000))


def measure(chip: str, **options: object) -> Reading:
    query = "&".join(f"{name}={value}" for name, value in options.items())
    with open_board(f"sim://{chip}?clock=fast&{query}") as board:
        board.configure(frames=1, flicker=True)
        return board.read()


def row(chip: str, lux_range: tuple[int, int]) -> str:
    rng = np.random.default_rng(0)
    errors, declined, missed, false_alarms = [], 0, 0, 0
    for seed in range(TRIALS):
        hz, percent, lux = np.exp(rng.uniform(*np.log([(20, 2000), (5, 100), lux_range]).T))
        light = {"light": rng.choice(LAMPS), "lux": lux, "seed": seed}
        false_alarms += bool(measure(chip, **light).flicker_hz)
        reading = measure(chip, flicker=hz, flicker_percent=percent, **light)
        if reading.flicker_hz:
            errors.append((100 * abs(reading.flicker_hz / hz - 1), abs(reading.flicker_percent - percent)))
        elif reading.flicker_range_hz is None or hz > reading.flicker_range_hz[1]:
            declined += 1
        else:
            missed += 1
    worst_share, worst_points = np.max(errors, axis=0)
    return (
        f"| {chip.upper()} | {lux_range[0]} to {lux_range[1]} | {worst_share:.1f}% "
        f"| {worst_points:.1f} points | {declined} | {missed} | {false_alarms} |"
    )


def main() -> None:
    print(
        f"Simulated: {TRIALS} ripples of 20 to 2000 Hz and 5 to 100%, and as many steady lights, to a row.\n"
    )
    print("| Chip | Lux | Worst frequency | Worst depth | Said to be out of range | Missed | False |")
    print("|---|---|---|---|---|---|---|")
    for chip in CHIPS:
        for lux_range in LUX_RANGES:
            print(row(chip, lux_range))


if __name__ == "__main__":
    main()
