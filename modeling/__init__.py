"""Configs, models and losses. These files travel inside every checkpoint."""

from .configuration_indrnn import IndRNNConfig
from .configuration_mpoa import MPOAConfig
from .configuration_mpoa_bert import MPOABertConfig
from .modeling_indrnn import IndRNNForSequenceClassification, IndRNNModel
from .modeling_mpoa import MPOAForSequenceClassification, MPOAModel
from .modeling_mpoa_bert import MPOABertForSequenceClassification, MPOABertModel

__all__ = [
    "IndRNNConfig",
    "IndRNNForSequenceClassification",
    "IndRNNModel",
    "MPOABertConfig",
    "MPOABertForSequenceClassification",
    "MPOABertModel",
    "MPOAConfig",
    "MPOAForSequenceClassification",
    "MPOAModel",
]
