"""Finding the splits of a data set, and making a validation split where there is none."""

import os
import random
import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Unpack

from ..errors import InputError, first_line, listing
from .examples import ExampleOptions, Examples, read_examples, text_keys
from .labels import ordered, unify
from .reading import SUFFIXES

SPLIT_NAMES = {
    "train": ("train", "training", "训练集"),
    "validation": ("validation", "valid", "val", "dev", "验证集"),
    "test": ("test", "测试集"),
}
_MAX_VALIDATION_ROWS = 5000


@dataclass
class Splits:
    """What training needs. `skipped` counts the rows without a text or a label."""

    train: Examples
    validation: Examples
    labels: list[str]
    skipped: dict[str, int]


class DataSource:
    """`DATA` as the commands take it: one table, or named splits in a folder, on the Hub or in a dict."""

    def __init__(self, data: Any) -> None:
        self.name = os.fspath(data) if isinstance(data, str | os.PathLike) else "The data"
        self._folder = None
        if isinstance(data, str | os.PathLike):
            path = Path(data).expanduser()
            if (path / "state.json").exists():
                data = _from_disk(path)
            elif path.is_dir():
                self._folder = path
            elif isinstance(data, str) and _is_hub_id(data):
                data = _from_hub(data)
        self._data = data
        named = isinstance(data, Mapping) and any(name in data for names in SPLIT_NAMES.values() for name in names)
        self.has_splits = named or self._folder is not None

    def find(self, split: str) -> list[Any]:
        """The tables that make up a split, unread. Empty if there is none, as in a single table."""
        if not self.has_splits:
            return []
        names = SPLIT_NAMES.get(split, (split,))
        if self._folder is None:
            return [self._data[name] for name in names if name in self._data][:1]
        for name in names:
            if (self._folder / name / "state.json").exists():
                return [_from_disk(self._folder / name)]
        pattern = re.compile(f"({'|'.join(map(re.escape, names))})(-\\d+-of-\\d+.*)?", re.IGNORECASE)
        paths = [*self._folder.glob("*"), *self._folder.glob("data/*")]
        files = sorted(path for path in paths if path.suffix.lower() in SUFFIXES and pattern.fullmatch(path.stem))
        if len(files) > 1 and not all("-of-" in path.stem for path in files):
            raise InputError(f"{self.name} has several {split} files ({listing(f.name for f in files)}); keep one.")
        return files

    def require(self, split: str) -> list[Any]:
        """A split's tables, or the single table."""
        found = self.find(split) if self.has_splits else [self._data]
        if not found:
            raise InputError(f"{self.name} has no {split} split, such as {split}.csv; add one, or name a file.")
        return found


def _is_hub_id(name: str) -> bool:
    path = Path(name)
    is_local = path.exists() or path.parent.exists() or path.suffix.lower() in SUFFIXES
    return not is_local and bool(re.fullmatch(r"\w[\w.-]*/[\w.-]+", name, re.ASCII))


def _from_disk(folder: Path) -> Any:
    import datasets

    return datasets.load_from_disk(str(folder))


def _from_hub(name: str) -> Any:
    import datasets

    from ..progress import on_terminal

    if not on_terminal():
        datasets.disable_progress_bars()
    try:
        return datasets.load_dataset(name)
    except Exception as error:  # from a missing repository to a broken connection, with no common base
        raise InputError(f"{name} is not a file, nor a Hub data set that opens: {first_line(error)}") from error


def training_splits(
    data: Any, validation: Any, share: float | None, seed: int, **reading: Unpack[ExampleOptions]
) -> Splits:
    """Read the training and validation rows. A test split is never opened."""
    source = DataSource(data)
    train = read_examples(source.require("train"), reading)
    if len(set(train.labels)) < 2:
        raise InputError(f"Every training row has the label {train.labels[0]!r}; training needs two labels or more.")
    given = source.find("validation") if validation is None else DataSource(validation).require("validation")
    if given:
        held_out = read_examples(given, reading)
        skipped = train.skipped + held_out.skipped
        train.labels, held_out.labels = unify(train.labels, held_out.labels)
    else:
        skipped = train.skipped
        train, held_out = hold_out(train, share, seed)
    labels = ordered(train.labels)
    if unknown := set(held_out.labels).difference(labels):
        raise InputError(
            f"The validation rows have the label {listing(ordered(unknown))}, which no training row has "
            f"({listing(labels)}); correct it, or rename it with --labels."
        )
    return Splits(train, held_out, labels, dict(skipped))


def hold_out(examples: Examples, share: float | None, seed: int) -> tuple[Examples, Examples]:
    """Split off a share of each label's rows. Copies of a text stay on one side, and every label stays in training."""
    if share is None:
        share = min(max(0.1, min(0.2, 100 / len(examples))), _MAX_VALIDATION_ROWS / len(examples))
    copies: dict[str, list[int]] = {}
    for row, key in enumerate(text_keys(examples.texts)):
        copies.setdefault(key, []).append(row)
    groups = list(copies.values())
    random.Random(seed).shuffle(groups)
    left = Counter(examples.labels)
    owed = {label: max(1, round(share * count)) for label, count in left.items()}
    held: set[int] = set()
    for rows in groups:
        counts = Counter(examples.labels[row] for row in rows)
        if all(owed[label] > 0 and count < left[label] for label, count in counts.items()):
            held.update(rows)
            for label, count in counts.items():
                owed[label] -= count
                left[label] -= count
    if not held:
        raise InputError("There are too few different texts to keep some for validation; give each label two or more.")
    return examples.take([row for row in range(len(examples)) if row not in held]), examples.take(sorted(held))
