"""From text to predictions."""
