"""A camera's sensitivities from its photograph of a ColorChecker under a known light."""

import numpy as np

from whitepoint.arrays import Floats
from whitepoint.errors import InputError
from whitepoint.estimation.camera_curves import Responses, chart_reflectances, fit_curves
from whitepoint.spectra.grid import angle_deg

PATCHES = 24
_GREYS = slice(18, 24)
_LIGHT_GREYS = slice(19, 22)  # the white patch may be clipped, and flare tints the two darkest
# Standard deviations: one chart's pigments beside the average chart's, and flare and noise relative to white.
_PIGMENT_NOISE, _FLOOR_NOISE = 0.015, 0.002
_WHITE_NOISE = 2e-4  # small, so that the camera gives the photograph's own grey back
_RED_GREEN_BLUE = [14, 13, 12]  # the patches of those colours
# The slope of log value on log reflectance along the greys is 1 for linear values, and 0.45 for sRGB's.
_LEAST_LINEAR_SLOPE = 0.7
_WORST_MEAN_MISFIT_DEG = 4.0  # a good photograph leaves about 1°, and patches out of order over 8°
_BALANCED_WITHIN_DEG = 2.0


def curves_from_chart(patches: Floats, light: Floats, name: str) -> Floats:
    """The (3, 81) curves, from linear raw values (24, 3) in reading order and the light's 81 values."""
    if patches.shape != (PATCHES, 3) or not (np.isfinite(patches) & (patches >= 0)).all():
        raise InputError(f"{name}: a ColorChecker is {PATCHES} rows of R, G and B, none of them negative")
    reflectances = chart_reflectances()
    spectra, greys = reflectances * light, patches[_GREYS]
    if not ((np.diff(greys[:, 1]) < 0).all() and greys.all() and patches.any(1).all()):
        raise InputError(
            f"{name}: the last six patches do not run from white to black; list them in reading order from "
            "dark skin, from a photograph in which none is clipped"
        )
    levels = reflectances @ light / light.sum()
    if np.polyfit(np.log(levels[_GREYS]), np.log(greys[:, 1]), 1)[0] < _LEAST_LINEAR_SLOPE:
        raise InputError(
            f"{name}: the greys are not linear; give raw values with no gamma, less the black level"
        )
    # White, as the sum of the light greys, comes first.
    spectra = np.vstack([spectra[_LIGHT_GREYS].sum(0), spectra])
    rgb = np.vstack([patches[_LIGHT_GREYS].sum(0), patches])
    noise = np.append(_WHITE_NOISE, _PIGMENT_NOISE * levels + _FLOOR_NOISE)
    curves = fit_curves([Responses(spectra[:1], rgb[:1], noise[:1])])
    for _ in range(4):  # charts are lit unevenly, so each patch's own exposure is fitted in turn
        exposed = rgb * ((spectra @ curves.T).sum(1) / rgb.sum(1))[:, None]
        curves = fit_curves([Responses(spectra, exposed, noise)])
    misfit_deg = angle_deg(spectra @ curves.T / rgb[0], rgb / rgb[0]).mean()
    strongest = (patches[_RED_GREEN_BLUE] / rgb[0]).argmax(1)
    if misfit_deg > _WORST_MEAN_MISFIT_DEG or strongest.tolist() != [0, 1, 2]:
        raise InputError(
            f"{name}: no camera sees a ColorChecker in these colours; check the light, and the order "
            "of the patches and of R, G and B"
        )
    if angle_deg(rgb[0], [1, 1, 1]) < _BALANCED_WITHIN_DEG:
        raise InputError(f"{name}: the greys are already neutral; give raw values with no white balance")
    return curves
