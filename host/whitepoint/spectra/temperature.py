"""Correlated colour temperature and Duv, by Robertson's method (1968) on closely spaced isotherms."""

from functools import cache

import numpy as np

from whitepoint.arrays import Floats
from whitepoint.spectra.observer import planckian_uv

LOWEST_CCT_K, HIGHEST_CCT_K = 1000, 50_000
# Further from the Planckian locus, CIE 15 gives a colour temperature no meaning.
LARGEST_DUV = 0.05
_MIREDS = np.linspace(5, 1050, 128)
_ROWS_AT_ONCE = 2048  # bounds the memory of comparing every colour with every isotherm


def cct_duv(xyz: Floats) -> Floats:
    """(CCT in kelvin, Duv) along the last axis. Both are NaN for a colour too far from any blackbody's.

    >>> cct_duv(np.array([0.9504, 1.0, 1.0888])).round(4)[1].item()
    0.0032
    """
    mireds, duv = mired_duv(xyz)
    within = (abs(duv) <= LARGEST_DUV) & (mireds >= 1e6 / HIGHEST_CCT_K) & (mireds <= 1.001e6 / LOWEST_CCT_K)
    return np.where(within, (1e6 / mireds, duv), np.nan).T


def mired_duv(xyz: Floats) -> tuple[Floats, Floats]:
    """Reciprocal temperature (10⁶ ÷ K) and Duv of one XYZ or of rows; NaN beyond the last isotherms."""
    if xyz.ndim == 2 and len(xyz) > _ROWS_AT_ONCE:
        parts = np.array_split(xyz, len(xyz) // _ROWS_AT_ONCE + 1)
        mireds, duv = np.hstack([mired_duv(part) for part in parts])
        return mireds, duv
    to_ucs, along, across = _isotherms()
    ucs = xyz @ to_ucs
    uv1 = ucs / ucs[..., 2:]
    # The distance along the locus from each isotherm changes sign at the colour's own temperature.
    after = (uv1 @ along.T < 0).argmax(-1)
    past, short = np.vecdot(uv1, along[after - 1]), np.vecdot(uv1, along[after])
    share = np.where(after > 0, past / (past - short), np.nan)
    duv = (1 - share) * np.vecdot(uv1, across[after - 1]) + share * np.vecdot(uv1, across[after])
    return _MIREDS[after - 1] + share * (_MIREDS[1] - _MIREDS[0]), duv


@cache
def _isotherms() -> tuple[Floats, Floats, Floats]:
    """XYZ to homogeneous CIE 1960 uv; then for each isotherm, (u, v, 1) to distance along and across."""
    locus = planckian_uv(1e6 / _MIREDS)
    tangent = planckian_uv(1e6 / (_MIREDS + 0.5)) - planckian_uv(1e6 / (_MIREDS - 0.5))
    tangent /= np.linalg.norm(tangent, axis=1, keepdims=True)
    along, across = (
        np.column_stack([direction, -np.vecdot(direction, locus)])
        for direction in (tangent, tangent[:, ::-1] * [-1, 1])
    )
    return np.array([[4.0, 0, 1], [0, 6, 15], [0, 0, 3]]), along, across
