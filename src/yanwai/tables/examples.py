"""Texts with their labels."""

import random
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ..errors import InputError
from ..limits import check_labels, check_lengths
from ..tokenization.cleaning import Cleaner
from .cells import as_text
from .columns import label_column, named_column, text_column
from .labels import label_key, renaming, spelling, unify
from .reading import ReadOptions, read_table
from .table import Table


class ExampleOptions(ReadOptions, total=False):
    """How to read labelled rows, beside `ReadOptions`.

    Args:
        label_column: The name of the column with the labels.
        labels: New names for labels, as a dict or as "0=negative,1=positive".
    """

    label_column: str | None
    labels: str | Mapping[Any, str] | None


@dataclass
class Examples:
    """The usable rows of a table, and a count of the others by what they lack."""

    texts: list[str]
    labels: list[str]
    contexts: list[str] | None = None
    skipped: Counter[str] = field(default_factory=Counter)

    def __len__(self) -> int:
        return len(self.texts)

    def take(self, rows: Sequence[int]) -> "Examples":
        texts, labels = [self.texts[row] for row in rows], [self.labels[row] for row in rows]
        return Examples(texts, labels, self.contexts and [self.contexts[row] for row in rows])

    def sample(self, most: int) -> "Examples":
        return self if len(self) <= most else self.take(random.Random(0).sample(range(len(self)), most))

    def ids(self, labels: Sequence[str]) -> np.ndarray:
        """Each row's label as its place in `labels`."""
        places = {label: index for index, label in enumerate(labels)}
        return np.array([places[label] for label in self.labels], dtype=np.int64)


def text_keys(texts: Iterable[str]) -> list[str]:
    """What is left of each text for a model to read. Texts with the same key are duplicates."""
    return ["".join(line.split()) for line in Cleaner().clean_each(texts)]


def check_option_names(options: Mapping[str, Any], kind: type) -> None:
    if unknown := options.keys() - kind.__annotations__.keys():
        raise TypeError(f"There is no argument {sorted(unknown)[0]!r}.")


def read_examples(sources: Sequence[Any], options: Mapping[str, Any]) -> Examples:
    """Read the files or tables of one split."""
    check_option_names(options, ExampleOptions)
    renamed = renaming(options.get("labels"))
    texts: list[str] = []
    labels: list[str] = []
    contexts: list[str] = []
    for source in sources:
        table = read_table(source, options, labelled=True)
        found = [list(map(as_text, column)) for column in table.read(*_columns(table, options))]
        for column in found:
            check_lengths(column)
        texts, labels, contexts = texts + found[0], labels + found[1], contexts + (found[2] if found[2:] else [])
    names = {value: renamed.get(label_key(value), spelling(value)) for value in set(labels)}
    labels = [names[value] for value in labels]
    lacks = [
        "no_text" if not key else "" if label else "no_label"
        for key, label in zip(text_keys(texts), labels, strict=True)
    ]
    examples = Examples(texts, labels, contexts or None).take([row for row, lack in enumerate(lacks) if not lack])
    examples.skipped.update(filter(None, lacks))
    if not examples:
        raise InputError(f"{table.name} has no row with both a text and a label.")
    (examples.labels,) = unify(examples.labels)
    check_labels(set(examples.labels), table.name)
    return examples


def _columns(table: Table, options: Mapping[str, Any]) -> list[int]:
    """The places of the text, the label and, if one is named, the context."""
    context = [named_column(table, options["context_column"])] if options.get("context_column") else []
    label = [named_column(table, options["label_column"])] if options.get("label_column") else []
    text = text_column(table, options.get("text_column"), label + context)
    return [text, *(label or [label_column(table, None, [text, *context])]), *context]


def read_texts(source: Any, column: str | None, encoding: str | None) -> list[str]:
    """Read unlabelled texts. `column` names their column where the source has several."""
    table = read_table(source, {"encoding": encoding})
    (values,) = table.read(text_column(table, column if len(table.columns) > 1 else None))
    texts = list(map(as_text, values))
    check_lengths(texts)
    return texts
