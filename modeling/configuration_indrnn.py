"""Options of the IndRNN."""

from typing import Literal

from .configuration_shared import SentimentConfig


class IndRNNConfig(SentimentConfig):
    """Options of `IndRNNModel`, beside those of `SentimentConfig`.

    Args:
        num_hidden_layers: Depth. Every layer after the first has a linear shortcut.
        hidden_dropout: Dropout between layers, with one mask for a whole sequence.
        pooling: The maximum over the tokens, or a light attention.
    """

    model_type = "yanwai-indrnn"

    num_hidden_layers: int = 2
    hidden_dropout: float = 0.3
    pooling: Literal["max", "attention"] = "max"
