"""From a `datasets.Dataset` to padded batches of even length, without a Python loop over the rows."""

from collections.abc import Iterator
from uuid import uuid4

import numpy as np
import pyarrow as pa
import pyarrow.compute
import torch
from datasets import Dataset

from ..errors import InputError
from ..inference.encoding import Encoded, Rows

_TOKEN_COLUMNS = ("input_ids", "token_type_ids")
_BATCHES_SORTED_TOGETHER = 50


def to_dataset(encoded: Encoded, **columns: np.ndarray | None) -> Dataset:
    """Join tokenized texts with a value or a vector for each. Texts without tokens are left out."""
    offsets = np.concatenate([[0], encoded.lengths.cumsum()])
    arrays = {name: pa.LargeListArray.from_arrays(offsets, flat) for name, flat in encoded.columns.items()}
    for name, values in columns.items():
        if values is not None:
            flat = pa.array(values.ravel())
            arrays[name] = flat if values.ndim == 1 else pa.FixedSizeListArray.from_arrays(flat, values.shape[1])
    return Dataset(pa.table(arrays).filter(encoded.lengths > 0), fingerprint=uuid4().hex)


class RowStore(torch.utils.data.Dataset):
    """A tokenized data set in flat arrays, which gives a whole padded batch at a time."""

    def __init__(self, dataset: Dataset, pad_id: int) -> None:
        table = dataset.with_format("arrow")[:]
        table = table.rename_columns(["labels" if name == "label" else name for name in table.column_names])
        if not {"input_ids", "labels"} <= set(table.column_names):
            raise InputError("The data set needs the columns input_ids and labels; tokenize it with `map` first.")
        tokens = {name: _flat(table[name]).astype(np.int64) for name in _TOKEN_COLUMNS if name in table.column_names}
        lengths = pa.compute.list_value_length(table["input_ids"]).to_numpy().astype(np.int64)
        if "attention_mask" in table.column_names:  # padding from `map` is taken off again
            real = _flat(table["attention_mask"]).astype(bool)
            tokens = {name: flat[real] for name, flat in tokens.items()}
            lengths = np.add.reduceat(real.astype(np.int64), lengths.cumsum() - lengths)
        self.encoded = Encoded(tokens, lengths, pad_id)
        self.values = {
            name: torch.tensor(_flat(table[name])).view(len(table), -1).squeeze(1)
            for name in ("labels", "features")
            if name in table.column_names
        }

    def __len__(self) -> int:
        return len(self.encoded.lengths)

    def __getitems__(self, indices: list[int]) -> dict[str, torch.Tensor]:
        rows = np.array(indices)
        return self.encoded.pad(rows) | {name: values[rows] for name, values in self.values.items()}

    @property
    def classes(self) -> Rows:
        """Each row's label, or its likeliest one."""
        labels = self.values["labels"]
        return (labels if labels.ndim == 1 else labels.argmax(dim=1)).long().numpy()


def _flat(column: pa.ChunkedArray) -> np.ndarray:
    return (pa.compute.list_flatten(column) if pa.types.is_nested(column.type) else column).to_numpy()


class LengthBuckets(torch.utils.data.Sampler[int]):
    """A random order in which each batch holds rows of about one length. It depends on the seed and the epoch alone."""

    def __init__(self, rows: RowStore, *, batch_size: int, seed: int, balanced: bool) -> None:
        self.lengths, self.batch_size, self.seed, self.epoch = rows.encoded.lengths, batch_size, seed, 0
        self.chances = None
        if balanced:
            rarity = 1 / np.bincount(rows.classes)[rows.classes]
            self.chances = rarity / rarity.sum()

    def set_epoch(self, epoch: int) -> None:
        self.epoch = epoch

    def __len__(self) -> int:
        return len(self.lengths)

    def __iter__(self) -> Iterator[int]:
        generator = np.random.default_rng([self.seed, self.epoch])
        order = generator.choice(len(self), len(self), replace=self.chances is not None, p=self.chances)
        whole = len(order) - len(order) % self.batch_size
        groups = np.arange(whole) // (self.batch_size * _BATCHES_SORTED_TOGETHER)
        batches = order[np.lexsort((self.lengths[order[:whole]], groups))].reshape(-1, self.batch_size)
        return iter([*generator.permutation(batches).ravel().tolist(), *order[whole:].tolist()])
