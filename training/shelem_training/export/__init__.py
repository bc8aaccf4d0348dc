"""From a torch policy to one ONNX file."""
