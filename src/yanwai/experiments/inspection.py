"""`yanwai inspect`: what to know about a data set before training on it."""

import re
from collections import Counter
from dataclasses import fields
from itertools import combinations
from typing import Any, Unpack

import numpy as np

from ..inference.encoding import encode, suggested_cut
from ..inference.loading import ModelSource, load_tokenizer
from ..tables.examples import ExampleOptions, Examples, read_examples, text_keys
from ..tables.labels import ordered, unify
from ..tables.splits import SPLIT_NAMES, DataSource
from ..tables.table import chunks
from ..tokenization import Cleaner
from ..tokenization.emoji_tags import EMOJI, TAG

_SHOWN = 10
_MARKS = {
    "emoji": re.compile(f"{EMOJI}|{TAG}"),
    "urls": re.compile(r"(?i)https?://|www\.\w"),
    "names": re.compile(r"(?<![a-zA-Z0-9])@[\w·-]"),
    "hashtags": re.compile(r"#[^#\s][^#\n]{0,40}#"),
}


def inspect(
    data: Any, *, model: ModelSource = "indrnn", trust_remote_code: bool = False, **reading: Unpack[ExampleOptions]
) -> dict[str, Any]:
    """Describe each split, and count the texts that splits share. Tokens and unknown words are those of `model`."""
    source = DataSource(data)
    found = {name: tables for name in SPLIT_NAMES if (tables := source.find(name))} or {"all": source.require("train")}
    splits = {name: read_examples(tables, reading) for name, tables in found.items()}
    for examples, labels in zip(splits.values(), unify(*(rows.labels for rows in splits.values())), strict=True):
        examples.labels = labels
    tokenizer = load_tokenizer(model, trust_remote_code=trust_remote_code)
    keys = {name: text_keys(examples.texts) for name, examples in splits.items()}
    return {
        "splits": {name: _describe(examples, keys[name], tokenizer) for name, examples in splits.items()},
        "overlap": {
            f"{later} in {earlier}": sum(map(set(keys[earlier]).__contains__, keys[later]))
            for earlier, later in combinations(keys, 2)
        },
    }


def _describe(examples: Examples, keys: list[str], tokenizer: Any) -> dict[str, Any]:
    texts, counts = examples.texts, Counter(examples.labels)
    tokens = np.concatenate([encode(tokenizer, chunk).lengths for chunk in chunks(texts)])
    labels_by_text: dict[str, set[str]] = {}
    for key, label in zip(keys, examples.labels, strict=True):
        labels_by_text.setdefault(key, set()).add(label)
    conflicts = {key: text for key, text in zip(keys, texts, strict=True) if len(labels_by_text[key]) > 1}
    shares = {name: sum(bool(mark.search(text)) for text in texts) / len(texts) for name, mark in _MARKS.items()}
    return {
        "rows": len(examples),
        "skipped": dict(examples.skipped),
        "labels": {label: counts[label] for label in ordered(counts)},
        "characters": _spread(np.array(list(map(len, texts)))),
        "tokens": _spread(tokens),
        "suggested_max_length": suggested_cut(tokens),
        "shares": shares | {"traditional": _traditional_share(texts)},
        "duplicates": len(keys) - len(labels_by_text),
        "conflicts": len(conflicts),
        "conflict_examples": [
            {"text": text, "labels": ordered(labels_by_text[key])} for key, text in list(conflicts.items())[:_SHOWN]
        ],
        **_unknown_words(texts, tokenizer),
    }


def _spread(lengths: np.ndarray) -> dict[str, int]:
    return {name: int(np.percentile(lengths, at)) for name, at in {"median": 50, "95%": 95, "longest": 100}.items()}


def _traditional_share(texts: list[str]) -> float:
    switches = {field.name: False for field in fields(Cleaner)}
    cleaners = Cleaner(**switches), Cleaner(**switches | {"simplify": True})
    sides = (clean.clean_each(texts) for clean in cleaners)
    return sum(map(str.__ne__, *sides)) / len(texts)


def _unknown_words(texts: list[str], tokenizer: Any) -> dict[str, Any]:
    if not hasattr(tokenizer, "count_words"):
        ids = encode(tokenizer, texts).columns["input_ids"]
        return {"unknown_share": float((ids == tokenizer.unk_token_id).mean()), "unknown_words": {}}
    words, known = tokenizer.count_words(texts), tokenizer.get_vocab()
    unknown = Counter({word: count for word, count in words.items() if word not in known})
    return {
        "unknown_share": unknown.total() / max(words.total(), 1),
        "unknown_words": dict(unknown.most_common(_SHOWN)),
    }
