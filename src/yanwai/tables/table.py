"""A table as every reader gives it."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any

Batch = list[Sequence[Any]]  # one sequence of values for each column

BATCH_ROWS = 4096


@dataclass
class Table:
    """Column names, and a function that reads the rows from the start, a batch at a time.

    Args:
        name: What to call the table in messages.
        schema: The Arrow types, where the source has them.
        repeatable: False for a stream, whose rows can be read only once.
    """

    name: str
    columns: list[str]
    batches: Callable[[], Iterator[Batch]]
    schema: Any = None
    repeatable: bool = True

    def sample(self) -> Batch:
        """The first rows, by which the columns are told apart."""
        return next(self.batches(), [[] for _ in self.columns])

    def read(self, *indices: int) -> list[list[Any]]:
        """Read some whole columns."""
        values: list[list[Any]] = [[] for _ in indices]
        for batch in self.batches():
            for column, index in zip(values, indices, strict=True):
                column.extend(batch[index])
        return values


def chunks(items: Iterable[Any]) -> Iterator[list[Any]]:
    remaining = iter(items)
    while chunk := list(islice(remaining, BATCH_ROWS)):
        yield chunk


def distinct_names(names: Sequence[str]) -> list[str]:
    """Number the repeats, for formats that keep one value for each name."""
    taken: list[str] = []
    for name in names:
        candidate, number = name, 1
        while candidate in taken or (number > 1 and candidate in names):
            number += 1
            candidate = f"{name}_{number}"
        taken.append(candidate)
    return taken
