"""Lights that a model must recognise, or it would take them for the nearest lamp that it knows."""

from whitepoint.arrays import Floats
from whitepoint.spectra.shapes import bell, blackbody, edge, tilt
from whitepoint.training.draws import Draws


def narrow_light(draw: Draws) -> Floats:
    """A laser, a monochromator's line, or one die of any colour."""
    near_sodium_nm = draw.uniform(570, 610)  # where a common lamp is nearly one line too
    return bell(draw.either((0.7, draw.uniform(400, 700)), (0.3, near_sodium_nm)), draw.log_uniform(5, 35))


def infrared_light(draw: Draws, whites: Floats) -> Floats:
    """An infrared illuminator or a heater, with a trace of white or reddish light."""
    source = draw.either(
        (0.75, bell(draw.uniform(770, 1100).clip(None, 1050), draw.log_uniform(6, 70))),
        (0.15, blackbody(draw.uniform(2200, 3200)) * edge(draw.uniform(760, 900), 6)),
        (0.1, blackbody(draw.uniform(700, 1200))),
    )
    white = draw.rows(whites) * tilt(draw.chance(0.5) * draw.uniform(0, 5))
    return source / source.sum(1, keepdims=True) + draw.log_uniform(1e-4, 0.03) * white / white.sum(
        1, keepdims=True
    )
