"""Lines to draw on the CIE 1931 diagram."""

import numpy as np

from whitepoint.arrays import Floats
from whitepoint.estimation.light import Light
from whitepoint.spectra.observer import planckian_uv


def interval_outline_xy(light: Light) -> Floats:
    """The edge of the region inside the light's intervals of CCT and Duv; empty if it has no CCT."""
    if light.cct_interval_k is None or light.duv_interval is None:
        return np.empty((0, 2))
    temperatures_k, (low, high) = np.geomspace(*light.cct_interval_k, 12), light.duv_interval
    edge = np.vstack([locus_xy(temperatures_k, low), locus_xy(temperatures_k[::-1], high)])
    return np.vstack([edge, edge[0]])


def locus_xy(temperatures_k: Floats, duv: float = 0) -> Floats:
    """Points along the Planckian locus, or a distance `duv` from it; shape (n, 2)."""
    locus = planckian_uv(temperatures_k)
    greenwards = (planckian_uv(0.99 * temperatures_k) - locus)[:, ::-1] * [-1, 1]
    u, v = (locus + duv * greenwards / np.linalg.norm(greenwards, axis=1, keepdims=True)).T
    return (np.array([3 * u, 2 * v]) / (2 * u - 8 * v + 4)).T
