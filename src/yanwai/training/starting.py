"""The model that training starts from: a new one, a trained one made to fit the data, or one on a backbone."""

from collections.abc import Mapping, Sequence
from dataclasses import fields
from typing import Any

import numpy as np
import torch
from transformers import AutoModel, AutoTokenizer, PreTrainedConfig

from ..errors import InputError
from ..inference.loading import locate, opening
from ..inference.pipeline import SentimentPipeline, as_pipeline
from ..modeling import MPOABertForSequenceClassification
from ..tokenization import Cleaner, YanwaiTokenizer
from .settings import Settings, check_names, check_options
from .vectors import Vectors, read_vectors

_TOKENIZER_OPTIONS = {field.name: bool for field in fields(Cleaner)} | {
    "user_words": list[str],
    "drop_stop_words": bool,
    "truncation_side": str,
}
_SET_FROM_DATA = ("vocab_size", "pad_token_id", "format_version")
_VECTOR_SCALE = 0.1  # that of a random start, so that the words without a vector blend in


def check_model_options(config_class: Any, options: Mapping[str, Any]) -> None:
    inherited = {field.name for field in fields(PreTrainedConfig)}.union(_SET_FROM_DATA)
    hints = {field.name: field.type for field in fields(config_class) if field.name not in inherited}
    check_options(options, hints, "model option")


def check_tokenizer_options(options: Mapping[str, Any]) -> None:
    check_options(options, _TOKENIZER_OPTIONS, "tokenizer option")
    check_names([options.get("truncation_side", "left")], ["left", "right"], "truncation_side")


def label_options(labels: Sequence[str]) -> dict[str, Any]:
    return {"id2label": dict(enumerate(labels)), "label2id": {label: index for index, label in enumerate(labels)}}


def new_model(
    model_class: Any,
    texts: Sequence[str],
    labels: Sequence[str],
    settings: Settings,
    device: torch.device,
    vectors: Vectors | None = None,
) -> SentimentPipeline:
    """Build a vocabulary from the texts and a model with random weights, but for the pretrained vectors if any."""
    check_model_options(model_class.config_class, settings.model)
    check_tokenizer_options(settings.tokenizer)
    tokenizer = YanwaiTokenizer.from_corpus(
        texts, max_words=settings.max_words, min_count=settings.min_count, **settings.tokenizer
    )
    if vectors is None and settings.vectors:
        vectors = read_vectors(settings.vectors, tokenizer.cleaner, set(tokenizer.get_vocab()), settings.max_words)
    options = dict(settings.model)
    if vectors:
        # A word that the training rows lack still means something through its vector.
        tokenizer.add_words(vectors)
        width = len(next(iter(vectors.values())))
        if options.setdefault("embedding_size", width) != width:
            raise InputError(f"The vectors are {width} wide, so embedding_size cannot be {options['embedding_size']}.")
    model = model_class(model_class.config_class(vocab_size=len(tokenizer), **label_options(labels), **options))
    if vectors:
        set_vectors(model, tokenizer, vectors)
    if settings.query_words:
        _start_queries(model, tokenizer, labels, settings.query_words)
    return as_pipeline(model, tokenizer, device)


@torch.no_grad()
def set_vectors(model: Any, tokenizer: Any, vectors: Vectors) -> None:
    table, ids = torch.from_numpy(np.stack(list(vectors.values()))), tokenizer.get_vocab()
    model.get_input_embeddings().weight[[ids[word] for word in vectors]] = table * (_VECTOR_SCALE / table.std())


@torch.no_grad()
def _start_queries(model: Any, tokenizer: Any, labels: Sequence[str], words: dict[str, list[str]]) -> None:
    """Point each branch's query at the keys that its label's words produce."""
    if getattr(model.config, "branch_count", None) != len(labels):
        raise InputError("query_words needs MPOA with one branch for each label.")
    check_names(words, labels, "label")
    attention = model.eval().model.attention
    for label, examples in words.items():
        branch = labels.index(label)
        states = model.model(**tokenizer(examples, padding=True, return_tensors="pt")).last_hidden_state[:, 0]
        keys = attention.keys(states).tanh().unflatten(1, attention.queries.shape)[:, branch].mean(dim=0)
        attention.queries[branch] = torch.nn.functional.normalize(keys, dim=0) * attention.queries[branch].norm()


def backbone_model(
    name: str, labels: Sequence[str], settings: Settings, device: torch.device, trust_remote_code: bool
) -> SentimentPipeline:
    """Put MPOA on a pretrained encoder, whose lower third stays frozen unless the settings say otherwise."""
    model_class: Any = MPOABertForSequenceClassification
    check_model_options(model_class.config_class, settings.model)
    if settings.tokenizer or settings.vectors or settings.query_words:
        raise InputError("A backbone has its own tokenizer and vectors; take tokenizer, vectors and query_words out.")
    source = name if "/" not in name and "-" in name else locate(name)  # the oldest Hub ids have no owner
    with opening(name):
        encoder = AutoModel.from_pretrained(
            source, trust_remote_code=trust_remote_code, use_safetensors=True, dtype=torch.float32
        )
        tokenizer = AutoTokenizer.from_pretrained(source, trust_remote_code=trust_remote_code, truncation_side="left")
    if hasattr(encoder, "pooled_size") or encoder.config.is_encoder_decoder or hasattr(encoder.config, "auto_map"):
        raise InputError(f"{name} is not one of the encoders of transformers, such as BERT; for yanwai's use --from.")
    described = {key: value for key, value in encoder.config.to_dict().items() if key not in vars(PreTrainedConfig())}
    # Dropout inside the encoder is slow on a CPU, and so few epochs do not need it.
    described |= {key: 0.0 for key in ("hidden_dropout_prob", "attention_probs_dropout_prob") if key in described}
    config = model_class.config_class(
        encoder=described | {"model_type": encoder.config.model_type},
        vocab_size=encoder.config.vocab_size,
        pad_token_id=tokenizer.pad_token_id,
        **label_options(labels),
        **{"frozen_layers": encoder.config.num_hidden_layers // 3}
        | settings.model
        | {"embedding_size": encoder.config.hidden_size},
    )
    model = model_class(config)
    model.model.backbone.load_state_dict(encoder.state_dict(), strict=False)
    return as_pipeline(model, tokenizer, device)
