"""The models to compare with, each an encoder under a pooling. They never travel with a checkpoint."""

from typing import Literal

import torch
from torch import Tensor, nn
from torch.nn import functional

from ..modeling.configuration_shared import SentimentConfig
from ..modeling.layers import MaskedRNN, Projection, SequenceDropout, attend, masked_max
from ..modeling.modeling_shared import EncoderOutput, SentimentClassifier, SentimentEncoder

_HOPS = 3
_HEADS = 4


class BaselineConfig(SentimentConfig):
    model_type = "yanwai-baseline"
    _auto_class = None  # type: ignore[assignment]

    encoder: Literal["lstm", "gru", "convolution", "linear"] = "lstm"
    pooling: Literal["max", "attention", "multi_head", "interactive", "memory", "recurrent_memory"] = "max"


class Convolutions(nn.Module):
    """TextCNN (Kim, 2014): filters over 2, 3, 4 and 5 tokens."""

    def __init__(self, input_size: int, output_size: int) -> None:
        super().__init__()
        sizes = [len(part) for part in torch.arange(output_size, device="cpu").tensor_split(4)]
        self.filters = nn.ModuleList(nn.Conv1d(input_size, size, 2 + index) for index, size in enumerate(sizes))

    def forward(self, inputs: Tensor, mask: Tensor) -> Tensor:
        channels = (inputs * mask[..., None]).permute(1, 2, 0)
        maps = [filters(functional.pad(channels, (index + 1, 0))) for index, filters in enumerate(self.filters)]
        return torch.cat(maps, dim=1).relu().permute(2, 0, 1)


class TokenWise(Projection):
    """No context at all, as in MemNet."""

    def forward(self, inputs: Tensor, mask: Tensor) -> Tensor:  # type: ignore[override]
        return super().forward(inputs)


def _mean(states: Tensor, mask: Tensor) -> Tensor:
    return (states * mask[..., None]).sum(dim=0) / mask.sum(dim=0).clamp(min=1)[:, None]


class QueryAttention(nn.Module):
    """Additive attention of one query (batch, features) over states (time, batch, features)."""

    def __init__(self, size: int) -> None:
        super().__init__()
        self.keys, self.query, self.score = (
            Projection(size, size // 2),
            nn.Linear(size, size // 2),
            nn.Linear(size // 2, 1),
        )

    def forward(self, states: Tensor, mask: Tensor, query: Tensor) -> Tensor:
        return attend(self.score(torch.tanh(self.keys(states) + self.query(query))), states, mask)[0][:, 0]


class Pooling(nn.Module):
    """From states to one vector, given the masks of the sentence and of its aspect."""

    def __init__(self, kind: str, size: int) -> None:
        super().__init__()
        self.kind, self.output_size = kind, size * (2 if kind == "interactive" else 1)
        if kind == "multi_head":
            self.heads = nn.MultiheadAttention(size, _HEADS)
        elif kind != "max":
            self.attention = QueryAttention(size)
        if kind == "interactive":
            self.aspect_attention = QueryAttention(size)
        if kind == "memory":
            self.carry = nn.Linear(size, size)
        if kind == "recurrent_memory":
            self.episode = nn.GRUCell(size, size)

    def forward(self, states: Tensor, sentence: Tensor, aspect: Tensor) -> Tensor:
        if self.kind == "max":
            return masked_max(states, sentence | aspect)
        if self.kind == "attention":
            return self.attention(states, sentence | aspect, torch.zeros_like(states[0]))
        if self.kind == "multi_head":
            mask = sentence | aspect
            return _mean(self.heads(states, states, states, key_padding_mask=~mask.T, need_weights=False)[0], mask)
        query = _mean(states, aspect)
        if self.kind == "interactive":  # IAN (Ma et al., 2017)
            other = self.aspect_attention(states, aspect, _mean(states, sentence))
            return torch.cat([self.attention(states, sentence, query), other], dim=1)
        episode = torch.zeros_like(query)
        for _ in range(_HOPS):
            if self.kind == "memory":  # MemNet (Tang et al., 2016)
                query = episode = self.attention(states, sentence, query) + self.carry(query)
            else:  # RAM (Chen et al., 2017)
                episode = self.episode(self.attention(states, sentence, query + episode), episode)
        return episode


class BaselineModel(SentimentEncoder):
    config_class = BaselineConfig
    _auto_class = None

    def __init__(self, config: BaselineConfig) -> None:
        super().__init__(config)
        self.embeddings = nn.Embedding(config.vocab_size, config.embedding_size)
        self.dropout = SequenceDropout(config.embedding_dropout)
        self.encoder: nn.Module
        if config.encoder in ("lstm", "gru"):
            self.encoder = MaskedRNN(
                input_size=config.embedding_size,
                hidden_size=config.hidden_size,
                bidirectional=config.bidirectional,
                cell=nn.LSTM if config.encoder == "lstm" else nn.GRU,
            )
        else:
            kind = Convolutions if config.encoder == "convolution" else TokenWise
            self.encoder = kind(config.embedding_size, config.state_size)
        self.pooling = Pooling(config.pooling, config.state_size)
        self.pooled_size = self.pooling.output_size
        self.post_init()

    def encode(self, tokens: Tensor, mask: Tensor, token_type_ids: Tensor | None) -> EncoderOutput:
        states = self.encoder(self.dropout(self.embed(tokens)), mask)
        # The context is the aspect. A text without one is its own.
        context = mask & (token_type_ids.T > 0) if token_type_ids is not None else torch.zeros_like(mask)
        aspect = torch.where(context.any(dim=0), context, mask)
        return EncoderOutput(states.transpose(0, 1), self.pooling(states, mask & ~context, aspect))


class BaselineClassifier(SentimentClassifier):
    config_class = BaselineConfig
    encoder_class = BaselineModel
    _auto_class = None
