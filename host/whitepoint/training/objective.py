"""What the network's outputs mean, and how wrong they are.

They are logarithms: of 81 powers (a softmax makes them a spectrum), the error bound, and lux per count.
"""

import numpy as np

from whitepoint.arrays import Floats
from whitepoint.spectra.grid import VISIBLE_NM
from whitepoint.spectra.observer import default_sensitivities, observer
from whitepoint.spectra.science import colour
from whitepoint.training.samples import Batch

BANDS = len(VISIBLE_NM)
BOUND, LEVEL = BANDS, BANDS + 1
OUTPUTS = BANDS + 2
COVERAGE = 0.9
# The quantile of synthetic errors that gives about COVERAGE on unseen lamps and materials, (uncalibrated,
# calibrated). Real scenes surprise more than generated ones do, and real lamps less than the coloured ones.
_QUANTILES = {"scene": (0.93, 0.945), "incident": (0.915, 0.87)}
# Weights beside the mean angle in degrees.
_SPECTRUM_WEIGHT = 60.0
_BOUND_WEIGHT = 2.0
_LEVEL_WEIGHT = 1.0
# Below this the angle's pull fades, which keeps steps small near the answer.
_SOFT_DEG = 0.15


class Objective:
    """The white point's angle in a real camera and in sharpened cones, so that no one camera is favoured."""

    def __init__(self, mode: str) -> None:
        self._quantiles = np.array(_QUANTILES[mode], np.float32)
        cones = colour.adaptation.CAT_BRADFORD @ observer()
        self._sensitivities = np.vstack([default_sensitivities(), cones]).T.astype(np.float32)
        self._camera_weights = np.array([0.7, 0.3], np.float32)[:, None]

    @staticmethod
    def log_lux_per_count(batch: Batch) -> Floats:
        return np.log(batch.lux / batch.basic_counts.sum(1))

    def gradient(self, outputs: Floats, batch: Batch) -> tuple[Floats, Floats]:
        """The loss's derivative by each output, and each sample's error in the default camera, in degrees."""
        powers = np.exp(outputs[:, :BANDS] - outputs[:, :BANDS].max(1, keepdims=True))
        spectrum = powers / powers.sum(1, keepdims=True)
        truth = batch.spectrum / batch.spectrum.sum(1, keepdims=True)
        rgb, true_rgb = ((s @ self._sensitivities).reshape(len(s), -1, 3) for s in (spectrum, truth))
        length = np.linalg.norm(rgb, axis=-1, keepdims=True)
        ours, true = rgb / length, true_rgb / np.linalg.norm(true_rgb, axis=-1, keepdims=True)
        away = np.degrees(ours * (ours * true).sum(-1, keepdims=True) - true)
        error_deg = np.linalg.norm(away, axis=-1, keepdims=True)
        by_rgb = self._camera_weights * np.degrees(away / np.sqrt(error_deg**2 + _SOFT_DEG**2) / length)
        gradient = np.empty_like(outputs)
        # The angle ignores scale, so the softmax needs no correction. The second term is cross-entropy's.
        gradient[:, :BANDS] = spectrum * (by_rgb.reshape(len(rgb), -1) @ self._sensitivities.T)
        gradient[:, :BANDS] += _SPECTRUM_WEIGHT * (spectrum - truth)
        # Quantile loss: it balances when the bound holds that share of the time.
        holds = np.log(error_deg[:, 0, 0] + 1e-6) < outputs[:, BOUND]
        gradient[:, BOUND] = _BOUND_WEIGHT * (holds - self._quantiles[batch.units.any(1).astype(int)])
        gradient[:, LEVEL] = _LEVEL_WEIGHT * np.tanh(10 * (outputs[:, LEVEL] - self.log_lux_per_count(batch)))
        return gradient, error_deg[:, 0, 0]
