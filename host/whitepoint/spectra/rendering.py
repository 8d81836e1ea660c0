"""Colour-rendering indices of many spectra at once. Tests hold each against colour-science."""

from functools import cache

import numpy as np

from whitepoint.arrays import Floats
from whitepoint.spectra.daylight import cie_daylight
from whitepoint.spectra.grid import VISIBLE, VISIBLE_NM
from whitepoint.spectra.observer import observer
from whitepoint.spectra.science import colour
from whitepoint.spectra.shapes import blackbody
from whitepoint.spectra.standard_tables import named_curves, standard_table
from whitepoint.spectra.temperature import mired_duv

_HUE_BINS = 16


def rendering_indices(spectra: Floats) -> Floats:
    """CRI Ra, TM-30 Rf and Rg, and SSI against daylight and tungsten, for rows of visible spectra."""
    cct_k = 1e6 / mired_duv(spectra @ observer().T)[0][:, None]
    cct_k = np.nan_to_num(cct_k, nan=25_000).clip(1000, 25_000)
    planckian, daylight = blackbody(cct_k)[:, VISIBLE], cie_daylight(cct_k[:, 0].clip(4000))[:, VISIBLE]
    # CRI's reference switches to daylight at 5000 K. TM-30's fades to it from 4000 K, at equal luminance.
    share = ((cct_k - 4000) / 1000).clip(0, 1)
    blend = (1 - share) * _at_100(planckian, observer()) + share * _at_100(daylight, observer())
    lamps = named_curves("lamp")
    return np.column_stack(
        [
            _cri_ra(spectra, np.where(cct_k < 5000, planckian, daylight)),
            *_tm30(spectra, blend),
            *(
                _ssi(spectra, np.nan_to_num(lamps[name][VISIBLE]))
                for name in ("D55", "ISO 7589 Studio Tungsten")
            ),
        ]
    )


def _at_100(spectra: Floats, matching: Floats) -> Floats:
    return 100 * spectra / (spectra @ matching[1])[:, None]


def _lit(spectra: Floats, samples: Floats, matching: Floats) -> Floats:
    """XYZ of a perfect white and then of each sample, shape (n, 1 + samples, 3)."""
    weights = np.vstack([np.ones(len(VISIBLE_NM)), samples])[:, None] * matching
    return (_at_100(spectra, matching) @ weights.reshape(-1, len(VISIBLE_NM)).T).reshape(len(spectra), -1, 3)


def _cri_ra(spectra: Floats, references: Floats) -> Floats:
    """CIE 13.3-1995: von Kries adaptation in uv, then the mean shift of eight samples in U*V*W*."""
    test, reference = (_lit(each, _cri_samples(), observer()) for each in (spectra, references))
    uv, reference_uv = (colour.UCS_to_uv(colour.XYZ_to_UCS(xyz)) for xyz in (test, reference))

    def c_d(uv: Floats) -> Floats:
        u, v = np.moveaxis(uv, -1, 0)
        return np.array([4 - u - 10 * v, 1.708 * v + 0.404 - 1.481 * u]) / v

    def uvw(uv: Floats, xyz: Floats) -> Floats:
        lightness = 25 * np.cbrt(xyz[:, 1:, 1:2]) - 17
        return np.concatenate([13 * lightness * (uv[:, 1:] - reference_uv[:, :1]), lightness], -1)

    c, d = c_d(uv) * c_d(reference_uv[:, :1]) / c_d(uv[:, :1])
    adapted = np.stack([10.872 + 0.404 * c - 4 * d, np.full_like(c, 5.52)], -1)
    adapted /= (16.518 + 1.481 * c - d)[..., None]
    return 100 - 4.6 * np.linalg.norm(uvw(adapted, test) - uvw(reference_uv, reference), axis=-1).mean(1)


@cache
def _cri_samples() -> Floats:
    samples = colour.quality.SDS_TCS
    samples = samples.get("CIE 1995", samples)  # colour-science 0.4.7 nests them by edition
    chosen = [samples[f"TCS0{number}"] for number in range(1, 9)]
    return np.array([np.interp(VISIBLE_NM, sample.wavelengths, sample.values) for sample in chosen])


def _tm30(spectra: Floats, references: Floats) -> tuple[Floats, Floats]:
    """ANSI/IES TM-30-18: the mean shift of 99 samples in CAM02-UCS, and the area of their 16 hue means."""
    test, reference = _cam02_ucs(spectra), _cam02_ucs(references)
    shift = np.linalg.norm(test - reference, axis=-1).mean(1)
    hue_turns = np.arctan2(reference[..., 2], reference[..., 1]) / (2 * np.pi) % 1
    members = (hue_turns * _HUE_BINS).astype(int)[:, None] == np.arange(_HUE_BINS)[:, None]
    weights = members / members.sum(-1, keepdims=True).clip(1)

    def area(jab: Floats) -> Floats:
        a, b = np.moveaxis(weights @ jab[..., 1:], -1, 0)
        return (a * np.roll(b, -1, 1) - b * np.roll(a, -1, 1)).sum(1)

    return 10 * np.logaddexp(0, (100 - 6.73 * shift) / 10), 100 * area(test) / area(reference)


def _cam02_ucs(spectra: Floats) -> Floats:
    xyz = _lit(spectra, standard_table("cie_2017_samples")[:, VISIBLE], standard_table("observer_10_deg"))
    seen = colour.XYZ_to_CIECAM02(
        xyz[:, 1:], xyz[:, :1], L_A=100, Y_b=20, discount_illuminant=True, compute_H=False
    )
    return colour.JMh_CIECAM02_to_CAM02UCS(np.stack([seen.J, seen.M, seen.h], -1))


def _ssi(spectra: Floats, reference: Floats) -> Floats:
    """The Academy's spectral similarity index (2020), unrounded: weighted differences in 10 nm bands."""
    fine_nm, centres_nm = np.arange(375.0, 676), np.arange(380.0, 671, 10)
    to_fine = np.array([np.interp(fine_nm, VISIBLE_NM, band, left=0) for band in np.eye(len(VISIBLE_NM))])
    to_bands = to_fine @ (5.5 - np.abs(fine_nm[:, None] - centres_nm)).clip(0, 1)
    test, wanted = (
        (bands := each @ to_bands) / bands.sum(-1, keepdims=True) for each in (spectra, reference)
    )
    weights = np.r_[12 / 45, 22 / 45, 32 / 45, 40 / 45, 44 / 45, np.ones(23), 11 / 15, 3 / 15]
    smoothing = 0.56 * np.eye(30, 32, 1) + 0.22 * (np.eye(30, 32) + np.eye(30, 32, 2))
    return 100 - 32 * np.linalg.norm((test - wanted) / (wanted + 1 / 30) * weights @ smoothing, axis=-1)
