"""Sun, sky and filaments."""

import numpy as np

from whitepoint.arrays import Floats
from whitepoint.spectra.daylight import cie_daylight
from whitepoint.spectra.grid import WAVELENGTHS_NM
from whitepoint.spectra.shapes import WATER_VAPOUR_DEPTH, band, bell, blackbody, edge, tilt
from whitepoint.training.draws import Draws

_CHAPPUIS_DEPTH = 0.04 * band(598, 68, 52)  # ozone, for one air mass
_OXYGEN_DEPTH = 0.3 * bell(761, 8) + 0.06 * bell(688, 8)


def daylight(draw: Draws) -> Floats:
    """Sun, cloud and open sky, from noon to twilight."""
    mireds = draw.either(
        (0.3, draw.normal(176, 12)),
        (0.5, draw.normal(151, 15)),
        (0.12, draw.uniform(50, 140)),
        (0.08, draw.uniform(185, 290)),
    ).clip(42, 300)
    # The CIE model ends at 4000 K; haze reddens a lower sun further.
    spectra = (
        cie_daylight(1e6 / mireds[:, 0].clip(None, 240))
        * blackbody(1e6 / mireds.clip(240))
        / blackbody(1e6 / 240)
    )
    low_sun = draw.chance(0.15) * draw.uniform(0, 1)
    air = np.exp(
        -_CHAPPUIS_DEPTH * (draw.normal(0, 0.45) + 7 * low_sun)
        - WATER_VAPOUR_DEPTH * (draw.factor(0.4) * (1 + 1.5 * low_sun) - 1)
        - _OXYGEN_DEPTH * (draw.normal(0, 0.3) + 2 * low_sun)
    )
    violet = np.exp(draw.normal(-0.04, 0.2) * (1 - edge(405, 18)))
    # Haze, and plants that throw infrared back at the clouds.
    infrared = np.exp(draw.normal(0, 0.22) * np.log(WAVELENGTHS_NM / 650).clip(0) * 1.5)
    infrared = infrared * (1 + draw.chance(0.3) * draw.log_uniform(0.02, 0.5) * edge(718, 10))
    return (
        spectra
        * air
        * violet
        * infrared
        * draw.ripple(draw.log_uniform(0.008, 0.04), 110)
        * draw.ripple(0.01, 35)
    )


def window_daylight(draw: Draws) -> Floats:
    """Through iron-tinted float glass, and often a coating that rejects heat."""
    iron = np.exp(-draw.uniform(0.1, 0.7) * band(1050, 330, 300)) * edge(draw.uniform(330, 390), 10)
    coating = 1 - draw.chance(0.65) * draw.uniform(0.5, 0.97) * edge(
        draw.uniform(700, 850), draw.uniform(25, 60)
    )
    return daylight(draw) * iron * coating * draw.ripple(0.015, 150)


def filament(draw: Draws) -> Floats:
    """Incandescent and halogen lamps, some dimmed, some behind a cool-beam reflector or neodymium glass."""
    kelvin = draw.either(
        (0.45, draw.normal(2900, 130)),  # halogen
        (0.37, draw.normal(2600, 130)),  # household bulbs, which run cooler the smaller they are
        (0.12, draw.uniform(1900, 2500)),
        (0.06, draw.uniform(3050, 3500)),
    )
    # Tungsten's emissivity falls towards the infrared, and so does a frosted bulb's transmission.
    emissivity = np.exp(-draw.normal(0.22, 0.2) * np.log(WAVELENGTHS_NM / 600).clip(0))
    cool_beam = 1 - draw.chance(0.14) * draw.uniform(0.2, 0.9) * edge(
        draw.uniform(690, 850), draw.uniform(15, 60)
    )
    neodymium = draw.chance(0.03) * draw.uniform(0.4, 1.3)
    absorbed = bell(583, 24) + 0.3 * bell(525, 22) + 0.6 * bell(745, 22) + 0.6 * bell(805, 22)
    glass = edge(draw.uniform(300, 375), 12) * np.exp(-neodymium * absorbed) * tilt(draw.normal(0, 0.05))
    # Frosting, and the tungsten that settles on an old bulb, take some of the blue.
    glass = glass * np.exp(-draw.chance(0.5) * draw.uniform(0, 0.8) * (1 - edge(430, 22)))
    return (
        blackbody(kelvin) * emissivity * cool_beam * glass * draw.ripple(draw.log_uniform(0.006, 0.06), 150)
    )
