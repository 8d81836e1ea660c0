"""The picture network and its gradient.

A small network looks at each pixel and scores it for several heads. Each head takes the softmax-weighted
mean of the pixels' features (attention pooling), and a second network reads the answer from those means.
"""

from collections.abc import Callable
from itertools import pairwise

import numpy as np
from numpy.random import Generator

from whitepoint.arrays import Floats
from whitepoint.estimation.pictures.features import CONTEXT_FEATURES, PIXEL_FEATURES
from whitepoint.estimation.pictures.model import OUTPUTS

Weights = dict[str, Floats]
PIXEL_WIDTH, HEADS = 32, 16
HEAD_WIDTHS = (160, 128)


def initial_weights(rng: Generator) -> Weights:
    """He initialisation. Matrices are (inputs, outputs)."""
    widths = (CONTEXT_FEATURES + HEADS * (PIXEL_FEATURES + 1), *HEAD_WIDTHS, OUTPUTS)
    shapes = {
        "context": (CONTEXT_FEATURES, PIXEL_WIDTH),
        "pixel0": (PIXEL_FEATURES, PIXEL_WIDTH),
        "pixel1": (PIXEL_WIDTH, PIXEL_WIDTH),
        "score": (PIXEL_WIDTH, HEADS),
    } | {f"head{layer}": shape for layer, shape in enumerate(pairwise(widths))}
    weights = {name: rng.normal(0, (2 / shape[0]) ** 0.5, shape) for name, shape in shapes.items()}
    weights["context"] *= 0.3
    weights[f"head{len(HEAD_WIDTHS)}"] *= 0.1
    biases = {
        f"{name}_bias": np.zeros(shape[1])
        for name, shape in shapes.items()
        if name not in ("pixel0", "score")
    }
    return {name: values.astype(np.float32) for name, values in (weights | biases).items()}


def forward(weights: Weights, pixels: Floats, context: Floats) -> tuple[Floats, Callable[[Floats], Weights]]:
    """The outputs, and a function from a loss's gradient at the outputs to its gradient at the weights."""
    first = weights["pixel0"].T @ pixels
    first += (context @ weights["context"] + weights["context_bias"])[..., None]
    np.maximum(first, 0, out=first)
    second = weights["pixel1"].T @ first
    second += weights["pixel1_bias"][:, None]
    np.maximum(second, 0, out=second)
    attention = weights["score"].T @ second
    highest = attention.max(-1, keepdims=True)
    attention -= highest
    np.exp(
        attention.clip(-30, out=attention), out=attention
    )  # any lower gives subnormal floats, which are slow
    total = attention.sum(-1, keepdims=True)
    attention /= total
    means = attention @ pixels.mT
    support = (highest + np.log(total / pixels.shape[-1]))[..., 0]  # how much of the picture each head found
    layers = [np.hstack([context, means.reshape(len(pixels), -1), support / 4])]
    for layer in range(len(HEAD_WIDTHS) + 1):
        summed = layers[-1] @ weights[f"head{layer}"] + weights[f"head{layer}_bias"]
        layers.append(np.maximum(summed, 0) if layer < len(HEAD_WIDTHS) else summed)

    def backward(slope: Floats) -> Weights:
        gradient = {}
        for layer in reversed(range(len(HEAD_WIDTHS) + 1)):
            gradient[f"head{layer}"], gradient[f"head{layer}_bias"] = layers[layer].T @ slope, slope.sum(0)
            slope = slope @ weights[f"head{layer}"].T
            if layer:
                slope *= layers[layer] > 0
        at_means = slope[:, context.shape[1] : -HEADS].reshape(means.shape)
        at_scores = at_means @ pixels
        at_scores += (slope[:, -HEADS:] / 4 - np.vecdot(at_means, means))[..., None]
        at_scores *= attention
        at_second = weights["score"] @ at_scores
        at_second *= second > 0
        at_first = weights["pixel1"] @ at_second
        at_first *= first > 0
        ones = np.ones(pixels.shape[-1], pixels.dtype)
        at_context = at_first @ ones
        return gradient | {
            "score": (second @ at_scores.mT).sum(0),
            "pixel1": (first @ at_second.mT).sum(0),
            "pixel1_bias": (at_second @ ones).sum(0),
            "pixel0": (pixels @ at_first.mT).sum(0),
            "context": context.T @ at_context,
            "context_bias": at_context.sum(0),
        }

    return layers[-1], backward
