"""How well a light shows colours, grows plants and keeps people awake."""

from dataclasses import dataclass
from typing import Generic, TypeVar

import numpy as np

from whitepoint.arrays import Floats
from whitepoint.spectra.action_spectra import per_lux

Figure = TypeVar("Figure")  # a float or None for one light; an array, with NaN for none, for a batch

INDICES = ("cri_ra", "tm30_rf", "tm30_rg", "ssi_daylight", "ssi_tungsten")
# A model's `quality` output: each index, each index's bound, then PPFD and melanopic EDI for one lux.
COLUMNS = 2 * len(INDICES) + 2
LARGEST_DUV = 0.02  # further from the Planckian locus, a light is too coloured for an index to mean much


@dataclass(frozen=True)
class Quality(Generic[Figure]):
    """Estimated indices in points. Nine times in ten, the true one is within its `_bound` either way.

    Scene mode has none of these figures, and strongly coloured light has only the last two.
    """

    cri_ra: Figure  # CIE 13.3-1995
    tm30_rf: Figure  # ANSI/IES TM-30-18 fidelity
    tm30_rg: Figure  # and gamut
    ssi_daylight: Figure  # the Academy's spectral similarity index, against CIE D55
    ssi_tungsten: Figure  # and against ISO 7589 studio tungsten
    cri_ra_bound: Figure
    tm30_rf_bound: Figure
    tm30_rg_bound: Figure
    ssi_daylight_bound: Figure
    ssi_tungsten_bound: Figure
    ppfd_umol_m2_s: Figure  # photons from 400 to 700 nm
    melanopic_edi_lux: Figure  # CIE S 026:2018


def quality_columns(estimated: Floats | None, spectra: Floats, lux: Floats, duv: Floats) -> Floats:
    """The fields of `Quality` along a last axis. `estimated` is NaN or None where the model gave none."""
    columns = np.full((*spectra.shape[:-1], COLUMNS), np.nan) if estimated is None else estimated
    indices, levels = columns[..., :-2], columns[..., -2:]
    white = (np.abs(duv) <= LARGEST_DUV)[..., None]
    levels = np.where(np.isnan(levels), per_lux(spectra), levels) * lux[..., None]
    return np.concatenate([np.where(white, indices, np.nan), levels], -1)
