"""Features to detector outputs, by ONNX Runtime."""

import os

import numpy as np

from edge.detection.features import Features
from edge.detection.intervals import Outputs

# Read when the library loads.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
import onnxruntime

INPUT, OUTPUT = "features", "outputs"


class Scorer:
    def __init__(self, graph: bytes) -> None:
        options = onnxruntime.SessionOptions()
        # The graphs are small: threads and an arena would cost more than they save.
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        options.enable_cpu_mem_arena = False
        options.log_severity_level = 4
        self._session = onnxruntime.InferenceSession(graph, options, ["CPUExecutionProvider"])

    def score(self, features: list[Features]) -> Outputs:
        return self._session.run([OUTPUT], {INPUT: np.array(features)})[0]
