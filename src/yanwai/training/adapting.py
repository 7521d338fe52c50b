"""Making a trained model fit new data before fine-tuning: its words and its labels."""

import copy
from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from sklearn.linear_model import LogisticRegression

from ..errors import InputError, listing
from ..inference.pipeline import SentimentPipeline, as_pipeline
from ..tables.examples import Examples
from ..tables.labels import matching_labels
from ..tokenization.vocabulary import choose_tokens
from .settings import Settings
from .starting import check_model_options, check_tokenizer_options, label_options

# Below this, a new word learns less by itself than its characters already know.
_NEW_WORD_COUNT = 5
_PROBE_ROWS = 10_000
_SHAPE_OPTIONS = {
    "embedding_size",
    "hidden_size",
    "bidirectional",
    "num_hidden_layers",
    "pooling",
    "attention_size",
    "num_branches",
    "use_lstm",
}


def adapt(start: SentimentPipeline, examples: Examples, labels: list[str], settings: Settings) -> SentimentPipeline:
    """Give a copy of the model with the data's frequent new words and with its labels."""
    if not start.is_yanwai:
        raise InputError("--from takes one of yanwai's models; give another model to --backbone.")
    check_model_options(type(start.model.config), settings.model)
    if fixed := sorted(_SHAPE_OPTIONS & settings.model.keys()) + ["vectors"] * bool(settings.vectors):
        raise InputError(f"A trained model's {listing(fixed)} cannot change; start a new one with --architecture.")
    if settings.query_words or (settings.tokenizer and not start.is_small):
        raise InputError("query_words and tokenizer options need a new model; start one with --architecture.")

    weights = {name: tensor.cpu() for name, tensor in start.model.state_dict().items()}
    config, tokenizer = copy.deepcopy(start.model.config), start.tokenizer
    if start.is_small:
        tokenizer = _grown_tokenizer(start.tokenizer, examples.texts, settings)
        weights["model.embeddings.weight"] = _grown_table(
            weights["model.embeddings.weight"], start.tokenizer, tokenizer
        )
        config.vocab_size = len(tokenizer)

    named = matching_labels(labels, start.labels)
    sources = [start.labels.index(named[label]) for label in labels] if named else _nearest(start, examples, labels)
    _relabel(weights, config, sources)
    config.update(label_options(labels) | settings.model | {"problem_type": None})
    config.name_or_path = ""
    model = type(start.model)(config)
    model.load_state_dict(weights)
    classifier = as_pipeline(model, tokenizer, start.device)
    if not named and start.is_small:
        _probe(classifier, examples.sample(_PROBE_ROWS), labels)
    return classifier


def _grown_tokenizer(old: Any, texts: Sequence[str], settings: Settings) -> Any:
    check_tokenizer_options(settings.tokenizer)
    vocabulary = old.get_vocab()
    kept = vars(old.cleaner) | {"drop_stop_words": old.drop_stop_words, "truncation_side": old.truncation_side}
    user_words = [*old.user_words, *(word for word in old.get_added_vocab() if word not in old.all_special_tokens)]
    options = kept | settings.tokenizer | {"user_words": user_words + settings.tokenizer.get("user_words", [])}
    tokenizer = type(old)(tokens=sorted(vocabulary, key=vocabulary.get), **options)
    new = Counter({word: count for word, count in tokenizer.count_words(texts).items() if word not in vocabulary})
    tokenizer.add_words(choose_tokens(new, settings.max_words, max(settings.min_count, _NEW_WORD_COUNT)))
    return tokenizer


def _grown_table(table: torch.Tensor, old: Any, new: Any) -> torch.Tensor:
    """Start each new word from the pieces that it was read as before."""
    words = new.convert_ids_to_tokens(list(range(len(old), len(new))))
    rows = [table[ids].sum(dim=0) / len(ids) ** 0.5 for ids in old(words)["input_ids"]] if words else []
    return torch.vstack([table[: len(old)], *rows])


def _nearest(start: SentimentPipeline, examples: Examples, labels: list[str]) -> list[int]:
    """For each new label, the old one that its rows raise most."""
    rows = examples.sample(_PROBE_ROWS if start.is_small else 200)
    scores, ids = start.activate(start.logits(rows.texts, rows.contexts)), rows.ids(labels)
    totals = np.eye(len(labels))[ids].T @ np.nan_to_num(scores - np.nanmean(scores, axis=0))
    return totals.argmax(axis=1).tolist()


def _relabel(weights: dict[str, torch.Tensor], config: Any, sources: list[int]) -> None:
    """Give each new label the classifier row, and in MPOA the branch, of its source label."""
    head = weights["classifier.weight"][sources]
    if hasattr(config, "num_branches") and config.branch_count == config.num_labels:
        count, config.num_branches = config.num_labels, None
        for name in ("keys.weight", "keys.bias", "queries"):
            name = f"model.attention.{name}"
            weights[name] = weights[name].unflatten(0, (count, -1))[sources].flatten(0, 1)
        copies = torch.tensor([sources.count(source) for source in sources])
        head = (head.unflatten(1, (count, -1))[:, sources] / copies[:, None]).flatten(1)
    weights["classifier.weight"], weights["classifier.bias"] = head, weights["classifier.bias"][sources]


def _probe(classifier: SentimentPipeline, examples: Examples, labels: list[str]) -> None:
    """Fit the last layer alone first, so that a wrong head does not undo what the layers below it know."""
    batches = list(classifier.run(examples.texts, examples.contexts, output_hidden_states=True))
    ids = examples.ids(labels)[np.concatenate([rows for rows, _, _ in batches])]
    if len(set(ids)) < len(labels):
        return
    features = torch.cat([output.pooler_output for _, _, output in batches]).cpu().numpy()
    centre = features.mean(axis=0)
    scale = np.linalg.norm(features - centre, axis=1).mean() + 1e-6
    probe = LogisticRegression(C=1.0, max_iter=1000, tol=1e-3).fit((features - centre) / scale, ids)
    weight = probe.coef_ / scale
    bias = probe.intercept_ - weight @ centre
    if len(labels) == 2:
        weight, bias = np.vstack([-weight, weight]) / 2, np.hstack([-bias, bias]) / 2
    classifier.model.classifier.load_state_dict({"weight": torch.tensor(weight), "bias": torch.tensor(bias)})
