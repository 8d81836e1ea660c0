"""The demo's true errors over every lamp and wall: python -m benchmarks.studio"""

from itertools import product

import numpy as np

from whitepoint.arrays import Floats
from whitepoint.calibrating import calibrate
from whitepoint.demo.catalogue import LAMPS, PAINTS
from whitepoint.demo.launch import STUDIO_URL
from whitepoint.demo.studio import Arrangement, Studio, camera_white
from whitepoint.device.board import Board
from whitepoint.sensor import Sensor, connect
from whitepoint.spectra.grid import VISIBLE, angle_deg
from whitepoint.spectra.references import Reference

CALIBRATION_LAMP = "halogen:3200"


def errors_deg(studio: Studio, sensor: Sensor) -> Floats:
    """Ours and grey world's, shape (2, lamps × paints). No answer counts as an infinite error."""
    errors = []
    for lamp, paint in product(LAMPS, PAINTS):
        studio.arrange({"lamp": lamp, "paint": paint})
        truth, ours = camera_white(studio.arrangement.light[VISIBLE]), sensor.read().white_point()
        grey_world = studio.grey_world(studio.arrangement)
        errors.append((angle_deg(ours, truth) if ours else np.inf, angle_deg(grey_world, truth)))
    return np.array(errors).T


def main() -> None:
    studio = Studio(f"{STUDIO_URL}&clock=fast")
    with connect(Board(studio.port), frames=1) as sensor:
        studio.arrange({"lamp": CALIBRATION_LAMP})
        studio.face("incident")
        reference = Reference.measured(CALIBRATION_LAMP, Arrangement(CALIBRATION_LAMP).light)
        fitted = calibrate(
            sensor.board.chip, [([sensor.board.read().basic_counts for _ in range(6)], reference)]
        )
        print("| Method | Median error | 90th percentile | Closer than grey world |\n|---|---|---|---|")
        for mode, calibration in product(("scene", "incident"), (None, fitted)):
            sensor.set_mode(mode)
            sensor.set_calibration(calibration)
            studio.face(mode)
            ours, grey_world = errors_deg(studio, sensor)
            name = f"{mode.capitalize()} mode, {'' if calibration else 'un'}calibrated"
            print(f"| {name} | {_spread(ours)} | {np.sum(ours < grey_world)} of {ours.size} |")
        print(f"| Grey world | {_spread(grey_world)} | |")


def _spread(errors: Floats) -> str:
    return " | ".join(f"{angle:.1f}°" for angle in np.percentile(errors, [50, 90]))


if __name__ == "__main__":
    main()
