"""Writing an ONNX graph one operation at a time."""

from typing import Any

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

from edge.detection.scorer import INPUT, OUTPUT

# Old enough for the ONNX Runtime of any supported device.
OPSET, IR_VERSION = 17, 8


class Graph:
    def __init__(self, features_shape: tuple[int, int]) -> None:
        self._input = helper.make_tensor_value_info(
            INPUT, TensorProto.UINT8, ["n", *features_shape]
        )
        self._nodes: list[onnx.NodeProto] = []
        self._constants: list[onnx.TensorProto] = []
        self.features = self.add("Cast", INPUT, to=TensorProto.FLOAT)

    def add(self, operation: str, *inputs: Any, **attributes: Any) -> str:
        """Inputs are earlier results, or constants."""
        names = [each if isinstance(each, str) else self._constant(each) for each in inputs]
        result = f"{operation}{len(self._nodes)}"
        self._nodes.append(helper.make_node(operation, names, [result], **attributes))
        return result

    def finish(self, result: str, columns: int) -> bytes:
        nodes = [*self._nodes, helper.make_node("Identity", [result], [OUTPUT])]
        output = helper.make_tensor_value_info(OUTPUT, TensorProto.FLOAT, ["n", columns])
        graph = helper.make_graph(nodes, "detectors", [self._input], [output], self._constants)
        opsets = [helper.make_opsetid("", OPSET)]
        return helper.make_model(
            graph, ir_version=IR_VERSION, opset_imports=opsets
        ).SerializeToString()

    def _constant(self, values: Any) -> str:
        array, name = np.asarray(values), f"constant{len(self._constants)}"
        array = array.astype(np.int64 if array.dtype.kind == "i" else np.float32)
        self._constants.append(numpy_helper.from_array(array, name))
        return name
