"""What the models of all architectures share: outputs, initialisation and the classifier."""

from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor, nn
from transformers import PreTrainedModel, initialization
from transformers.utils import ModelOutput, can_return_tuple

from .configuration_shared import SentimentConfig
from .losses import classification_loss


@dataclass
class EncoderOutput(ModelOutput):
    """What a base model gives.

    Args:
        last_hidden_state: (batch, time, features)
        pooler_output: (batch, pooled features)
        hidden_states: The last hidden state alone, on request.
        attentions: One tensor (batch, branches, time), on request and where the model attends.
        branch_scores: (batch, branches), the logit by which each MPOA branch finds its label, along with `attentions`.
    """

    last_hidden_state: Tensor | None = None
    pooler_output: Tensor | None = None
    hidden_states: tuple[Tensor, ...] | None = None
    attentions: tuple[Tensor, ...] | None = None
    branch_scores: Tensor | None = None


@dataclass
class ClassifierOutput(ModelOutput):
    """What a classifier gives. Scalars come only with labels, since batched pipelines cannot split them.

    Args:
        loss: The classification loss plus `auxiliary_loss`.
        logits: (batch, labels)
        evidence: (batch, labels, time), each token's weight for each label, on request.
        pooler_output: What the last linear layer reads, with labels or hidden states.
        penalty: The orthogonal penalty before its weight is applied.
        auxiliary_loss: All that the model adds to the classification loss.
    """

    loss: Tensor | None = None
    logits: Tensor | None = None
    hidden_states: tuple[Tensor, ...] | None = None
    attentions: tuple[Tensor, ...] | None = None
    evidence: Tensor | None = None
    pooler_output: Tensor | None = None
    penalty: Tensor | None = None
    auxiliary_loss: Tensor | None = None


class SentimentPreTrainedModel(PreTrainedModel):
    """Initialisation, and the settings that the Trainer reads."""

    config: Any
    base_model_prefix = "model"
    accepts_loss_kwargs = False  # the loss is a mean over the batch, so the Trainer must divide when it accumulates

    def __init__(self, config: SentimentConfig) -> None:
        config.check()
        super().__init__(config)

    @torch.no_grad()
    def _init_weights(self, module: nn.Module) -> None:
        if isinstance(module, nn.Embedding):
            initialization.normal_(module.weight, std=0.1)
            return
        # Whole tensors only: the guard that spares loaded weights does not see slices.
        for name, parameter in module.named_parameters(recurse=False):
            if "bias" in name:
                initialization.zeros_(parameter)
            elif spread := getattr(module, "initial_spread", None):
                initialization.normal_(parameter, std=spread)
            else:
                initialization.xavier_uniform_(parameter)


class SentimentEncoder(SentimentPreTrainedModel):
    """A base model: tokens in, their states and one pooled vector out."""

    _auto_class: Any = "AutoModel"
    _keys_to_ignore_on_load_unexpected = [r"^classifier\."]
    _input_embed_layer = "embeddings"
    pooled_size: int

    def encode(self, tokens: Tensor, mask: Tensor, token_type_ids: Tensor | None) -> EncoderOutput:
        """Encode time-major ids (time, batch) or embeddings (time, batch, features) under a mask (time, batch)."""
        raise NotImplementedError

    def embed(self, tokens: Tensor) -> Tensor:
        return tokens if tokens.is_floating_point() else self.get_input_embeddings()(tokens)

    @can_return_tuple
    def forward(
        self,
        input_ids: Tensor | None = None,
        attention_mask: Tensor | None = None,
        token_type_ids: Tensor | None = None,
        inputs_embeds: Tensor | None = None,
        output_attentions: bool | None = None,
        output_hidden_states: bool | None = None,
    ) -> EncoderOutput:
        tokens = input_ids if inputs_embeds is None else inputs_embeds
        if tokens is None or (input_ids is not None and inputs_embeds is not None):
            raise ValueError("Give either input_ids or inputs_embeds.")
        if attention_mask is not None:
            mask = attention_mask.bool()
        elif input_ids is not None and self.config.pad_token_id is not None:
            mask = input_ids != self.config.pad_token_id
        else:
            mask = tokens.new_ones(tokens.shape[:2], dtype=torch.bool)
        output = self.encode(tokens.transpose(0, 1).contiguous(), mask.T.contiguous(), token_type_ids)
        fields = ["last_hidden_state", "pooler_output"]
        if output_attentions or (output_attentions is None and self.config.output_attentions):
            fields += ["attentions", "branch_scores"]
        kept: dict[str, Any] = {name: output.get(name) for name in fields}
        if output_hidden_states or (output_hidden_states is None and self.config.output_hidden_states):
            kept["hidden_states"] = (output.last_hidden_state,)
        return EncoderOutput(**kept)


class SentimentClassifier(SentimentPreTrainedModel):
    """A base model under dropout and one linear layer."""

    _auto_class: Any = "AutoModelForSequenceClassification"
    encoder_class: type[SentimentEncoder]

    def __init__(self, config: SentimentConfig) -> None:
        super().__init__(config)
        # Overriding id2label alone on loading would leave this stale.
        config.label2id = {label: int(index) for index, label in (config.id2label or {}).items()}
        self.model = self.encoder_class(config)
        self.dropout = nn.Dropout(config.classifier_dropout)
        self.classifier = nn.Linear(self.model.pooled_size, self.config.num_labels)
        self.post_init()

    def token_evidence(self, encoded: Any, mask: Tensor | None) -> Tensor:
        """Give each token's weight for each label: (batch, labels, time)."""
        raise NotImplementedError

    def regularize(self, encoded: Any, labels: Tensor) -> dict[str, Tensor]:
        """Give the output's `auxiliary_loss` and `penalty`, if the model has them."""
        return {}

    @can_return_tuple
    def forward(
        self,
        input_ids: Tensor | None = None,
        attention_mask: Tensor | None = None,
        token_type_ids: Tensor | None = None,
        inputs_embeds: Tensor | None = None,
        labels: Tensor | None = None,
        output_attentions: bool | None = None,
        output_hidden_states: bool | None = None,
        output_evidence: bool = False,
    ) -> ClassifierOutput:
        show_attention = self.config.output_attentions if output_attentions is None else output_attentions
        encoded = self.model(
            input_ids,
            attention_mask,
            token_type_ids,
            inputs_embeds,
            output_attentions=show_attention or output_evidence or labels is not None,
            output_hidden_states=output_hidden_states,
            return_dict=True,
        )
        logits = self.classifier(self.dropout(encoded.pooler_output))
        extras: dict[str, Any] = {"hidden_states": encoded.hidden_states}
        if labels is not None:
            extras |= self.regularize(encoded, labels)
            loss = classification_loss(logits, labels, self.config.problem_type)
            extras["loss"] = loss + extras.get("auxiliary_loss", 0)
        if labels is not None or output_hidden_states:
            extras["pooler_output"] = encoded.pooler_output
        if show_attention:
            extras["attentions"] = encoded.attentions
        if output_evidence:
            extras["evidence"] = self.token_evidence(encoded, attention_mask)
        return ClassifierOutput(logits=logits, **extras)
