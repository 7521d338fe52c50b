"""Temperature scaling (Guo et al., 2017), folded into the last layer so that every runtime gives the same scores."""

from collections.abc import Sequence

import numpy as np
import torch

from ..inference.pipeline import SentimentPipeline

# A few rows that are all right would otherwise drive the temperature to 0.
_PULL_TOWARDS_ONE = 5.0


def calibrate(
    classifier: SentimentPipeline, texts: Sequence[str], contexts: Sequence[str] | None, labels: np.ndarray
) -> float:
    """Divide the logits by the temperature under which the labels are likeliest, and return it."""
    logits = torch.from_numpy(classifier.logits(texts, contexts))
    readable = ~logits[:, 0].isnan()
    logits, targets = logits[readable], torch.as_tensor(labels)[readable].long()

    def cost(temperature: float) -> float:
        surprise = torch.nn.functional.cross_entropy(logits / temperature, targets, reduction="sum")
        return surprise.item() + _PULL_TOWARDS_ONE * np.log(temperature) ** 2

    temperature = float(min(np.geomspace(0.2, 5, 161), key=cost))
    with torch.no_grad():
        for parameter in classifier.model.classifier.parameters():
            parameter /= temperature
    return round(temperature, 3)
