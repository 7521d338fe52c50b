"""Word vectors that share their characters' while a student trains, so that a rare word learns from its kin."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

_LONGEST = 4
_is_han_word = re.compile(f"[\u4e00-\u9fff]{{2,{_LONGEST}}}").fullmatch


class _SharingTable(nn.Embedding):
    """Has two rows for each token: its own, and what it adds to the words that it is a character of."""

    def __init__(self, table: Tensor, ids: dict[str, int]) -> None:
        super().__init__(2 * len(table), table.shape[1], _weight=torch.vstack([table, torch.zeros_like(table)]))
        rows, shares = torch.zeros(len(table), 1 + _LONGEST, dtype=torch.long), torch.zeros(len(table), 1 + _LONGEST)
        for token, index in ids.items():
            parts = [ids[part] for part in token if part in ids] if _is_han_word(token) else [index]
            rows[index, : 1 + len(parts)] = torch.tensor([index, *(len(table) + part for part in parts)])
            # Under Adam, a share of 2 is twice the learning rate.
            shares[index, : 1 + len(parts)] = torch.tensor([1, *(2 / len(parts) ** 0.5 for _ in parts)])
        self.rows, self.shares = nn.Buffer(rows, persistent=False), nn.Buffer(shares, persistent=False)

    def forward(self, ids: Tensor) -> Tensor:
        distinct, places = ids.unique(return_inverse=True)
        vectors = (super().forward(self.rows[distinct]) * self.shares[distinct, :, None]).sum(dim=1)
        return functional.embedding(places, vectors)


@contextmanager
def sharing_characters(model: Any, tokenizer: Any) -> Iterator[None]:
    """Afterwards the model has a plain table of the sums, so using it costs nothing."""
    plain = model.get_input_embeddings()
    sharing = _SharingTable(plain.weight.detach(), tokenizer.get_vocab()).to(model.device)
    model.set_input_embeddings(sharing)
    yield
    plain.weight.data = sharing(torch.arange(len(plain.weight), device=model.device)).detach()
    model.set_input_embeddings(plain)
