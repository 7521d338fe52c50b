"""The architectures by name, registered with the Auto classes of transformers."""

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

for _classifier in (*SMALL.values(), MPOABertForSequenceClassification):
    _config = _classifier.config_class
    assert _config is not None
    AutoConfig.register(_config.model_type, _config, exist_ok=True)
    AutoModel.register(_config, _classifier.encoder_class, exist_ok=True)
    AutoModelForSequenceClassification.register(_config, _classifier, exist_ok=True)
    if _classifier in SMALL.values():
        AutoTokenizer.register(_config, YanwaiTokenizer, exist_ok=True)
