"""Tokenized texts stored end to end, from which padded batches are cut."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray

from ..limits import check_lengths
from ..tokenization import Cleaner

Rows = NDArray[np.int64]

LONGEST_CUT = 512


@dataclass
class Encoded:
    """The model's inputs for many texts. A text with nothing to read has length 0."""

    columns: dict[str, Rows]
    lengths: Rows
    pad_id: int

    @cached_property
    def starts(self) -> Rows:
        return self.lengths.cumsum() - self.lengths

    def row(self, index: int) -> dict[str, Rows]:
        start = self.starts[index]
        return {name: flat[start : start + self.lengths[index]] for name, flat in self.columns.items()}

    def cut(self, max_length: int, side: str) -> "Encoded":
        """Drop what each text has beyond `max_length` tokens, from its "left" or "right" side."""
        lengths = np.minimum(self.lengths, max_length)
        firsts = self.starts + (self.lengths - lengths if side == "left" else 0)
        places = np.arange(lengths.sum()) + np.repeat(firsts - (lengths.cumsum() - lengths), lengths)
        return Encoded({name: flat[places] for name, flat in self.columns.items()}, lengths, self.pad_id)

    def pad(self, rows: Rows) -> dict[str, torch.Tensor]:
        """Give some rows as tensors, padded on the right."""
        lengths = self.lengths[rows, None]
        steps = np.arange(lengths.max())
        mask = steps < lengths
        places = self.starts[rows, None] + steps
        batch = {
            name: np.where(mask, flat.take(places, mode="clip"), self.pad_id if name == "input_ids" else 0)
            for name, flat in self.columns.items()
        }
        batch["attention_mask"] = mask.astype(np.int64)
        return {name: torch.from_numpy(array) for name, array in batch.items()}

    def batches(self, max_tokens: int, max_rows: int | None = None, wanted_rows: int = 1) -> Iterator[Rows]:
        """Group the rows that have tokens by length, so that one huge text is never padded against short ones.

        To reach `wanted_rows`, a batch of long texts may hold four times `max_tokens`.
        """
        order = np.argsort(-self.lengths, kind="stable")[: np.count_nonzero(self.lengths)]
        start = 0
        while start < len(order):
            longest = int(self.lengths[order[start]])
            count = max(1, max_tokens // longest, min(wanted_rows, 4 * max_tokens // longest))
            count = min(count, max_rows or count)
            yield order[start : start + count]
            start += count


def suggested_cut(lengths: np.ndarray) -> int:
    """The 95th percentile of the texts' lengths in tokens, within what is worth cutting and can be trained on."""
    return int(np.clip(np.percentile(lengths, 95), 16, LONGEST_CUT))


def encode(
    tokenizer: Any, texts: Sequence[str], contexts: Sequence[str] | None = None, max_length: int | None = None
) -> Encoded:
    """Tokenize texts, each with its context if there are any, and cut them to `max_length` tokens if one is given."""
    check_lengths(texts)
    check_lengths(contexts or ())
    # By its method, since a tokenizer loaded from a checkpoint's own code is of another class.
    is_yanwai = hasattr(tokenizer, "encode_flat")
    if is_yanwai:
        ids, lengths = tokenizer.encode_flat(texts)
        if contexts is None:
            whole = Encoded({"input_ids": ids}, lengths, tokenizer.pad_token_id)
            return whole if max_length is None else whole.cut(max_length, tokenizer.truncation_side)
        readable = lengths > 0
    else:
        readable = np.array([bool(line.strip()) for line in Cleaner().clean_each(texts)])

    def chosen(side: Sequence[str]) -> list[str]:
        # Fast tokenizers refuse lone surrogates.
        return [side[row].encode(errors="ignore").decode() for row in readable.nonzero()[0]]

    lengths = np.zeros(len(texts), dtype=np.int64)
    if not readable.any():
        return Encoded({"input_ids": lengths[:0]}, lengths, 0)
    found = tokenizer(
        chosen(texts),
        contexts and chosen(contexts),
        truncation=max_length is not None,
        max_length=max_length,
        return_attention_mask=False,
        return_token_type_ids=True if is_yanwai and contexts else None,
        verbose=False,
    )
    lengths[readable] = list(map(len, found["input_ids"]))
    columns = {name: np.fromiter(chain.from_iterable(rows), np.int64) for name, rows in found.items()}
    return Encoded(columns, lengths, tokenizer.pad_token_id or 0)
