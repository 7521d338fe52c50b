"""A BiLSTM with multi-polarity orthogonal attention (MPOA), for implied sentiment."""

from typing import Any

from torch import Tensor, nn

from .configuration_mpoa import MPOAConfig
from .layers import MaskedRNN, SequenceDropout
from .losses import binding_loss, orthogonal_penalty
from .modeling_shared import EncoderOutput, SentimentClassifier, SentimentEncoder
from .polarity_attention import PolarityAttention


class MPOAModel(SentimentEncoder):
    """Embeddings, a BiLSTM, and one attention branch for each label. The pooled vector joins their contexts."""

    config_class = MPOAConfig

    def __init__(self, config: MPOAConfig) -> None:
        super().__init__(config)
        self.pooled_size = config.branch_count * config.state_size
        self.build_embeddings()
        self.embedding_dropout = SequenceDropout(config.embedding_dropout)
        self.lstm = None
        if getattr(config, "use_lstm", True):
            self.lstm = MaskedRNN(
                input_size=config.embedding_size, hidden_size=config.hidden_size, bidirectional=config.bidirectional
            )
        self.hidden_dropout = SequenceDropout(config.hidden_dropout)
        self.attention = PolarityAttention(
            input_size=config.state_size,
            attention_size=config.attention_size,
            branches=config.branch_count,
            temperature=config.attention_temperature,
        )
        self.post_init()

    def build_embeddings(self) -> None:
        self.embeddings = nn.Embedding(self.config.vocab_size, self.config.embedding_size)

    def encode(self, tokens: Tensor, mask: Tensor, token_type_ids: Tensor | None) -> EncoderOutput:
        states = self.embedding_dropout(self.embed(tokens))
        if self.lstm is not None:
            states = self.lstm(states, mask)
        contexts, weights, scores = self.attention(self.hidden_dropout(states), mask)
        return EncoderOutput(states.transpose(0, 1), contexts.flatten(1), attentions=(weights,), branch_scores=scores)


class MPOAForSequenceClassification(SentimentClassifier):
    """`MPOAModel` with a linear classifier. Its loss holds the orthogonal penalty and binds branches to labels."""

    config_class = MPOAConfig
    encoder_class = MPOAModel
    model: MPOAModel

    def token_evidence(self, encoded: Any, mask: Tensor | None) -> Tensor:
        """Give each label its own branch's attention, or the branches' mean where they are not one for each."""
        weights = encoded.attentions[0]
        if self.config.branch_count == self.config.num_labels:
            return weights
        return weights.mean(dim=1, keepdim=True).expand(-1, self.config.num_labels, -1)

    def regularize(self, encoded: Any, labels: Tensor) -> dict[str, Tensor]:
        config = self.config
        penalty = orthogonal_penalty(encoded.attentions[0], self.model.attention.queries, config.penalty)
        loss = config.penalty_weight * penalty
        if config.branch_count == config.num_labels != 1 and config.problem_type != "regression":
            loss = loss + config.binding_weight * binding_loss(encoded.branch_scores, labels)
        return {"penalty": penalty.detach(), "auxiliary_loss": loss}
