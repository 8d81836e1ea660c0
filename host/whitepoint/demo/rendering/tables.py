"""Computes what `catalogue.tables` reads."""

import numpy as np

from whitepoint.demo.catalogue import LAMPS
from whitepoint.demo.rendering.still_life import SOOT
from whitepoint.integrations.temperature import TINT_PER_DUV
from whitepoint.spectra.grid import VISIBLE, WAVELENGTHS_NM
from whitepoint.spectra.lamps import at_lux, light_spectrum
from whitepoint.spectra.observer import default_sensitivities, observer, planckian_uv
from whitepoint.spectra.science import colour
from whitepoint.spectra.surfaces import colour_checker, measured_reflectances


def compute_tables() -> dict[str, np.ndarray]:
    reflectances = {**colour_checker(), SOOT: np.zeros(len(WAVELENGTHS_NM))}
    daylight = light_spectrum("D65")[VISIBLE]
    xyz_to_srgb = colour.RGB_COLOURSPACES["sRGB"].matrix_XYZ_to_RGB
    locus_k = 1e6 / np.arange(25.0, 801, 5)
    return {
        "lamp_names": np.array(list(LAMPS)),
        "lamps": np.array([at_lux(light_spectrum(name), 1) for name in LAMPS]),
        "reflectance_names": np.array(list(reflectances)),
        "reflectances": np.array(list(reflectances.values())),
        "daylight": daylight,
        "observer": observer(),
        "sensitivities": default_sensitivities(),
        "camera_to_srgb": _colour_matrix(daylight, xyz_to_srgb),
        "xyz_to_srgb": xyz_to_srgb,
        "xyz_to_cones": colour.adaptation.CAT_BRADFORD,
        "locus_k": locus_k,
        "locus_xy": colour.UCS_uv_to_xy(planckian_uv(locus_k)),
        "tint_per_duv": np.array(TINT_PER_DUV),
    }


def _colour_matrix(daylight: np.ndarray, xyz_to_srgb: np.ndarray) -> np.ndarray:
    """From the balanced camera to linear sRGB: least squares in daylight, with white kept white."""
    camera, srgb = (
        (measured_reflectances()[:, VISIBLE] * daylight) @ curves.T / (curves @ daylight)
        for curves in (default_sensitivities(), xyz_to_srgb @ observer())
    )
    matrix = np.linalg.lstsq(camera, srgb)[0].T
    return matrix / matrix.sum(1, keepdims=True)
