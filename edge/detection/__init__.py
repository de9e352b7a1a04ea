"""Track to events: features, ONNX scores, the HMMs and suppression."""
