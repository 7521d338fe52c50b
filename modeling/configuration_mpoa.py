"""Options of the BiLSTM with multi-polarity orthogonal attention."""

from typing import Literal

from .configuration_shared import SentimentConfig

Penalty = Literal["cosine", "frobenius", "off_diagonal", "query"]


class MPOAConfig(SentimentConfig):
    """Options of `MPOAModel`, beside those of `SentimentConfig`.

    Args:
        hidden_dropout: Dropout on the LSTM's states, with one mask for a whole sequence.
        attention_size: Width of each branch's query.
        attention_temperature: Below 1 sharpens the attention.
        num_branches: By default one for each label, and only then are branches bound to labels.
        penalty: How overlap between branches is measured; see `orthogonal_penalty`.
        penalty_weight: The penalty's share of the loss, λ.
        binding_weight: The share of the loss that ties each branch to its label.
    """

    model_type = "yanwai-mpoa"

    hidden_dropout: float = 0.2
    attention_size: int = 64
    attention_temperature: float = 1.0
    num_branches: int | None = None
    penalty: Penalty = "cosine"
    penalty_weight: float = 0.05
    binding_weight: float = 0.5

    @property
    def branch_count(self) -> int:
        return self.num_branches or len(self.id2label or ())
