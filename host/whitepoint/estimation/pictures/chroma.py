"""Log chroma, (log R/G, log B/G): the coordinates in which a change of light is a shift."""

import numpy as np

from whitepoint.arrays import Floats
from whitepoint.spectra.grid import VISIBLE_NM

_NEWTON_STEPS = 4
_CLOSE_ENOUGH = 1e-4  # in log chroma: about 0.003°
_DAMPING = 1e-4 * np.eye(2)  # no tint changes the colour of a single line, such as sodium's


def log_chroma(rgb: Floats) -> Floats:
    return np.log(rgb[..., ::2] / rgb[..., 1:2])


def rgb_of(chroma: Floats) -> Floats:
    """(r, 1, b)."""
    return np.exp(np.insert(chroma, 1, 0, axis=-1))


def smooth_tints(wavelengths_nm: Floats = VISIBLE_NM) -> Floats:
    """A slope and a curvature from 400 to 700 nm (Legendre polynomials), level beyond; shape (2, n)."""
    span = (wavelengths_nm.clip(400, 700) - 550) / 150
    return np.array([span, span**2 - 1 / 3])


def tinted(spectra: Floats, response: Floats, chroma: Floats, tints: Floats | None = None) -> Floats:
    """Spectra times a smooth curve, by which `response` (3, n) sees this log chroma (Gauss-Newton)."""
    tints = (smooth_tints() if tints is None else tints).astype(spectra.dtype)
    # One product gives each channel, and its derivative along each tint.
    probes = np.concatenate([response, response * tints[0], response * tints[1]]).T.astype(spectra.dtype)
    for _ in range(_NEWTON_STEPS):
        seen = (spectra @ probes).reshape(*spectra.shape[:-1], 3, 3)
        rgb = seen[..., 0, :]
        miss = (chroma - log_chroma(rgb))[..., None]
        if np.abs(miss).max(initial=0) < _CLOSE_ENOUGH:
            break
        slopes = seen[..., 1:, :] / rgb[..., None, :]
        slopes = slopes[..., ::2] - slopes[..., 1:2]
        steps = np.linalg.solve(slopes @ slopes.mT + _DAMPING, slopes @ miss)[..., 0]
        spectra = spectra * np.exp(steps.clip(-1, 1).astype(spectra.dtype) @ tints)
    return spectra
