"""Write a fitted network as ONNX, with int8 weights."""

from typing import Any

import numpy as np

from whitepoint.estimation.calibration import unit_input_size
from whitepoint.spectra.observer import observer
from whitepoint.training.features import SHARE_FLOOR, Whitening
from whitepoint.training.network import Layers
from whitepoint.training.novelty import Familiarity
from whitepoint.training.objective import BANDS, INDEX, INDEX_POINTS
from whitepoint.training.onnx_graph import Graph


def export_model(
    layers: Layers,
    whitening: Whitening,
    familiarity: Familiarity,
    metadata: dict[str, Any],
    quantised: bool = True,
) -> bytes:
    graph = Graph(quantised)
    apply, constant = graph.apply, graph.constant
    channel_count, ratio_count = whitening.matrix.shape

    counts = apply("Relu", "basic_counts")
    total = apply("MatMul", counts, constant(np.ones((channel_count, 1))))
    logs = apply("Log", apply("Add", apply("Div", counts, total), constant(SHARE_FLOOR)))
    ratios = graph.affine(logs, constant(whitening.matrix), constant(whitening.offset))

    # The first layer is split by input, so that `unit` may be one row for the whole batch.
    (first, bias), *middle, (last, last_bias) = layers
    hidden = graph.affine("unit", graph.weights(first[ratio_count:-2]), constant(bias))
    hidden = graph.affine("conditions", constant(first[-2:]), hidden)
    hidden = apply("Relu", graph.affine(ratios, graph.weights(first[:ratio_count]), hidden))
    for weights, bias in middle:
        hidden = apply("Relu", graph.affine(hidden, graph.weights(weights), constant(bias)))

    def head(columns: slice, scale: float = 1.0) -> str:
        return graph.affine(
            hidden, graph.weights(scale * last[:, columns]), constant(scale * last_bias[columns])
        )

    powers = apply("Softmax", head(slice(BANDS)))
    spectrum = apply("Div", powers, apply("MatMul", powers, constant(observer()[1:2].T)), named="spectrum")
    bound, lux_per_count, *others = (
        apply("Exp", head(slice(at, at + 1))) for at in range(BANDS, INDEX.start)
    )

    apart = graph.affine(ratios, constant(familiarity.matrix), constant(familiarity.offset))
    apart = apply(
        "Reshape", apply("Mul", apart, apart), constant([-1, len(familiarity.floor), ratio_count], np.int64)
    )
    costs = apply(
        "Add", apply("ReduceSum", apart, constant([2], np.int64), keepdims=0), constant(familiarity.floor)
    )
    novelty = apply("ReduceMin", costs, axes=[1])
    xyz, lux = apply("MatMul", spectrum, constant(observer().T)), apply("Mul", lux_per_count, total)
    apply("Concat", xyz, bound, lux, novelty, *others, axis=1, named="summary")

    inputs: dict[str, list[Any]] = {
        "basic_counts": ["n", channel_count],
        "unit": [1, unit_input_size(channel_count)],
        "conditions": ["n", 2],
    }
    outputs: dict[str, list[Any]] = {"spectrum": ["n", BANDS], "summary": ["n", 9]}
    if len(last_bias) > INDEX.start:
        apply(
            "Concat",
            head(INDEX, INDEX_POINTS),
            apply("Exp", head(slice(INDEX.stop, None))),
            axis=1,
            named="quality",
        )
        outputs["quality"] = ["n", len(last_bias) - INDEX.start]
    return graph.to_bytes(inputs, outputs, metadata)
