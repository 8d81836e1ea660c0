"""SOAP (Vyas et al., 2024): Adam in the eigenbasis of each weight matrix's gradients.

On networks this small it reaches Adam's error in a fraction of the samples.
"""

import numpy as np

from whitepoint.arrays import Floats

_MOMENTUM, _VARIANCE_MOMENTUM = 0.95, 0.99
_WARM_UP_STEPS = 100
_STEPS_PER_BASIS = 40  # the eigenvectors change slowly, and cost as much as several steps
_STEPS_PER_COVARIANCE = 4
# Added to each gradient, or a silent neuron's averages decay into subnormal floats, which are very slow.
_LEAST_GRADIENT = 1e-10


class Optimiser:
    """Changes `matrices` in place. The rate warms up to `peak_rate`, then falls linearly to zero."""

    def __init__(
        self, matrices: list[Floats], peak_rate: float, total_steps: int, weight_decay: float = 0.0
    ) -> None:
        self._states = [_State(matrix) for matrix in matrices]
        self._peak_rate, self._total_steps, self._weight_decay = peak_rate, total_steps, weight_decay
        self._steps = 0

    def step(self, gradients: list[Floats]) -> None:
        self._steps = steps = self._steps + 1
        rate = self._peak_rate * min(steps / _WARM_UP_STEPS, 1 - (steps - 1) / self._total_steps)
        unbias = (1 - _VARIANCE_MOMENTUM**steps) ** 0.5 / (1 - _MOMENTUM**steps)
        for state, gradient in zip(self._states, gradients, strict=True):
            state.matrix *= 1 - rate * self._weight_decay
            state.matrix -= rate * unbias * state.direction(gradient + _LEAST_GRADIENT, steps)


class _State:
    def __init__(self, matrix: Floats) -> None:
        self.matrix = matrix
        self._mean, self._variance = np.zeros_like(matrix), np.zeros_like(matrix)
        self._covariances = [np.zeros((size, size), matrix.dtype) for size in matrix.shape]
        self._bases = [np.eye(size, dtype=matrix.dtype) for size in matrix.shape]

    def direction(self, gradient: Floats, steps: int) -> Floats:
        if steps % _STEPS_PER_COVARIANCE == 1:
            for covariance, side in zip(self._covariances, (gradient, gradient.T), strict=True):
                covariance += 0.05 * (side @ side.T - covariance)
        if steps % _STEPS_PER_BASIS == 0:
            self._change_basis()
        left, right = self._bases
        rotated = left.T @ gradient @ right
        self._mean += (1 - _MOMENTUM) * (rotated - self._mean)
        self._variance += (1 - _VARIANCE_MOMENTUM) * (rotated**2 + _LEAST_GRADIENT**2 - self._variance)
        return left @ (self._mean / (np.sqrt(self._variance) + 1e-8)) @ right.T

    def _change_basis(self) -> None:
        bases = [np.linalg.eigh(covariance)[1] for covariance in self._covariances]
        left, right = (old.T @ new for old, new in zip(self._bases, bases, strict=True))
        self._mean = left.T @ self._mean @ right
        self._variance = (left**2).T @ self._variance @ right**2
        self._bases = bases
