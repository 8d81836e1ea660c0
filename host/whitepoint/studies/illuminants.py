"""From a white point to a light's spectrum: the paper's library, and equations 4 and 5."""

from functools import cache

import numpy as np

from whitepoint.arrays import Floats
from whitepoint.spectra.daylight import cie_daylight
from whitepoint.spectra.grid import VISIBLE, WAVELENGTHS_NM, angle_deg
from whitepoint.spectra.lamps import light_spectrum
from whitepoint.spectra.science import colour
from whitepoint.spectra.shapes import blackbody
from whitepoint.training.chromaticity import unit_luminance
from whitepoint.training.lights import LightSet

PIVOT_NM = 530.0
_STEPS = 40
_FLUORESCENTS = ("FL1", "FL2", "FL3", "FL4", "FL7", "FL8", "FL11", "FL12")
# The paper measured 13 LEDs of its own; these are the CIE's nine and four from colour-science.
_LEDS = (
    *(f"LED-{name}" for name in ("B1", "B2", "B3", "B4", "B5", "BH1", "RGB1", "V1", "V2")),
    *("Luxeon WW 2880", "Phosphor LED YAG", "PHOS-1", "PHOS-3"),
)
# The two slopes of equation 5, each reaching 1 at an end of the paper's range and held beyond it.
_RAMPS = np.array([(WAVELENGTHS_NM - PIVOT_NM) / (end_nm - PIVOT_NM) for end_nm in (700, 380)]).clip(0, 1)


@cache
def illuminant_library() -> LightSet:
    """70 daylights, 8 fluorescent tubes, 9 halogen lamps and 13 LEDs."""
    families = {
        # As in the paper, the CIE's formula is carried below the 4000 K where its definition ends.
        "daylight": _daylights(np.linspace(2500, 9400, 70)),
        "fluorescent": np.array([light_spectrum(name) for name in _FLUORESCENTS]),
        "incandescent": blackbody(np.linspace(2200, 3250, 9)[:, None]),
        "LED": np.array([light_spectrum(name) for name in _LEDS]),
    }
    spectra = np.vstack(list(families.values()))
    return LightSet(
        unit_luminance(spectra), np.repeat(list(families), [len(members) for members in families.values()])
    )


def lights_with_white_points(white_points: Floats, sensitivities: Floats) -> LightSet:
    """For each white point, the library's nearest light, bent about 530 nm until it gives that colour.

    A colour that no light can give is only approached.
    """
    library = illuminant_library()
    nearest = angles_to_library_deg(white_points, sensitivities).argmin(1)
    spectra = library.spectra[nearest]
    for _ in range(_STEPS):
        colours = camera_colours(spectra, sensitivities)
        if np.ptp(np.log(colours / white_points), axis=1).max() < 1e-6:
            break
        # The colour is linear in both slopes, so one step is exact unless it has to be cut short.
        ramped = camera_colours(spectra[:, None] * _RAMPS, sensitivities)
        system = np.concatenate([ramped, -white_points[:, None]], axis=1).mT
        slopes = np.linalg.solve(system, -colours[..., None])[:, :2, 0]
        spectra = spectra * (1 + slopes.clip(-0.5, 1) @ _RAMPS)
    return LightSet(unit_luminance(spectra), library.families[nearest])


def angles_to_library_deg(white_points: Floats, sensitivities: Floats) -> Floats:
    """From each white point to that of each light in the library, shape (n, 100)."""
    return angle_deg(white_points[:, None], camera_colours(illuminant_library().spectra, sensitivities))


def camera_colours(spectra: Floats, sensitivities: Floats) -> Floats:
    """Equation 1: the raw R, G, B of spectra on the whole grid."""
    return spectra[..., VISIBLE] @ sensitivities.T


def _daylights(cct_k: Floats) -> Floats:
    with colour.utilities.suppress_warnings(colour_usage_warnings=True):
        return cie_daylight(cct_k).clip(0)
