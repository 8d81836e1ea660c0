"""Which channels matter under which lamps: the paper's figure 1."""

from dataclasses import dataclass

import numpy as np

from whitepoint.arrays import Floats
from whitepoint.progress import shown
from whitepoint.spectra.grid import VISIBLE
from whitepoint.studies.regressors import FOLDS, Regressor, folds
from whitepoint.studies.scenes import Scenes
from whitepoint.studies.sensors import SensorDesign, noise_source


@dataclass(frozen=True, eq=False)
class FamilyImportance:
    family: str
    scenes: int
    spectrum: Floats  # the family's most typical light
    error_deg: float  # mean, with every channel
    without_deg: Floats  # mean, with each channel left out in turn

    @property
    def increase_percent(self) -> Floats:
        return 100 * (self.without_deg / self.error_deg - 1)


def channel_importance(
    scenes: Scenes, sensor: SensorDesign, method: str, noisy: bool = False, seed: int = 0
) -> list[FamilyImportance]:
    """Cross-validated errors per lamp family. Without a channel, the same settings are fitted anew."""
    readings, truth = sensor.read(scenes.spectra, noise_source(noisy, seed)), scenes.white_points
    errors, without = np.empty(len(scenes)), np.empty(readings.shape)
    for number, (train, test) in enumerate(folds(len(scenes), seed), 1):
        complete = Regressor(method, readings[train], truth[train])
        errors[test] = complete.errors_deg(readings[test], truth[test])
        for channel in shown(range(len(sensor.channels)), f"fold {number} of {FOLDS}"):
            rest = np.delete(readings, channel, axis=1)
            regressor = Regressor(method, rest[train], truth[train], complete.settings)
            without[test, channel] = regressor.errors_deg(rest[test], truth[test])
    members = {str(family): scenes.families == family for family in np.unique(scenes.families)}
    return [
        FamilyImportance(
            family,
            int(rows.sum()),
            _most_typical(scenes.lights[rows]),
            float(errors[rows].mean()),
            without[rows].mean(0),
        )
        for family, rows in sorted(members.items(), key=lambda member: -member[1].sum())
    ]


def _most_typical(lights: Floats) -> Floats:
    return lights[np.abs(lights - np.median(lights, axis=0))[:, VISIBLE].sum(1).argmin()]
