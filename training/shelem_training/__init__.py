"""Self-play training and ONNX export for shelem-env."""
