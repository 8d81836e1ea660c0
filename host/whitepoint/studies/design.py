"""How many channels, and how wide: section 5.1 of the paper."""

from dataclasses import dataclass
from itertools import product

from whitepoint.chips import CHANNELS
from whitepoint.progress import shown
from whitepoint.studies.regressors import cross_validated_errors_deg, folds
from whitepoint.studies.scenes import Scenes
from whitepoint.studies.sensors import chip_sensor, even_sensor, noise_source

COUNTS = range(4, 17, 2)
WIDTHS_NM = (10, 20, 30)


@dataclass(frozen=True)
class DesignScore:
    sensor: str
    channels: int
    width_nm: int | None  # None for a real chip
    clean_deg: float
    noisy_deg: float


def sweep_designs(scenes: Scenes, method: str, seed: int = 0) -> list[DesignScore]:
    """The cross-validated mean error of the paper's 21 sensors and of each chip."""
    splits = folds(len(scenes), seed)
    sensors = [
        *((even_sensor(count, width_nm), width_nm) for width_nm, count in product(WIDTHS_NM, COUNTS)),
        *((chip_sensor(chip), None) for chip in CHANNELS),
    ]
    results = []
    for sensor, width_nm in shown(sensors, "sensors"):
        readings = (sensor.read(scenes.spectra, noise_source(noisy, seed)) for noisy in (False, True))
        clean, noisy = (
            float(cross_validated_errors_deg(method, each, scenes.white_points, splits).mean())
            for each in readings
        )
        results.append(DesignScore(sensor.name, len(sensor.channels), width_nm, clean, noisy))
    return results
