"""IndRNN (Li et al., 2018) for short social text."""

from typing import Any

import torch
from torch import Tensor, nn

from .configuration_indrnn import IndRNNConfig
from .layers import Projection, SequenceDropout, attend, masked_max, project
from .modeling_shared import EncoderOutput, SentimentClassifier, SentimentEncoder
from .recurrence import Recurrence

_DISTINCT_MIN_TOKENS = 1024


class IndRNNLayer(nn.Module):
    """h_t = relu(W x_t + u ⊙ h_{t-1} + b), plus a linear shortcut S x_t if it has one."""

    def __init__(self, config: IndRNNConfig, *, first: bool) -> None:
        super().__init__()
        input_size = config.embedding_size if first else config.state_size
        self.dropout = SequenceDropout(config.embedding_dropout if first else config.hidden_dropout)
        self.input = Projection(input_size, config.state_size)
        self.recurrence = Recurrence(hidden_size=config.hidden_size, bidirectional=config.bidirectional)
        self.shortcut = None if first else Projection(input_size, config.state_size, bias=False)

    def forward(self, inputs: Tensor, keep: Tensor) -> Tensor:
        """Map (time, batch, features) to states. `keep` is (time, batch, 1), and 0 at padding."""
        inputs = self.dropout(inputs)
        if self.shortcut is None:
            return self.scan(self.input(inputs), keep)
        drive, shortcut = project(inputs, self.input, self.shortcut)
        return shortcut.add_(self.scan(drive, keep))

    def scan(self, drive: Tensor, keep: Tensor) -> Tensor:
        # Undriven, the state stays zero through the padding that comes before the text in either direction.
        if drive.requires_grad or not drive.is_cpu or torch.jit.is_tracing():
            return self.recurrence(drive * keep)
        full = int(keep.amin(dim=(1, 2)).cumprod(dim=0).sum(dtype=torch.long))  # in a sorted batch, most steps
        drive[full:] *= keep[full:]
        return self.recurrence(drive)


class IndRNNModel(SentimentEncoder):
    """Embeddings, IndRNN layers, and pooling over the real tokens."""

    config_class = IndRNNConfig

    def __init__(self, config: IndRNNConfig) -> None:
        super().__init__(config)
        self.pooled_size = config.state_size
        self.embeddings = nn.Embedding(config.vocab_size, config.embedding_size)
        self.layers: Any = nn.ModuleList(
            IndRNNLayer(config, first=index == 0) for index in range(config.num_hidden_layers)
        )
        self.attention = nn.Linear(config.state_size, 1, bias=False) if config.pooling == "attention" else None
        self.post_init()

    def encode(self, tokens: Tensor, mask: Tensor, token_type_ids: Tensor | None) -> EncoderOutput:
        keep = mask[..., None].to(self.embeddings.weight.dtype)
        first, *others = self.layers
        if self._repeats_words(tokens):
            states = first.scan(self._project_distinct(tokens), keep)
        else:
            states = first(self.embed(tokens), keep)
        for layer in others:
            states = layer(states, keep)
        if self.attention is None:
            return EncoderOutput(last_hidden_state=states.transpose(0, 1), pooler_output=masked_max(states, mask))
        contexts, weights = attend(self.attention(states), states, mask)
        return EncoderOutput(states.transpose(0, 1), pooler_output=contexts[:, 0], attentions=(weights,))

    def _repeats_words(self, tokens: Tensor) -> bool:
        if self.training or torch.jit.is_tracing() or tokens.is_floating_point():
            return False
        return tokens.is_cpu and tokens.numel() >= _DISTINCT_MIN_TOKENS

    def _project_distinct(self, ids: Tensor) -> Tensor:
        """Give W x + b for the first layer, computed once for each distinct word of the batch."""
        flat = ids.flatten()
        positions = torch.arange(len(flat))
        # Of a word's positions one wins the write, and stands for them all. This needs no sort.
        by_word = torch.empty(self.embeddings.num_embeddings, dtype=torch.long).scatter_(0, flat.long(), positions)
        winner = by_word.index_select(0, flat)
        wins = winner == positions
        table = self.layers[0].input(self.embeddings(flat.masked_select(wins)))
        return table.index_select(0, wins.cumsum(0).index_select(0, winner) - 1).unflatten(0, ids.shape)


class IndRNNForSequenceClassification(SentimentClassifier):
    """`IndRNNModel` with a linear classifier."""

    config_class = IndRNNConfig
    encoder_class = IndRNNModel

    def token_evidence(self, encoded: Any, mask: Tensor | None) -> Tensor:
        """Split each logit, less the mean logit and the bias, among the tokens that the pooling took it from."""
        states = encoded.last_hidden_state.transpose(0, 1)
        if encoded.attentions is not None:
            taken = states * encoded.attentions[0].permute(2, 0, 1)
        else:
            wins = (states - encoded.pooler_output).sign_().abs_().neg_().add_(1)
            if mask is not None:
                wins *= mask.T[..., None]
            taken = wins * (encoded.pooler_output / wins.sum(dim=0).clamp(min=1))
        weight = self.classifier.weight
        return (taken @ (weight - weight.mean(dim=0)).T).permute(1, 2, 0)
