"""`yanwai explain`: each token's weight for each label, placed in the user's own text."""

import re
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from typing import Any

import numpy as np

from ..errors import InputError
from ..files import PathLike, staged
from ..inference.loading import ModelSource, load
from ..inference.pipeline import Scores, SentimentPipeline, split_inputs
from ..tokenization.cleaning import Span
from .heat_map import explanation_page

_IS_WORD = re.compile(r"(?!\[(CLS|SEP)\]).*\w").match
_DECIDING_WORDS = 3
_DECIDING_SHARE = 0.3  # of the strongest word's weight


def explain(
    texts: Any,
    *,
    model: ModelSource = "indrnn",
    html: PathLike | None = None,
    device: str | None = None,
    trust_remote_code: bool = False,
) -> list[dict[str, Any]]:
    """Give for each text its `prediction`, `probabilities` and `tokens`, with `start`, `end` and `weights` by label.

    MPOA's weights are its branches' attention, and sum to 1 for each label. An IndRNN's are each token's share of the
    label's logit above the mean logit, and are negative where a token speaks against the label.

    Args:
        texts: A text, or an iterable of texts or of `{"text": ..., "text_pair": ...}`.
        html: A file to write the heat map to.
    """
    with ExitStack() as stack:
        draft = stack.enter_context(staged(html)) if html else None
        classifier = load(model, device=device, trust_remote_code=trust_remote_code)
        found = explanations(classifier, *split_inputs([texts] if isinstance(texts, str | dict) else texts))
        if draft:
            draft.write_text(explanation_page(found), encoding="utf-8", errors="replace")
    return found


def explanations(
    classifier: SentimentPipeline, texts: Sequence[str], contexts: Sequence[str] | None = None
) -> list[dict[str, Any]]:
    labels = classifier.labels
    found: list[dict[str, Any]] = [
        {"text": text, "prediction": None, "probabilities": {}, "tokens": []} for text in texts
    ]
    for rows, _, logits, evidence in _evidence(classifier, texts, contexts):
        for row, scores, weights in zip(rows, classifier.activate(logits), evidence, strict=True):
            spans = _spans(classifier, texts[row])
            found[row] |= {
                "prediction": labels[scores.argmax()],
                "probabilities": _by_label(labels, scores),
                "tokens": [
                    {"text": texts[row][start:end], "start": start, "end": end, "weights": _by_label(labels, total)}
                    for (start, end), total in _merged(spans, weights.T)
                ],
            }
    return found


def _by_label(labels: list[str], values: Scores) -> dict[str, float]:
    return dict(zip(labels, values.astype(float).round(6).tolist(), strict=True))


def _evidence(
    classifier: SentimentPipeline, texts: Sequence[str], contexts: Sequence[str] | None
) -> Iterator[tuple[list[int], Any, Scores, Scores]]:
    """Yield each batch's rows, inputs, logits and evidence (rows, labels, tokens)."""
    if not classifier.is_yanwai:
        raise InputError(
            "Only yanwai's own models show their evidence; distill this one into one with `yanwai distill`."
        )
    for rows, inputs, output in classifier.run(texts, contexts, output_evidence=True):
        yield rows.tolist(), inputs, output.logits.float().cpu().numpy(), output.evidence.float().cpu().numpy()


def _spans(classifier: SentimentPipeline, text: str) -> list[Span]:
    """Where each token stands in the text. Special tokens have empty spans, and the context's tokens come after."""
    if classifier.is_small:
        return [span for _, span in classifier.tokenizer.tokens_with_spans(text)]
    # One character for another keeps the offsets, and the tokenizer drops this one.
    text = "".join("\ufffd" if "\ud800" <= character <= "\udfff" else character for character in text)
    return classifier.tokenizer(text, return_offsets_mapping=True, verbose=False)["offset_mapping"]


def _merged(spans: list[Span], weights: Scores) -> list[tuple[Span, Scores]]:
    """Join the tokens that come from the same characters, as those of an unknown emoji's name do."""
    merged: list[tuple[Span, Scores]] = []
    for (start, end), weight in zip(spans, weights, strict=False):
        if merged and start < merged[-1][0][1] and start < end:
            (start, _), before = merged.pop()
            weight = weight + before
        if start < end:
            merged.append(((start, end), weight))
    return merged


def deciding_words(
    classifier: SentimentPipeline, texts: Sequence[str], contexts: Sequence[str] | None = None
) -> tuple[Scores, list[str | None]]:
    """Give the logits, and for each text its strongest words for the predicted label, as they were written."""
    all_logits = np.full((len(texts), len(classifier.labels)), np.nan, dtype=np.float32)
    words: list[str | None] = [None] * len(texts)
    token = classifier.tokenizer._convert_id_to_token
    for rows, inputs, logits, evidence in _evidence(classifier, texts, contexts):
        all_logits[rows] = logits
        weights = evidence[np.arange(len(rows)), logits.argmax(axis=1)]
        weights[inputs["attention_mask"].cpu().numpy() == 0] = -np.inf
        ids = inputs["input_ids"].cpu().numpy()
        # A comma can carry its clause's state, but tells a reader nothing.
        strong = np.unique(np.take_along_axis(ids, np.argsort(-weights, axis=1)[:, : 3 * _DECIDING_WORDS], axis=1))
        worded = np.isin(ids, [index for index in strong.tolist() if _IS_WORD(token(index))]) & (weights > -np.inf)
        weights[~worded & worded.any(axis=1, keepdims=True)] = -np.inf
        places = np.argsort(-weights, axis=1)[:, :_DECIDING_WORDS]
        top = np.take_along_axis(weights, places, axis=1)
        counts = np.maximum((top >= _DECIDING_SHARE * top[:, :1]).sum(axis=1), 1).tolist()
        top_ids = np.take_along_axis(ids, places, axis=1).tolist()
        for row, row_ids, row_places, count in zip(rows, top_ids, places.tolist(), counts, strict=True):
            text = texts[row]
            chosen = list(map(token, row_ids[:count]))
            # Tracing the cleaning is slow, and needed only where it changed a word.
            if not all(map(text.__contains__, chosen)):
                spans = _spans(classifier, text)
                chosen = [text[slice(*spans[place])] for place in row_places[:count] if place < len(spans)]
            words[row] = " ".join(dict.fromkeys(filter(None, chosen)))
    return all_logits, words
