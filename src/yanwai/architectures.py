"""The architectures by name, registered with the Auto classes of transformers."""

from typing import Any

from transformers import AutoConfig, AutoModel, AutoModelForSequenceClassification, AutoTokenizer

from .modeling import (
    IndRNNForSequenceClassification,
    MPOABertForSequenceClassification,
    MPOAForSequenceClassification,
)
from .modeling.modeling_shared import SentimentClassifier
from .tokenization import YanwaiTokenizer

SMALL: dict[str, type[SentimentClassifier]] = {
    "indrnn": IndRNNForSequenceClassification,
    "mpoa": MPOAForSequenceClassification,
}

_ALL: list[Any] = [*SMALL.values(), MPOABertForSequenceClassification]

for _classifier in _ALL:
    _config = _classifier.config_class
    AutoConfig.register(_config.model_type, _config, exist_ok=True)
    AutoModel.register(_config, _classifier.encoder_class, exist_ok=True)
    AutoModelForSequenceClassification.register(_config, _classifier, exist_ok=True)
    if _classifier in SMALL.values():
        AutoTokenizer.register(_config, YanwaiTokenizer, exist_ok=True)
