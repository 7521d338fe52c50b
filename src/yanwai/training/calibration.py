"""Temperature scaling (Guo et al., 2017), folded into the last layer so that every runtime gives the same scores."""

from typing import Any

import numpy as np
import torch

# A few rows that are all right would otherwise drive the temperature to 0.
_PULL_TOWARDS_ONE = 5.0


def calibrate(model: Any, logits: np.ndarray, labels: np.ndarray) -> float:
    """Divide the model's logits by the temperature under which the labels are likeliest, and return it."""
    scores, targets = torch.as_tensor(logits), torch.as_tensor(labels).long()

    def cost(temperature: float) -> float:
        surprise = torch.nn.functional.cross_entropy(scores / temperature, targets, reduction="sum")
        return surprise.item() + _PULL_TOWARDS_ONE * np.log(temperature) ** 2

    temperature = float(min(np.geomspace(0.2, 5, 161), key=cost))
    with torch.no_grad():
        for parameter in model.classifier.parameters():
            parameter /= temperature
    return round(temperature, 3)
