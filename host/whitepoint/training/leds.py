"""LED lamps, built from dies and phosphors as their makers build them."""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from whitepoint.arrays import Floats
from whitepoint.spectra.grid import WAVELENGTHS_NM
from whitepoint.spectra.lamps import light_spectrum
from whitepoint.spectra.shapes import band, bell, edge, lines
from whitepoint.training.chromaticity import (
    binned_duvs,
    blend_to,
    catalogue_mireds,
    unit_luminance,
    weights_for,
    white_xyz,
)
from whitepoint.training.draws import Draws

_SHARE_AT_K = {2700: 0.17, 3000: 0.21, 3500: 0.05, 4000: 0.17, 4500: 0.04, 5000: 0.11, 5700: 0.11, 6500: 0.14}
_KSF = lines({598: 0.05, 609: 0.17, 613: 0.4, 622: 0.06, 631: 1.0, 635: 0.7, 648: 0.27})


def die(draw: Draws, peak_nm: Floats) -> Floats:
    """InGaN (to 560 nm) broadens towards green and trails to the red; AlInGaP trails to the blue."""
    fwhm_nm = np.interp(peak_nm, [400, 450, 480, 525, 560, 561, 660, 850], [15, 20, 25, 33, 38, 16, 20, 33])
    fwhm_nm = fwhm_nm * draw.factor(0.13)
    above = np.where(peak_nm > 560, 0.42, 0.55) + draw.normal(0, 0.025)
    return band(
        peak_nm, fwhm_nm * (1 - above), fwhm_nm * above, draw.uniform(1.3, 1.8), draw.uniform(1.15, 1.7)
    )


def phosphor(draw: Draws, peak_nm: Floats, below_nm: ArrayLike, above_nm: ArrayLike) -> Floats:
    """Phosphors rise steeply and fall slowly."""
    below, above = np.asarray(below_nm) * draw.factor(0.06), np.asarray(above_nm) * draw.factor(0.05)
    return band(peak_nm, below, above, draw.uniform(1.9, 2.6), draw.uniform(1.55, 1.9))


def _green(draw: Draws) -> Floats:
    garnet_nm = draw.either((0.7, draw.uniform(535, 562)), (0.3, draw.uniform(518, 570)))
    return draw.either(
        (0.88, phosphor(draw, garnet_nm, np.interp(garnet_nm, [518, 568], [31, 46]), 72)),
        (0.09, phosphor(draw, draw.uniform(515, 565), 31, 46)),  # silicates
        (0.03, phosphor(draw, draw.uniform(528, 545), 21, 32)),  # SiAlON
    )


def _nitride_red(draw: Draws) -> Floats:
    return phosphor(draw, draw.either((0.8, draw.uniform(595, 622)), (0.2, draw.uniform(622, 650))), 38, 49)


def _blue_pump(draw: Draws) -> Floats:
    pump = die(draw, draw.normal(450, 5).clip(436, 466))
    # Some lamps fill the gap after the pump with a cyan phosphor or a second die.
    cyan = phosphor(draw, draw.uniform(475, 500), 17, 28)
    return pump + draw.chance(0.2) * draw.uniform(0.03, 0.35) * cyan


def _white(draw: Draws, emitters: Callable[[Draws], list[Floats]], duv_spread: float = 0.0022) -> Floats:
    mireds = catalogue_mireds(draw.rng, draw.count, _SHARE_AT_K)
    xyz = white_xyz(mireds, binned_duvs(draw.rng, mireds, duv_spread))

    def parts(count: int) -> Floats:
        some = Draws(draw.rng, count)
        return np.stack(emitters(some), 1) * some.ripple(some.log_uniform(0.015, 0.06), 60)[:, None]

    return blend_to(xyz, parts)


def phosphor_led(draw: Draws) -> Floats:
    return _white(draw, lambda some: [_blue_pump(some), _green(some), _nitride_red(some)])


def commodity_led(draw: Draws) -> Floats:
    """Between CIE's LED-B1 to B5, which stand for the clusters that most lamps on sale fall into."""
    standards = unit_luminance(np.array([light_spectrum(f"LED-B{number}") for number in (5, 4, 3, 2, 1)]))
    mireds = catalogue_mireds(draw.rng, draw.count, _SHARE_AT_K).clip(100, 420)
    position = np.interp(mireds[:, None] + draw.normal(0, 20), [152, 196, 244, 334, 366], range(5))
    base = (
        (1 - np.abs(position - np.arange(5))).clip(0)
        @ standards
        * draw.ripple(draw.log_uniform(0.015, 0.08), 70)
    )
    past_pump, red = edge(482, 7), edge(580, 30)
    phosphors = draw.shifted(base * past_pump, 3)
    parts = np.stack([draw.shifted(base * (1 - past_pump), 4.5), phosphors * (1 - red), phosphors * red], 1)
    return (weights_for(white_xyz(mireds, binned_duvs(draw.rng, mireds, 0.0022)), parts).clip(0) * parts).sum(
        1
    )


def narrow_red_led(draw: Draws) -> Floats:
    """With fluoride (KSF) phosphor or a red die in place of most of the broad red."""

    def emitters(some: Draws) -> list[Floats]:
        red = some.either(
            (0.55, some.shifted(np.tile(_KSF, (some.count, 1)), 0.5)),
            (0.45, die(some, some.uniform(612, 662))),
        )
        return [_blue_pump(some), _green(some), red + some.log_uniform(0.01, 0.6) * _nitride_red(some)]

    return _white(draw, emitters)


def violet_led(draw: Draws) -> Floats:
    """A violet die under blue, green and red phosphors."""

    def emitters(some: Draws) -> list[Floats]:
        violet = die(some, some.uniform(402, 424))
        blue = phosphor(some, some.uniform(448, 468), 17, 30)
        green = _green(some) + some.uniform(0, 0.4) * phosphor(some, some.uniform(490, 520), 25, 40)
        return [
            blue + some.log_uniform(0.3, 3) * violet,
            green,
            phosphor(some, some.uniform(620, 660), 42, 52),
        ]

    return _white(draw, emitters)


def tunable_led(draw: Draws) -> Floats:
    """Two whites mixed, which lands a little below the locus."""
    share = draw.uniform(0.1, 0.9)
    return share * unit_luminance(phosphor_led(draw)) + (1 - share) * unit_luminance(phosphor_led(draw))


def rgb_led(draw: Draws) -> Floats:
    """Red, green and blue dies set to white, often beside an amber or a white one."""

    def emitters(some: Draws) -> list[Floats]:
        green = die(some, some.uniform(515, 545))
        amber = some.either(
            (0.5, die(some, some.uniform(585, 600))), (0.5, phosphor(some, some.uniform(545, 600), 38, 55))
        )
        extra = some.chance(0.6) * some.uniform(0.1, 1.2) * amber
        return [die(some, some.uniform(445, 472)), green + extra, die(some, some.uniform(612, 642))]

    return _white(draw, emitters, duv_spread=0.005)


def coloured_light(draw: Draws, whites: Floats) -> Floats:
    """Stage, grow and sign lighting: any mix of dies and a white, or a white behind a gel."""
    white = draw.rows(whites)
    white = white / white.sum(1, keepdims=True)
    dies = np.zeros((draw.count, len(WAVELENGTHS_NM)))
    for chance, peak_nm in (
        (0.65, draw.either((0.5, draw.normal(450, 4)), (0.5, draw.normal(464, 4)))),  # royal blue, blue
        (0.6, draw.normal(522, 6)),
        (0.65, draw.either((0.78, draw.normal(631, 5)), (0.22, draw.normal(660, 4)))),  # red, deep red
        (0.06, draw.normal(594, 4)),
        (0.06, draw.uniform(395, 510)),
        (0.03, draw.normal(730, 5)),
    ):
        emitted = die(draw, peak_nm)
        dies += draw.chance(chance) * draw.factor(0.7) * emitted / emitted.sum(1, keepdims=True)
    with_white = np.maximum(draw.chance(0.5), dies.sum(1, keepdims=True) == 0) * draw.log_uniform(0.2, 10)
    dye = draw.either(
        (0.6, bell(draw.uniform(420, 680), draw.uniform(60, 200))),
        (0.4, 1 - edge(draw.uniform(450, 610), draw.uniform(8, 30))),
    )
    return draw.either(
        (0.8, dies + with_white * white), (0.2, white * np.exp(-draw.log_uniform(0.3, 4) * dye))
    )
