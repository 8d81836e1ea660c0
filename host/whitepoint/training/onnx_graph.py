"""Build an ONNX graph with int8 weights."""

import json
from typing import Any

import numpy as np
import onnx
from numpy.typing import ArrayLike
from onnx import TensorProto, helper, numpy_helper

from whitepoint.arrays import Floats

Shapes = dict[str, list[int | str]]
_OPSET, _IR_VERSION = 17, 8


class Graph:
    """Collects operators; each call returns the name of its result."""

    def __init__(self, quantised: bool = True) -> None:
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

    def to_bytes(self, inputs: Shapes, outputs: Shapes, metadata: dict[str, Any]) -> bytes:
        """The model file. Metadata that is not text is stored as JSON."""
        sources, results = (
            [helper.make_tensor_value_info(name, TensorProto.FLOAT, shape) for name, shape in end.items()]
            for end in (inputs, outputs)
        )
        model = helper.make_model(
            helper.make_graph(self.nodes, "whitepoint", sources, results, self.constants),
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
