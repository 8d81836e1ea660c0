"""The TCS3448: the AS7343's registers at another address, behind wider filters.

Only the filters' peaks and widths are published here (Adafruit's guide). The rest is the AS7343's, so each
channel's gain is taken to be less well known.
"""

from dataclasses import replace

from whitepoint.chips.as7343 import AS7343
from whitepoint.chips.description import Diode, Passband

_PEAK_AND_FWHM_NM = {
    "F1": (407, 28), "F2": (424, 29), "FZ": (450, 67), "F3": (473, 38), "F4": (516, 48), "FY": (560, 123),
    "F5": (546, 44), "FXL": (596, 93), "F6": (636, 58), "F7": (687, 63), "F8": (748, 77), "NIR": (855, 61),
}  # fmt: skip


def _stretched(diode: Diode, peak_nm: float, fwhm_nm: float) -> Diode:
    """The AS7343's filter shape, at another peak and width."""
    assert diode.passband
    height, old_peak_nm, half, tenth = diode.passband
    stretch = fwhm_nm / (half[1] - half[0])
    a, b, c, d = (peak_nm + (nm - old_peak_nm) * stretch for nm in (*half, *tenth))
    return diode._replace(passband=Passband(height, peak_nm, (a, b), (c, d)))


TCS3448 = replace(
    AS7343,
    name="tcs3448",
    address=0x59,
    centres_nm={name: peak_nm for name, (peak_nm, _) in _PEAK_AND_FWHM_NM.items()},
    diodes=AS7343.diodes
    | {name: _stretched(AS7343.diodes[name], *nm) for name, nm in _PEAK_AND_FWHM_NM.items()},
    spread=AS7343.spread._replace(log_gain=0.14, typical_share=0.1),
)
