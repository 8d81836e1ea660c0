"""Plays known light through emulated chip, firmware, serial link and model, and scores what comes out."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from whitepoint.arrays import Floats
from whitepoint.estimation.camera import TYPICAL_CAMERA, Camera
from whitepoint.estimation.estimator import Estimator
from whitepoint.estimation.light import Lights
from whitepoint.estimation.status import ANSWERED
from whitepoint.formats.readings import ReadingBlock
from whitepoint.sim.replay_rig import Rig
from whitepoint.spectra.grid import VISIBLE, angle_deg
from whitepoint.spectra.lamps import at_lux, light_spectrum
from whitepoint.spectra.observer import observer
from whitepoint.spectra.surfaces import surface_reflectance

Progress = Callable[[Sequence[Any]], Iterable[Any]]


@dataclass(frozen=True)
class Replay:
    """One row for each light that was played."""

    names: Sequence[str]
    lights: Lights  # through chip, firmware and link
    direct: Lights  # from the same light's exact counts
    known: Floats  # the true spectra on the visible grid, with Y = 1; NaN where unknown
    camera: Camera | None = None

    @property
    def error_deg(self) -> Floats:
        return angle_deg(
            self.lights.white_point(self.camera or TYPICAL_CAMERA),
            self.known_lights.white_point(self.camera or TYPICAL_CAMERA),
        )

    @property
    def direct_deg(self) -> Floats:
        """What chip, firmware and link added."""
        return angle_deg(
            self.lights.white_point(self.camera or TYPICAL_CAMERA),
            self.direct.white_point(self.camera or TYPICAL_CAMERA),
        )

    @property
    def known_lights(self) -> Lights:
        model_info, unknown = self.lights.model_info, np.full(len(self.names), np.nan)
        return Lights(
            model_info, np.full(len(unknown), "ok"), self.known, unknown, unknown, self.direct.basic_counts
        )

    def summary(self) -> list[str]:
        answered = np.isin(self.lights.status, ANSWERED)
        lines = [f"{answered.sum()} of {len(answered)} lights got an estimate"]
        error_deg, direct_deg = self.error_deg, self.direct_deg
        if (scored := np.isfinite(error_deg)).any():
            within = error_deg[scored] <= self.lights.uncertainty_in(self.camera)[scored]
            lines += [
                f"Error: mean {np.nanmean(error_deg):.2f}°, median {np.nanmedian(error_deg):.2f}°, "
                f"worst {np.nanmax(error_deg):.2f}° ({self.names[int(np.nanargmax(error_deg))]})",
                f"Within the stated uncertainty: {within.mean():.0%}",
            ]
        if np.isfinite(direct_deg).any():
            lines.append(
                f"From the direct computation: mean {np.nanmean(direct_deg):.3f}°, "
                f"worst {np.nanmax(direct_deg):.3f}°"
            )
        return lines


def replay_spectra(
    rig: Rig,
    estimator: Estimator,
    spectra: dict[str, Floats],
    camera: Camera | None = None,
    progress: Progress = iter,
) -> Replay:
    """Each light, in any units on the grid, falls on the rig's surface and reaches the sensor at its lux."""
    lights = np.array(list(spectra.values()))
    with np.errstate(all="ignore"):  # a spectrum without visible power is played as darkness
        irradiances = at_lux(lights * surface_reflectance(rig.setup.scene), rig.setup.lux)
    irradiances = np.nan_to_num(irradiances, posinf=0)
    readings = [rig.see(irradiance) for irradiance in progress(list(irradiances))]
    exposure = np.array([reading.exposure for reading in readings], float)
    return Replay(
        list(spectra),
        estimator.estimate(
            [reading.basic_counts for reading in readings],
            exposure=exposure,
            trouble=[reading.trouble or "ok" for reading in readings],
        ),
        estimator.estimate(irradiances @ rig.setup.response.T, exposure=exposure),
        _as_known(lights, estimator),
        camera,
    )


def replay_recording(
    rig: Rig,
    estimator: Estimator,
    recorded: ReadingBlock,
    reference: str | None = None,
    camera: Camera | None = None,
    progress: Progress = iter,
) -> Replay:
    """A reading without an estimate keeps its status: clipped counts, for one, are not the light's."""
    known = _as_known(light_spectrum(reference), estimator) if reference else np.nan
    direct = estimator.estimate(recorded.basic_counts, exposure=recorded.exposure, trouble=recorded.trouble)
    counts, exposure, trouble = recorded.basic_counts.copy(), np.ones(len(recorded)), direct.status.copy()
    for row in progress(np.flatnonzero(np.isin(direct.status, ANSWERED)).tolist()):
        reading = rig.see_counts(counts[row])
        counts[row], exposure[row], trouble[row] = (
            reading.basic_counts,
            reading.exposure,
            reading.trouble or "ok",
        )
    exposure = np.fmin(exposure, recorded.exposure)  # a longer look does not undo the recorded noise
    return Replay(
        recorded.carried.get("time") or [str(line) for line in recorded.lines],
        estimator.estimate(counts, exposure=exposure, trouble=trouble),
        direct,
        np.broadcast_to(known, direct.spectrum.shape),
        camera,
    )


def _as_known(spectra: Floats, estimator: Estimator) -> Floats:
    visible = spectra[..., VISIBLE]
    with np.errstate(all="ignore"):
        return visible / (visible @ observer()[1])[..., None]
