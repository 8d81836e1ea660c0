"""A multilayer perceptron with rectifiers, and its backpropagation. scikit-learn's takes no other loss."""

from itertools import pairwise

import numpy as np
from numpy.random import Generator

from whitepoint.arrays import Floats

Layers = list[tuple[Floats, Floats]]  # (weights, biases)


class Network:
    """`sizes` counts the inputs, each hidden layer and the outputs."""

    def __init__(self, sizes: list[int], rng: Generator) -> None:
        # Each layer's biases are the last row of its matrix.
        self.matrices: list[Floats] = [
            np.zeros((inputs + 1, outputs), np.float32) for inputs, outputs in pairwise(sizes)
        ]
        self.layers: Layers = [(matrix[:-1], matrix[-1]) for matrix in self.matrices]
        for weights, _ in self.layers:
            weights[:] = rng.normal(0, len(weights) ** -0.5, weights.shape)
        self.matrices[-1] *= 0.1  # so that the first answers are the last biases

    def forward(self, inputs: Floats) -> list[Floats]:
        """The activations of every layer, from the inputs to the outputs."""
        activations = [inputs]
        for index, (weights, biases) in enumerate(self.layers, 1):
            summed = activations[-1] @ weights
            summed += biases
            activations.append(summed if index == len(self.layers) else np.maximum(summed, 0, out=summed))
        return activations

    def backward(self, activations: list[Floats], by_output: Floats) -> list[Floats]:
        """The mean loss's gradient by each of `matrices`, given each sample's by its outputs."""
        delta = by_output / len(by_output)
        gradients: list[Floats] = []
        for index in reversed(range(len(self.layers))):
            gradients.append(
                np.vstack([activations[index].T @ delta, np.ones(len(delta), delta.dtype) @ delta])
            )
            if index:
                delta = delta @ self.layers[index][0].T
                delta *= activations[index] > 0
        return gradients[::-1]
