"""The demo's true errors over every lamp and wall: python -m benchmarks.studio"""

from itertools import product

import numpy as np

from whitepoint.arrays import Floats
from whitepoint.calibrating import calibrate
from whitepoint.demo.camera import camera_white
from whitepoint.demo.catalogue import LAMPS, PAINTS
from whitepoint.demo.launch import STUDIO_URL
from whitepoint.demo.studio import Arrangement, Studio
from whitepoint.estimation.camera import TYPICAL_CAMERA
from whitepoint.estimation.light import Light
from whitepoint.estimation.pictures import from_picture
from whitepoint.sensor import connect
from whitepoint.sim.virtual.source import VirtualSource
from whitepoint.spectra.grid import VISIBLE, angle_deg
from whitepoint.spectra.references import Reference

CALIBRATION_LAMP = "halogen:3200"
ARRANGEMENTS = [Arrangement(lamp, paint=paint) for lamp, paint in product(LAMPS, PAINTS)]


def errors_deg(lights: list[Light]) -> Floats:
    """One for each arrangement. No answer counts as an infinite error."""
    whites = [light.white_point(TYPICAL_CAMERA) or (np.nan,) * 3 for light in lights]
    return np.nan_to_num(angle_deg(np.array(whites), _true_whites()), nan=np.inf)


def main() -> None:
    studio = Studio(f"{STUDIO_URL}&clock=fast")
    pictures = [studio.thumbnail(each) for each in ARRANGEMENTS]
    grey_world = angle_deg(np.array([studio.grey_world(each) for each in ARRANGEMENTS]), _true_whites())

    def print_row(name: str, errors: Floats) -> None:
        median, high = np.percentile(errors, [50, 90])
        print(f"| {name} | {median:.1f}° | {high:.1f}° | {np.sum(errors > grey_world)} of {errors.size} |")

    print("| Method | Median error | 90th percentile | Worse than grey world |\n|---|---|---|---|")
    print_row("Grey world", grey_world)
    print_row("Picture alone", errors_deg([from_picture(picture, TYPICAL_CAMERA) for picture in pictures]))
    with connect(VirtualSource(studio.port), frames=1, calibration=None) as sensor:
        studio.arrange({"lamp": CALIBRATION_LAMP})
        studio.face("incident")
        reference = Reference.measured(CALIBRATION_LAMP, studio.arrangement.light)
        fitted = calibrate(sensor.chip, [([sensor.board.read().basic_counts for _ in range(6)], reference)])
        for mode, calibration in product(("scene", "incident"), (None, fitted)):
            sensor.set_mode(mode)
            sensor.set_calibration(calibration)
            studio.face(mode)
            alone = []
            for each in ARRANGEMENTS:
                studio.arrange({"lamp": each.lamp, "paint": each.paint})
                alone.append(sensor.read())
            both = [
                light.with_picture(picture, TYPICAL_CAMERA)
                for light, picture in zip(alone, pictures, strict=True)
            ]
            name = f"{mode} mode, {'' if calibration else 'un'}calibrated"
            print_row(f"Sensor alone, {name}", errors_deg(alone))
            print_row(f"Both, {name}", errors_deg(both))


def _true_whites() -> Floats:
    return camera_white(np.array([each.light[VISIBLE] for each in ARRANGEMENTS]))


if __name__ == "__main__":
    main()
