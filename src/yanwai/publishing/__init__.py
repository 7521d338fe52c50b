"""Model cards, the Hub and ONNX."""
