"""Write the picture network as ONNX."""

from typing import Any

import numpy as np

from whitepoint.estimation.pictures.features import CONTEXT_FEATURES, PIXEL_FEATURES
from whitepoint.estimation.pictures.model import FORMAT_VERSION, OUTPUTS
from whitepoint.training.onnx_graph import Graph
from whitepoint.training.pictures.network import HEAD_WIDTHS, Weights


def export_networks(members: list[Weights], recipe: dict[str, Any]) -> bytes:
    """An ensemble, whose outputs are the mean of its members'."""
    graph = Graph()
    graph.apply("Mean", *(_network(graph, weights) for weights in members), named="outputs")
    return graph.to_bytes(
        {"pixels": ["n", PIXEL_FEATURES, "count"], "context": ["n", CONTEXT_FEATURES]},
        {"outputs": ["n", OUTPUTS]},
        {"picture_format_version": FORMAT_VERSION, "recipe": recipe},
    )


def _network(graph: Graph, weights: Weights) -> str:
    """The same steps as `network.forward`."""
    apply, constant = graph.apply, graph.constant

    def dense(rows: str, name: str) -> str:
        return graph.affine(rows, graph.weights(weights[name]), constant(weights[f"{name}_bias"]))

    def each_pixel(name: str, planes: str) -> str:
        return apply("MatMul", apply("Transpose", graph.weights(weights[name])), planes)

    offsets = apply("Unsqueeze", dense("context", "context"), constant([2], np.int64))
    first = apply("Relu", apply("Add", each_pixel("pixel0", "pixels"), offsets))
    second = apply(
        "Relu", apply("Add", each_pixel("pixel1", first), constant(weights["pixel1_bias"][:, None]))
    )
    scores = each_pixel("score", second)
    highest = apply("ReduceMax", scores, axes=[2])
    attention = apply("Exp", apply("Max", apply("Sub", scores, highest), constant(-30)))
    total = apply("ReduceSum", attention, constant([2], np.int64))
    means = apply("Div", apply("MatMul", attention, apply("Transpose", "pixels", perm=[0, 2, 1])), total)
    support = apply("Add", highest, apply("Log", apply("ReduceMean", attention, axes=[2])))
    pooled = [apply("Flatten", means), apply("Flatten", apply("Div", support, constant(4)))]
    hidden = apply("Concat", "context", *pooled, axis=1)
    for layer in range(len(HEAD_WIDTHS)):
        hidden = apply("Relu", dense(hidden, f"head{layer}"))
    return dense(hidden, f"head{len(HEAD_WIDTHS)}")
