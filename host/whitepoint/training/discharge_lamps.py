"""Fluorescent, metal halide and sodium lamps, from their lines and phosphors."""

import numpy as np

from whitepoint.arrays import Floats
from whitepoint.spectra.shapes import band, bell, blackbody, edge, lines
from whitepoint.training.chromaticity import (
    binned_duvs,
    blend_to,
    catalogue_mireds,
    unit_luminance,
    white_xyz,
)
from whitepoint.training.draws import Draws

_SHARE_AT_K = {2700: 0.2, 3000: 0.2, 3500: 0.1, 4000: 0.27, 5000: 0.08, 5500: 0.03, 6300: 0.12}
# Energy at each line's wavelength in nm.
_TERBIUM = {486.0: 0.17, 492: 0.14, 497: 0.04, 542: 0.6, 546: 0.25, 550: 0.17, 583: 0.1, 589: 0.08, 621: 0.08}
_EUROPIUM = {582.0: 0.04, 587: 0.09, 593: 0.09, 599: 0.08, 611: 0.8, 615: 0.25, 626: 0.09, 631: 0.12}
_EUROPIUM |= {651: 0.035, 662: 0.02, 688: 0.015, 709: 0.11}
_ARGON = lines({750: 0.3, 763.5: 0.6, 772: 0.2, 801: 0.3, 811.5: 1, 842: 0.5, 912: 0.5, 966: 0.2})


def _varied(draw: Draws, energy_at_nm: dict[float, float], log_deviation: float) -> Floats:
    return np.sum(
        [draw.factor(log_deviation) * lines({nm: energy}) for nm, energy in energy_at_nm.items()], 0
    )


def _mercury(draw: Draws) -> Floats:
    """At low pressure, with the buffer gas's infrared lines."""
    mercury = _varied(draw, {404.7: 0.38, 435.8: 1, 546.1: 0.55, 578: 0.15}, 0.15) + _varied(
        draw, {365: 0.1}, 0.7
    )
    return mercury + draw.chance(0.6) * (
        _varied(draw, {1014: 0.12}, 0.5) + draw.log_uniform(0.005, 0.1) * _ARGON
    )


def _fluorescent(draw: Draws, rare_earth: bool) -> Floats:
    mireds = catalogue_mireds(draw.rng, draw.count, _SHARE_AT_K).clip(120, 410)
    xyz = white_xyz(mireds, binned_duvs(draw.rng, mireds, 0.0032) + 0.0012)

    def emitters(count: int) -> Floats:
        some = Draws(draw.rng, count)
        antimony = band(some.normal(482, 6), 58, 75) * edge(385, 15)
        manganese = band(some.normal(581, 4), 34, 46)
        broad_red = band(some.normal(628, 10), 58, 68)
        if rare_earth:
            blue = band(some.normal(450, 3), 21, some.uniform(24, 42)) + some.chance(0.4) * some.uniform(
                0, 0.4
            ) * bell(515, 32)
            terbium = _varied(some, _TERBIUM, 0.15)
            europium = _varied(some, _EUROPIUM, 0.15)
            filler = some.log_uniform(0.003, 0.09)
            parts = [blue, terbium + filler * (manganese + 0.6 * antimony), europium + filler * broad_red]
        else:
            deluxe = some.chance(0.4) * some.uniform(0.3, 1)
            green = some.either(
                (0.6, bell(some.uniform(520, 545), 45) + antimony),
                (0.4, band(some.uniform(500, 540), 55, 70)),
            )
            parts = [
                antimony + some.uniform(0, 0.5) * band(445, 22, 32),
                manganese + some.uniform(0, 0.5) * green,
                manganese * (1 - deluxe) + broad_red,
            ]
        # The discharge shines through whatever coats the tube.
        mercury = some.factor(0.25) * 0.075 * unit_luminance(_mercury(some))
        return unit_luminance(np.stack(parts, 1)) + mercury[:, None]

    return blend_to(xyz, emitters) * draw.ripple(0.025, 70) * edge(draw.uniform(330, 385), 10)


def triphosphor(draw: Draws) -> Floats:
    return _fluorescent(draw, rare_earth=True)


def halophosphate(draw: Draws) -> Floats:
    return _fluorescent(draw, rare_earth=False)


def _sodium_arc(draw: Draws, pressure: Floats) -> Floats:
    """The D lines broaden with pressure, and absorb their own centre."""
    wings = band(591, 7 * pressure, 14 * pressure, 1.0, 0.9) * (1 - 0.92 * bell(589.5, 4 * pressure))
    others = _varied(draw, {466.5: 0.1, 498: 0.25, 515: 0.04, 568.5: 0.6, 616: 0.3}, 0.25)
    return wings + others + draw.chance(0.75) * _varied(draw, {819: 2.2, 768: 0.2}, 0.4)


def metal_halide(draw: Draws) -> Floats:
    mireds = draw.either(
        (0.4, draw.normal(330, 14)), (0.4, draw.normal(240, 16)), (0.2, draw.normal(175, 15))
    )[:, 0]
    xyz = white_xyz(mireds, draw.normal(0, 0.005)[:, 0])

    def emitters(count: int) -> Floats:
        some = Draws(draw.rng, count)
        rare_earths = some.log_uniform(0.04, 0.5) * some.ripple(0.35, 20) * edge(385, 10)
        rare_earths *= 1 - some.uniform(0.4, 0.95) * edge(some.uniform(660, 760), 25)
        blue = _varied(some, {365: 0.3, 404.7: 0.5, 410: 0.3, 422: 0.3, 435.8: 0.9, 451: 0.4, 474: 0.3}, 0.5)
        green = _varied(some, {508: 0.4, 535: 1.2, 546.1: 1, 568: 0.3, 578: 0.7}, 0.6)
        red = _sodium_arc(some, some.uniform(0.5, 2)) + _varied(some, {625: 0.3, 671: 0.4}, 0.7)
        return np.stack(
            [
                blue + rare_earths * (1 - edge(490, 15)),
                green + rare_earths * bell(535, 90),
                red + rare_earths * edge(580, 15),
            ],
            1,
        )

    return blend_to(xyz, emitters)


def sodium(draw: Draws) -> Floats:
    """High-pressure lamps, from street lighting to white sodium."""
    glow = blackbody(2200) * draw.uniform(0.015, 0.05) / (1 + edge(720, 40) * draw.uniform(2, 12))
    return _sodium_arc(draw, draw.log_uniform(0.8, 4.5)) + glow + draw.uniform(0.01, 0.05) * bell(450, 70)
