"""The one path from text to prediction."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from transformers import TextClassificationPipeline
from transformers.pipelines.text_classification import ClassificationFunction, sigmoid, softmax

from ..errors import InputError, listing
from ..files import saving_weights
from ..limits import check_lengths
from ..progress import quiet_transformers
from ..tokenization.cleaning import as_text
from .encoding import Encoded, Rows, encode

Scores = NDArray[np.float32]

# Enough text to sort into even batches, and little enough that memory stays flat.
_CHUNK_CHARACTERS = 400_000
_SMALL_BATCH_TOKENS = 8192
_SMALL_BATCH_ROWS = 16  # a step of a recurrent layer costs about the same for fewer
_LARGE_BATCH_TOKENS = 1536


class SentimentPipeline(TextClassificationPipeline):
    """A text-classification pipeline that sorts by length, batches, and takes any iterable of texts.

    A row with nothing to read (empty, missing, or a bare URL) keeps its place, with None as its label and score.
    """

    model: Any
    tokenizer: Any

    @property
    def labels(self) -> list[str]:
        """The model's labels, in the order of its logits."""
        return [label for _, label in sorted(self.model.config.id2label.items())]

    @property
    def is_yanwai(self) -> bool:
        """Whether the model is one of yanwai's, which give evidence. A checkpoint's own code has other classes."""
        return hasattr(self.model, "token_evidence")

    @property
    def is_small(self) -> bool:
        """Whether the model runs on yanwai's tokenizer, and so is not a transformer."""
        return hasattr(self.tokenizer, "encode_flat")

    def check_model_type(self, supported_models: Any) -> None:
        """Any model that gives logits will do. The stock check logs a page about one that is not registered."""

    def __call__(self, inputs: Any, **kwargs: Any) -> list[Any]:  # type: ignore[override]
        """Label a text, or an iterable of texts or of `{"text": ..., "text_pair": ...}`.

        `top_k`, `function_to_apply`, `batch_size` and `max_length` mean what they do in the stock pipeline.
        """
        batch_size = kwargs.pop("batch_size", self._batch_size)
        reading, _, shaping = self._sanitize_parameters(**kwargs)
        reading, shaping = self._preprocess_params | reading, self._postprocess_params | shaping
        if unknown := reading.keys() - {"max_length", "truncation", "padding"}:
            raise TypeError(f"The pipeline has no option {listing(sorted(unknown))}.")
        single = isinstance(inputs, str | bytes | Mapping) or not isinstance(inputs, Iterable)
        texts, contexts = split_inputs([inputs] if single else inputs)
        logits = self.logits(texts, contexts, batch_size=batch_size, max_length=reading.get("max_length"))
        scores, labels = self.activate(logits, shaping.get("function_to_apply")), self.labels
        results: list[Any]
        if "top_k" not in shaping:
            best = zip(scores.argmax(axis=1).tolist(), scores.max(axis=1).tolist(), strict=True)
            results = [{"label": labels[index], "score": score} for index, score in best]
        else:
            ranks = np.argsort(-scores, axis=1, kind="stable")[:, : shaping["top_k"]].tolist()
            results = [
                [{"label": labels[index], "score": row[index]} for index in rank]
                for row, rank in zip(scores.tolist(), ranks, strict=True)
            ]
        for row in np.isnan(logits[:, 0]).nonzero()[0]:
            results[row] = [] if "top_k" in shaping else {"label": None, "score": None}
        return results[0] if single and "top_k" in kwargs else results

    def probabilities(self, texts: Iterable[Any]) -> Scores:
        """Give an array (texts, labels), with NaN in the rows that have nothing to read."""
        return self.activate(self.logits(*split_inputs(texts)))

    def activate(self, logits: Scores, function: ClassificationFunction | None = None) -> Scores:
        """Turn logits into scores as the stock pipeline does."""
        problem = self.model.config.problem_type
        if function == ClassificationFunction.NONE or (function is None and problem == "regression"):
            return logits
        independent = problem == "multi_label_classification" or logits.shape[1] == 1
        if function == ClassificationFunction.SIGMOID or (function is None and independent):
            return sigmoid(logits)
        return softmax(logits)

    def logits(self, texts: Sequence[str], contexts: Sequence[str] | None = None, **options: Any) -> Scores:
        """Give an array (texts, labels), with NaN in the rows that have nothing to read."""
        logits = np.full((len(texts), self.model.config.num_labels), np.nan, dtype=np.float32)
        for rows, _, output in self.run(texts, contexts, **options):
            logits[rows] = output.logits.float().cpu().numpy()
        return logits

    def run(
        self,
        texts: Sequence[str],
        contexts: Sequence[str] | None = None,
        *,
        batch_size: int | None = None,
        max_length: int | None = None,
        **model_options: bool,
    ) -> Iterator[tuple[Rows, dict[str, torch.Tensor], Any]]:
        """Run the model batch by batch, and yield the texts' row numbers, the model's inputs and its output."""
        check_lengths(texts)
        if self.model.training:
            self.model.eval()
        max_tokens = _SMALL_BATCH_TOKENS if self.is_small else _LARGE_BATCH_TOKENS
        if self.device.type != "cpu":
            max_tokens *= 16
        for start, encoded in self._encode_chunks(texts, contexts, max_length or self._length_limit()):
            for rows in encoded.batches(max_tokens, batch_size, _SMALL_BATCH_ROWS if self.is_small else 1):
                inputs = {name: tensor.to(self.device) for name, tensor in encoded.pad(rows).items()}
                with torch.inference_mode():
                    output = self.model(**inputs, **model_options)
                    if not output.logits.isfinite().all():
                        raise InputError("The model's scores are not finite, so its weights are damaged; retrain it.")
                yield rows + start, inputs, output

    def _encode_chunks(
        self, texts: Sequence[str], contexts: Sequence[str] | None, max_length: int | None
    ) -> Iterator[tuple[int, Encoded]]:
        ends = np.cumsum([len(text) + 1 for text in texts])
        start = 0
        while start < len(texts):
            end = int(np.searchsorted(ends, ends[start] + _CHUNK_CHARACTERS))
            yield start, encode(self.tokenizer, texts[start:end], contexts and contexts[start:end], max_length)
            start = end

    def _length_limit(self) -> int | None:
        """yanwai's own models read a whole text; another model reads as much as it has positions for."""
        if self.is_yanwai:
            return None
        return min(self.tokenizer.model_max_length, getattr(self.model.config, "max_position_embeddings", 512))

    def save_pretrained(self, save_directory: Any, **kwargs: Any) -> None:
        """Write a complete checkpoint, with its code and its model card."""
        from ..publishing.cards import save_card

        with quiet_transformers(), saving_weights(save_directory):
            super().save_pretrained(save_directory, **kwargs)
        if self.is_yanwai:
            save_card(self.model, save_directory)


def as_pipeline(model: Any, tokenizer: Any, device: torch.device) -> SentimentPipeline:
    return SentimentPipeline(model=model, tokenizer=tokenizer, device=device, task="text-classification")


def split_inputs(inputs: Iterable[Any]) -> tuple[list[str], list[str] | None]:
    """Read any values as texts, and as contexts where they are dicts with a `text_pair`."""
    if hasattr(inputs, "columns") or hasattr(inputs, "column_names"):
        raise InputError("Give the table's text column, not the whole table; or use yanwai.predict for tables.")
    values = inputs.to_pylist() if hasattr(inputs, "to_pylist") else list(inputs)
    if set(map(type, values)) <= {str}:
        return values, None
    texts = [as_text(value["text"] if isinstance(value, Mapping) else value) for value in values]
    contexts = [as_text(value.get("text_pair")) if isinstance(value, Mapping) else "" for value in values]
    return texts, contexts if any(contexts) else None
