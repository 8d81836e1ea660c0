"""The cast that is left in a finished frame, whatever white balance its camera applied.

A finished frame is raw colour, times gains that the camera does not report, through its daylight colour
matrix. In log chroma, the cast is those gains plus the light's white. The sensor measures the white and the
picture measures the cast. A sensor that faces the scene measures the gains too: it knows the scene's mean
colour before them, and the frame shows it after. These are joined by weighted least squares under each guess
at what the camera does, and the answers are averaged by their posterior (Bayesian model averaging).
"""

import logging
from functools import lru_cache

import numpy as np

from whitepoint.arrays import Floats
from whitepoint.chips import CHIPS
from whitepoint.estimation.camera import Camera
from whitepoint.estimation.estimator import Estimator
from whitepoint.estimation.light import Light
from whitepoint.estimation.pictures import from_picture
from whitepoint.estimation.pictures.chroma import log_chroma, rgb_of
from whitepoint.integrations.live_balance import Balance

_log = logging.getLogger("whitepoint")

# What a measurement or a guess is about, as multiples of (gains, white).
_GAINS, _WHITE, _CAST = (1, 0), (0, 1), (1, 1)
# Standard deviations in log chroma, in which 0.04 is about a degree.
_FIXED_SPREAD = 0.02  # of a daylight preset, about the gains for D65
_AUTOMATIC_SPREAD = 0.06  # of the cast that automatic white balance leaves
_OTHER_SPREAD = 0.4  # of the cast from a wrong preset, or an automatic balance that was fooled
_FIELD_OF_VIEW_SPREAD = 0.07  # the sensor sees more of the room than the lens does
_GREY_WORLD_SPREAD = 0.2
_BOUND_DEG_PER_CHROMA = 55.0  # the 90% bound of a normal error, as an angle, over its standard deviation
_GUESSES = ("fixed for daylight", "automatic", "neither")
_LOG_PRIOR = np.log([0.35, 0.55, 0.1])
# Of the evidence for each guess, per update. Frames repeat their errors, so it is averaged, not summed.
_MEMORY = 0.7
_LEAST_SHARE = 0.01  # of a pixel's brightest channel; a colour outside the camera's gamut has less
_DARKEST, _CLIPPED = 0.003, 0.97  # linear; about 10 and 252 of 255

Measurement = tuple[tuple[int, int], Floats, float]  # what it is about, its value, its standard deviation


class FrameCast:
    """Follows one camera's finished frames."""

    def __init__(self, camera: Camera) -> None:
        self._camera = camera
        daylight = Balance.in_daylight(camera)
        self._daylight, self._daylight_matrix = -log_chroma(daylight.gains), daylight.matrix
        self.before_matrix = np.linalg.inv(self._daylight_matrix)  # from the frame's linear sRGB
        self._log_evidence = np.zeros(len(_GUESSES))

    def find(
        self, pixels: Floats, light: Light | None, arriving: Light | None
    ) -> tuple[Balance | None, Light]:
        """The balance for colours after `before_matrix`, and the light as the picture alone shows it.

        `pixels` is a thumbnail in linear sRGB, `light` is the sensor's, and `arriving` its `arriving_light`.
        There is no balance for a black or blown frame, or under a strongly coloured light.
        """
        unmixed = (pixels @ self.before_matrix.T).clip(_LEAST_SHARE * pixels.max(-1, keepdims=True))
        usable = unmixed * (pixels.max(-1, keepdims=True) < _CLIPPED)
        if not _DARKEST < pixels.mean() < _CLIPPED or (light is not None and light.cct_k is None):
            return None, from_picture(usable, self._camera)
        mean = log_chroma(unmixed.mean((0, 1)))
        sensed: list[Measurement] = [(_WHITE, self._daylight, _OTHER_SPREAD)]
        if light is not None:
            sensed = [(_WHITE, self._chroma(light), _spread(light))]
        if arriving is not None:
            spread = float(np.hypot(_FIELD_OF_VIEW_SPREAD, _spread(arriving)))
            sensed.append((_GAINS, mean - self._chroma(arriving), spread))

        # The picture model wants raw colour, so the grey-world assumption gives rough gains to undo.
        solutions, log_evidence = self._solve_each([*sensed, (_CAST, mean, _GREY_WORLD_SPREAD)])
        rough_gains = self._chances(log_evidence) @ solutions[:, 0]
        shown = from_picture(usable / rgb_of(rough_gains), self._camera)
        if shown.spectrum is not None:
            cast = (_CAST, self._chroma(shown) + rough_gains, _spread(shown))
            solutions, log_evidence = self._solve_each([*sensed, cast])
        self._log_evidence = _MEMORY * self._log_evidence + (1 - _MEMORY) * log_evidence
        chances = self._chances(log_evidence)
        _log.debug("the camera's own white balance is probably %s", _GUESSES[chances.argmax()])

        # A camera that follows the light has changed its own matrix too, and only a fixed one needs ours.
        ours = self._daylight_matrix if light is None else np.asarray(light.colour_matrix(self._camera))
        gains = rgb_of(-chances @ solutions.sum(1))
        # With no gain under 1, blown highlights can stay white.
        return Balance(
            gains / gains.min(), self._daylight_matrix + chances[0] * (ours - self._daylight_matrix)
        ), shown

    def _solve_each(self, measured: list[Measurement]) -> tuple[Floats, Floats]:
        """`_solve` under each guess."""
        guesses = [
            (_GAINS, -self._daylight, _FIXED_SPREAD),
            (_CAST, np.zeros(2), _AUTOMATIC_SPREAD),
            (_CAST, np.zeros(2), _OTHER_SPREAD),
        ]
        solutions, log_evidence = zip(*(_solve([*measured, guess]) for guess in guesses), strict=True)
        return np.array(solutions), np.array(log_evidence) - np.logaddexp.reduce(log_evidence)

    def _chances(self, log_evidence: Floats) -> Floats:
        """Of each guess, from this frame's evidence and the mean of earlier frames'."""
        log_odds = _LOG_PRIOR + log_evidence + self._log_evidence
        return np.exp(log_odds - np.logaddexp.reduce(log_odds))

    def _chroma(self, light: Light) -> Floats:
        return log_chroma(np.array(light.white_point(self._camera)))


def arriving_light(light: Light, estimator: Estimator) -> Light | None:
    """The mean colour of the scene, before any balance: a scene reading, estimated as if it were a lamp's."""
    if light.mode != "scene" or light.basic_counts is None or estimator.chip not in CHIPS:
        return None
    arriving = _incident_estimator(estimator).estimate(light.basic_counts)
    return None if arriving.spectrum is None else arriving


@lru_cache(maxsize=4)
def _incident_estimator(estimator: Estimator) -> Estimator:
    return Estimator.load(estimator.chip, "incident", estimator.calibration)


def _spread(light: Light) -> float:
    return max((light.uncertainty_deg or 0) / _BOUND_DEG_PER_CHROMA, 1e-3)


def _solve(measured: list[Measurement]) -> tuple[Floats, float]:
    """The gains and the white by weighted least squares, and the log marginal likelihood."""
    about, values, spreads = (np.array(column) for column in zip(*measured, strict=True))
    design, wanted = about / spreads[:, None], values / spreads[:, None]
    solution = np.linalg.lstsq(design, wanted)[0]
    misfit = ((design @ solution - wanted) ** 2).sum()
    return solution, -misfit / 2 - 2 * np.log(spreads).sum() - np.linalg.slogdet(design.T @ design)[1]
