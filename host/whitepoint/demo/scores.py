"""The studio's three pictures: how each is developed, and how far each is from the truth."""

from dataclasses import dataclass

import numpy as np

from whitepoint.arrays import Floats
from whitepoint.demo.camera import LUMINANCE, camera_white, daylight_matrix, daylight_white
from whitepoint.demo.instrument import Instrument
from whitepoint.demo.studio import Arrangement, Studio
from whitepoint.estimation.camera import TYPICAL_CAMERA
from whitepoint.estimation.colour_matrix import colour_matrix
from whitepoint.estimation.pictures import from_picture
from whitepoint.spectra.grid import VISIBLE, angle_deg

WHITE_LEVEL = 0.9  # leaves a little room for highlights


@dataclass(frozen=True)
class View:
    matrix: Floats  # from raw values to linear sRGB
    # These are None when the balance is left over from another light.
    error_deg: float | None
    grey_rgb: Floats | None  # a grey card as developed, in linear sRGB


def studio_views(instrument: Instrument, studio: Studio) -> tuple[dict[str, View], str]:
    """Each view by name, and what whitepoint's is made from: one of `USES`, or "held"."""
    arrangement = studio.arrangement
    spectrum, basis, fresh = _our_estimate(instrument, studio)
    balance = (daylight_white(), daylight_matrix())
    if spectrum is not None:
        balance = (camera_white(spectrum), colour_matrix(spectrum, TYPICAL_CAMERA))
    return {
        "uncorrected": _view(arrangement, daylight_white(), daylight_matrix()),
        "grey_world": _view(arrangement, studio.grey_world(arrangement), daylight_matrix()),
        "ours": _view(arrangement, *balance, fresh),
    }, basis


def _our_estimate(instrument: Instrument, studio: Studio) -> tuple[Floats | None, str, bool]:
    """The spectrum, its basis, and whether it was measured in the present light."""
    sample, held = instrument.sample, instrument.last_answer
    if sample and sample.light.xy:
        return sample.light.spectrum, instrument.use, sample.revision == studio.revision
    if instrument.in_trouble and instrument.use != "sensor":
        alone = from_picture(studio.thumbnail(studio.arrangement), TYPICAL_CAMERA)
        if alone.xy:
            return alone.spectrum, "picture", True
    return held.spectrum if held else None, "held" if instrument.in_trouble else instrument.use, False


def _view(arrangement: Arrangement, white: Floats, to_srgb: Floats, fresh: bool = True) -> View:
    """Whatever the balance, a white card comes out equally bright."""
    true_white, matrix = camera_white(arrangement.light[VISIBLE]), to_srgb / white
    matrix *= WHITE_LEVEL * arrangement.exposure / (LUMINANCE @ np.maximum(matrix @ true_white, 0))
    if not (fresh and arrangement.lux):
        return View(matrix, None, None)
    return View(matrix, float(angle_deg(white, true_white)), matrix @ true_white)
