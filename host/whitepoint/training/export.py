"""Write a fitted network as ONNX, with int8 weights."""

import json
from typing import Any

import numpy as np
import onnx
from numpy.typing import ArrayLike
from onnx import TensorProto, helper, numpy_helper

from whitepoint.arrays import Floats
from whitepoint.estimation.calibration import context_size
from whitepoint.spectra.observer import observer
from whitepoint.training.features import SHARE_FLOOR, Whitening
from whitepoint.training.network import Layers
from whitepoint.training.novelty import Familiarity
from whitepoint.training.objective import BANDS

_OPSET, _IR_VERSION = 17, 8


class _Graph:
    """Collects operators; each call returns the name of its result."""

    def __init__(self, quantised: bool) -> None:
        self.nodes: list[onnx.NodeProto] = []
        self.constants: list[TensorProto] = []
        self._quantised = quantised

    def apply(self, operator: str, *inputs: str, named: str = "", **attributes: Any) -> str:
        output = named or f"{operator}{len(self.nodes)}"
        self.nodes.append(helper.make_node(operator, inputs, [output], **attributes))
        return output

    def constant(self, values: ArrayLike, dtype: type = np.float32) -> str:
        self.constants.append(numpy_helper.from_array(np.asarray(values, dtype), f"c{len(self.constants)}"))
        return self.constants[-1].name

    def weights(self, values: Floats) -> str:
        """One scale for each neuron. Activations stay float: their scales would depend on the batch."""
        if not self._quantised:
            return self.constant(values)
        scale = np.abs(values).max(0).clip(1e-8) / 127
        steps = self.constant(np.round(values / scale), np.int8)
        return self.apply(
            "DequantizeLinear", steps, self.constant(scale), self.constant(0 * scale, np.int8), axis=1
        )

    def affine(self, rows: str, matrix: str, offset: str) -> str:
        return self.apply("Gemm", rows, matrix, offset)


def export_model(
    layers: Layers,
    whitening: Whitening,
    familiarity: Familiarity,
    metadata: dict[str, Any],
    quantised: bool = True,
) -> bytes:
    graph = _Graph(quantised)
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

    powers = apply(
        "Softmax", graph.affine(hidden, graph.weights(last[:, :BANDS]), constant(last_bias[:BANDS]))
    )
    spectrum = apply("Div", powers, apply("MatMul", powers, constant(observer()[1:2].T)), named="spectrum")
    scalars = apply("Exp", graph.affine(hidden, graph.weights(last[:, BANDS:]), constant(last_bias[BANDS:])))
    # Leaves the bound as it is, and turns lux per count into lux.
    scalars = apply("Mul", scalars, graph.affine(total, constant([[0, 1]]), constant([1, 0])))

    apart = graph.affine(ratios, constant(familiarity.matrix), constant(familiarity.offset))
    apart = apply(
        "Reshape", apply("Mul", apart, apart), constant([-1, len(familiarity.floor), ratio_count], np.int64)
    )
    costs = apply(
        "Add", apply("ReduceSum", apart, constant([2], np.int64), keepdims=0), constant(familiarity.floor)
    )
    novelty = apply("ReduceMin", costs, axes=[1])
    apply(
        "Concat", apply("MatMul", spectrum, constant(observer().T)), scalars, novelty, axis=1, named="summary"
    )

    inputs: dict[str, list[Any]] = {
        "basic_counts": ["n", channel_count],
        "unit": [1, context_size(channel_count)],
        "conditions": ["n", 2],
    }
    outputs: dict[str, list[Any]] = {"spectrum": ["n", BANDS], "summary": ["n", 6]}
    ends = (
        [helper.make_tensor_value_info(k, TensorProto.FLOAT, shape) for k, shape in end.items()]
        for end in (inputs, outputs)
    )
    model = helper.make_model(
        helper.make_graph(graph.nodes, "whitepoint", next(ends), next(ends), graph.constants),
        opset_imports=[helper.make_opsetid("", _OPSET)],
        ir_version=_IR_VERSION,
        producer_name="whitepoint",
    )
    helper.set_model_props(model, {key: _as_text(value) for key, value in metadata.items()})
    onnx.checker.check_model(model)
    return model.SerializeToString()


def _as_text(value: Any) -> str:
    def to_list(array: Floats) -> list[Any]:
        return np.vectorize(lambda number: float(f"{number:.5g}"))(array).tolist()

    return value if isinstance(value, str) else json.dumps(value, separators=(",", ":"), default=to_list)
