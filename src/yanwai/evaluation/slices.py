"""Kinds of text on which a model may do better or worse."""

import re
from typing import Any

import numpy as np

from ..inference.encoding import encode
from ..inference.pipeline import SentimentPipeline
from ..tokenization import Cleaner
from ..tokenization.emoji_tags import TAG
from .figures import headline_figures
from .scoring import Outcome

_PATTERNS = {
    "negation": re.compile(r"不(?![错过少断])|[没未]|无(?![论线锡])|并非|(?<![特分区告个级性差类离])别(?![人的墅])"),
    "contrast": re.compile("但|可是|不过|然而|却|可惜|虽然|只是|尽管"),
    "emoji": re.compile(TAG),
}
_LENGTHS = {"up to 15 characters": (0, 15), "16 to 60 characters": (16, 60), "over 60 characters": (61, np.inf)}


def slice_masks(classifier: SentimentPipeline, texts: list[str]) -> dict[str, np.ndarray]:
    """For each kind, which texts are of it."""
    cleaned = Cleaner().clean_each(texts)
    masks = {name: np.array([bool(pattern.search(text)) for text in cleaned]) for name, pattern in _PATTERNS.items()}
    lengths = np.array(list(map(len, texts)))
    masks |= {name: (least <= lengths) & (lengths <= most) for name, (least, most) in _LENGTHS.items()}
    return masks | {"unknown words": _has_unknown_words(classifier, texts)}


def _has_unknown_words(classifier: SentimentPipeline, texts: list[str]) -> np.ndarray:
    tokenizer = classifier.tokenizer
    if classifier.is_small:
        known = tokenizer.get_vocab().keys()
        return np.array([not known >= tokenizer.count_words([text]).keys() for text in texts])
    encoded = encode(tokenizer, texts)
    return np.array([tokenizer.unk_token_id in encoded.row(row)["input_ids"] for row in range(len(texts))])


def slice_scores(outcome: Outcome, masks: dict[str, np.ndarray]) -> list[dict[str, Any]]:
    filled = {name: mask for name, mask in masks.items() if mask.any()}
    return [
        {"name": name, "rows": mask.sum(), **headline_figures(outcome.confusion(mask))} for name, mask in filled.items()
    ]


def mistake_kinds(truth: str | None, predicted: str | None, slices: list[str]) -> list[str]:
    """Guess at what went wrong, from the two polarities and the text's slices."""
    if {truth, predicted} == {"negative", "positive"}:
        return ["opposite feeling: irony or a turn", *slices]
    return ["weak or neutral feeling", *slices] if "neutral" in (truth, predicted) else slices
