"""Put generated lamps where makers put real ones: on or near the Planckian locus."""

from collections.abc import Callable

import numpy as np
from numpy.random import Generator

from whitepoint.arrays import Floats
from whitepoint.spectra.grid import VISIBLE, WAVELENGTHS_NM
from whitepoint.spectra.observer import observer, planckian_uv

_MIREDS = np.linspace(20, 700, 137)


def catalogue_mireds(rng: Generator, count: int, share_at_k: dict[int, float]) -> Floats:
    """Mostly near the temperatures that lamps are sold at; else anything from 2000 to 10,000 K."""
    shares = np.array(list(share_at_k.values()))
    sold = 1e6 / rng.choice(list(share_at_k), count, p=shares / shares.sum()) + rng.normal(0, 7, count)
    other = np.where(rng.random(count) < 0.75, rng.uniform(125, 390, count), rng.uniform(100, 500, count))
    return np.where(rng.random(count) < 0.7, sold, other)


def binned_duvs(rng: Generator, mireds: Floats, spread: float) -> Floats:
    """Cool lamps are binned about the daylight locus, which lies above the Planckian; some miss their bin."""
    centre = np.interp(mireds, [150, 330], [0.003, -0.0003])
    return centre + rng.normal(0, spread, len(mireds)) * np.where(rng.random(len(mireds)) < 0.18, 2.5, 1)


def white_xyz(mireds: Floats, duvs: Floats) -> Floats:
    locus = planckian_uv(1e6 / _MIREDS)
    du, dv = np.gradient(locus, axis=0).T
    normal = np.stack([-dv, du], -1) / np.hypot(du, dv)[:, None]
    u, v = (
        np.interp(mireds, _MIREDS, locus[:, i]) + duvs * np.interp(mireds, _MIREDS, normal[:, i])
        for i in (0, 1)
    )
    return np.stack([1.5 * u / v, np.ones_like(v), (2 - u / 2 - 5 * v) / v], -1)


def weights_for(xyz: Floats, parts: Floats) -> Floats:
    """How much of each of three parts, shape (n, 3, 141), gives each colour; shape (n, 3, 1)."""
    return np.linalg.solve((parts[..., VISIBLE] @ observer().T).mT, xyz[..., None])


def blend_to(xyz: Floats, emitters: Callable[[int], Floats]) -> Floats:
    """Mix three emitters, `emitters(n)` of shape (n, 3, 141), to each colour that they can reach."""
    spectra = np.zeros((len(xyz), len(WAVELENGTHS_NM)))
    waiting = np.arange(len(xyz))
    for _ in range(6):
        parts = emitters(len(waiting))
        weights = weights_for(xyz[waiting], parts)
        spectra[waiting] = (weights.clip(0) * parts).sum(1)
        waiting = waiting[(weights < 0).any((1, 2))]
    return spectra


def unit_luminance(spectra: Floats) -> Floats:
    return spectra / (spectra[..., VISIBLE] @ observer()[1])[..., None]
