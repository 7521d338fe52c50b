"""MPOA with a Hugging Face encoder in place of the embedding table."""

import torch
from torch import Tensor, nn
from transformers import AutoConfig, AutoModel

from .configuration_mpoa_bert import MPOABertConfig
from .layers import move, move_back, tokens_first
from .modeling_mpoa import MPOAForSequenceClassification, MPOAModel
from .modeling_shared import EncoderOutput


class MPOABertModel(MPOAModel):
    """`MPOAModel` on the states of a pretrained encoder. A text past the encoder's length is read in windows."""

    config_class = MPOABertConfig

    def build_embeddings(self) -> None:
        if self.config.encoder is None:
            raise ValueError("MPOABertConfig needs `encoder`, the config of a Hugging Face encoder as a dict.")
        self.backbone = AutoModel.from_config(AutoConfig.for_model(**self.config.encoder))
        if getattr(self.backbone, "pooler", None) is not None:
            self.backbone.pooler = None

    def get_input_embeddings(self) -> nn.Module:
        return self.backbone.get_input_embeddings()

    def set_input_embeddings(self, value: nn.Module) -> None:
        self.backbone.set_input_embeddings(value)

    def freeze_lower_layers(self) -> None:
        """Apply `frozen_layers`. Loading makes every weight trainable, so call this after it."""
        depth, count = self.backbone.config.num_hidden_layers, self.config.frozen_layers
        self.backbone.requires_grad_(count == 0)
        if 0 < count < depth:
            for module in self.backbone.modules():
                if isinstance(module, nn.ModuleList):
                    # An encoder that shares one layer among all depths has none to spare.
                    (module[count:] if len(module) == depth else module).requires_grad_(True)
                    break

    def encode(self, tokens: Tensor, mask: Tensor, token_type_ids: Tensor | None) -> EncoderOutput:
        # Positions count from the first real token, whichever side the padding is on.
        places = tokens_first(mask)
        inputs = {"inputs_embeds" if tokens.is_floating_point() else "input_ids": tokens, "attention_mask": mask.long()}
        if token_type_ids is not None:
            inputs["token_type_ids"] = token_type_ids.T
        inputs = {name: move(tensor, places).transpose(0, 1) for name, tensor in inputs.items()}
        # RoBERTa's positions start at 2.
        window = getattr(self.backbone.config, "max_position_embeddings", 512) - 2
        states = [
            self.backbone(**{name: tensor[:, start : start + window].contiguous() for name, tensor in inputs.items()})[
                0
            ]
            for start in range(0, int(mask.sum(dim=0).max()), window)
        ]
        joined = torch.cat(states, dim=1)
        joined = nn.functional.pad(joined, (0, 0, 0, len(mask) - joined.shape[1]))
        return super().encode(move_back(joined.transpose(0, 1), places), mask, None)


class MPOABertForSequenceClassification(MPOAForSequenceClassification):
    """`MPOABertModel` with the classifier and the loss of MPOA."""

    config_class = MPOABertConfig
    encoder_class = MPOABertModel
    model: MPOABertModel
