"""Reflectances from what colours real things: pigments, dyes, lignin, iron, chlorophyll and blood."""

from collections.abc import Callable

import numpy as np

from whitepoint.arrays import Floats
from whitepoint.spectra.grid import WAVELENGTHS_NM
from whitepoint.spectra.shapes import band, bell, edge, tilt
from whitepoint.spectra.surfaces import kubelka_munk, leaf
from whitepoint.training.draws import Draws


def _surface(draw: Draws, absorption: Floats) -> Floats:
    gloss = draw.uniform(0.01, 0.045)
    return gloss + (0.96 - gloss) * kubelka_munk(absorption)


def _browning(length_nm: Floats) -> Floats:
    """Lignin, humus, melanin and dirt all absorb less and less towards the red."""
    return np.exp((450 - WAVELENGTHS_NM) / length_nm)


def _iron_oxide(draw: Draws, red_share: Floats) -> Floats:
    goethite = 0.55 * (1 - edge(draw.normal(520, 10), 20)) + 0.6 * (1 - edge(450, 18)) + 0.05 * bell(660, 110)
    hematite = 1 - edge(draw.normal(562, 8), 15) + 0.1 * (1 - edge(680, 35))
    return goethite * (1 - red_share) + hematite * red_share + draw.uniform(0.02, 0.07) * bell(890, 200)


def _organic_pigment(draw: Draws) -> Floats:
    yellow_to_red = 1 - edge(draw.uniform(470, 595), draw.uniform(7, 16))
    magenta = band(draw.uniform(520, 570), 60, draw.uniform(18, 35)) + 0.25 * (1 - edge(450, 30))
    blue = edge(draw.uniform(510, 580), draw.uniform(14, 30)) * (
        1 - edge(draw.uniform(680, 820), 22)
    ) + 0.5 * (1 - edge(390, 12))
    green = blue * edge(570, 20) + draw.uniform(0.3, 1.5) * (1 - edge(draw.uniform(440, 495), 14))
    return draw.either((0.33, yellow_to_red), (0.12, magenta), (0.33, blue), (0.22, green)) + 0.004


def _titanium_white(draw: Draws) -> Floats:
    """Rutile, in most paints and plastics, turns black just below the violet."""
    return draw.chance(0.7) * draw.log_uniform(0.7, 4) * (1 - edge(draw.normal(386, 4), 6.5))


def neutral_paint(draw: Draws) -> Floats:
    """Whites, creams and greys, the commonest surfaces indoors."""
    carbon = draw.either((0.45, draw.log_uniform(0.004, 0.06)), (0.55, draw.log_uniform(0.06, 12)))
    tint = draw.either(
        (0.45, _iron_oxide(draw, draw.uniform(0, 0.5))),
        (0.4, _browning(draw.uniform(70, 200))),
        (0.15, _organic_pigment(draw)),
    )
    strength = draw.log_uniform(0.04, 1.2) * (carbon + 0.04)
    return _surface(draw, carbon * tilt(draw.normal(0.1, 0.2)) + strength * tint + _titanium_white(draw))


def coloured_paint(draw: Draws) -> Floats:
    first = draw.either((0.7, _organic_pigment(draw)), (0.3, _iron_oxide(draw, draw.uniform(0, 1))))
    pigment = first + draw.chance(0.5) * draw.log_uniform(0.05, 1) * _organic_pigment(draw)
    absorption = draw.log_uniform(0.1, 15) * (pigment + draw.log_uniform(0.005, 0.5)) + 0.01
    return _surface(draw, absorption + _titanium_white(draw))


def wood(draw: Draws) -> Floats:
    stain = draw.log_uniform(0.7, 14) * (
        _browning(draw.uniform(75, 170)) + draw.uniform(0, 0.4) * _iron_oxide(draw, draw.uniform(0, 1))
    )
    return _surface(draw, stain * draw.ripple(0.05, 100) + draw.log_uniform(0.02, 0.8))


def masonry(draw: Draws) -> Floats:
    """Concrete, stone, asphalt, soil and brick."""
    iron = draw.either((0.75, draw.log_uniform(0.03, 1)), (0.25, draw.log_uniform(1, 8))) * _iron_oxide(
        draw, draw.uniform(0, 1)
    )
    return _surface(
        draw,
        draw.log_uniform(0.15, 4) * (1 + iron + draw.log_uniform(0.05, 1) * _browning(draw.uniform(90, 250))),
    )


def foliage(draw: Draws) -> Floats:
    """Mostly green leaves; some dry, red or in flower."""
    chlorophyll = draw.either((0.8, draw.factor(0.5)), (0.2, draw.log_uniform(0.005, 0.5)))
    anthocyanin = draw.chance(0.2) * draw.log_uniform(0.05, 2)
    leaves = leaf(
        chlorophyll, (chlorophyll + 0.2) * draw.factor(0.5), anthocyanin, draw.log_uniform(0.02, 0.1)
    )
    return draw.shifted(leaves, 3) * draw.ripple(0.05, 120) * draw.uniform(0.75, 1.15)


def skin(draw: Draws) -> Floats:
    blood = 3 * bell(418, 45) + 0.55 * bell(542, 36) + 0.55 * bell(577, 22) + 0.3 * (1 - edge(590, 8))
    melanin = draw.log_uniform(0.3, 6) * tilt(-3.8)
    return _surface(draw, melanin + draw.uniform(0.4, 1.4) * blood + 0.08 + 0.12 * bell(975, 70))


def fabric(draw: Draws) -> Floats:
    """Dyes absorb in a band or three, and hardly at all in the infrared."""
    absorption = draw.log_uniform(0.01, 0.3) + draw.log_uniform(0.01, 0.2) * _browning(draw.uniform(50, 120))
    depth = draw.log_uniform(0.1, 20)
    for low_nm, high_nm in ((390, 470), (490, 560), (580, 665)):
        dye = band(draw.uniform(low_nm, high_nm), draw.uniform(40, 85), draw.uniform(25, 50)) + 0.2 * (
            1 - edge(420, 25)
        )
        absorption = absorption + depth * draw.chance(0.7) * draw.log_uniform(0.08, 1) * dye
    return _surface(draw, absorption) * draw.uniform(0.7, 1)


def sky(draw: Draws) -> Floats:
    """Sky in the frame acts as a surface that is bluer than the light."""
    return 0.3 * tilt(-draw.uniform(0.2, 2.5))


def grey_card(draw: Draws) -> Floats:
    """What incident mode looks through or at: nothing, or a card whose pigment fades at both ends."""
    card = draw.ripple(0.05, 400) ** edge(740, 30) * np.exp(-draw.uniform(0, 1) * (1 - edge(392, 7)))
    return card ** draw.chance(0.1)


def varied(draw: Draws, measured: Floats) -> Floats:
    """Paler and deeper relatives of measured samples, with an infrared that nobody measured."""
    samples = draw.shifted(draw.rows(measured), 5).clip(0.005, 0.95) ** draw.uniform(0.5, 1.3) * draw.ripple(
        0.04, 100
    )
    last = samples[:, WAVELENGTHS_NM == 730]
    infrared = draw.either(
        (0.6, last * draw.uniform(0.85, 1.4)), (0.4, np.maximum(last, draw.uniform(0.3, 0.8)))
    )
    return (samples + (infrared - samples) * edge(draw.uniform(750, 800), 15)).clip(0, 0.95)


# Material: (share of an average view, generator).
MATERIALS: dict[str, tuple[float, Callable[[Draws], Floats]]] = {
    "neutral paint": (0.2, neutral_paint),
    "coloured paint": (0.09, coloured_paint),
    "wood": (0.14, wood),
    "masonry": (0.17, masonry),
    "foliage": (0.15, foliage),
    "skin": (0.015, skin),
    "fabric": (0.13, fabric),
    "sky": (0.01, sky),
}
MEASURED_SHARE = 0.25
