"""Adam (Kingma and Ba, 2015) with decoupled weight decay, at a rate that warms up and then falls to zero."""

import numpy as np

from whitepoint.arrays import Floats

_MOMENTUM, _VARIANCE_MOMENTUM = 0.9, 0.99
_WARM_UP_STEPS = 100
# Added to each gradient, or a silent neuron's averages decay into subnormal floats, which are very slow.
_LEAST_GRADIENT = 1e-12


class Adam:
    """Changes `parameters` in place."""

    def __init__(self, parameters: Floats, peak_rate: float, weight_decay: float = 0.0) -> None:
        self._parameters, self._peak_rate, self._weight_decay = parameters, peak_rate, weight_decay
        self._mean, self._variance = np.zeros_like(parameters), np.zeros_like(parameters)
        self._steps = 0

    def step(self, gradient: Floats, share_done: float) -> None:
        """`share_done` runs from 0 to 1 over the training."""
        self._steps += 1
        rate = self._peak_rate * min(self._steps / _WARM_UP_STEPS, 1 - share_done)
        gradient = gradient + _LEAST_GRADIENT
        self._mean += (1 - _MOMENTUM) * (gradient - self._mean)
        self._variance += (1 - _VARIANCE_MOMENTUM) * (gradient**2 - self._variance)
        unbias = (1 - _VARIANCE_MOMENTUM**self._steps) ** 0.5 / (1 - _MOMENTUM**self._steps)
        self._parameters *= 1 - rate * self._weight_decay
        self._parameters -= rate * unbias * self._mean / (np.sqrt(self._variance) + 1e-8)
