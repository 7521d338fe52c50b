"""The limits on texts and labels."""

from collections.abc import Collection, Sequence

from .errors import InputError

MAX_CHARACTERS = 100_000
MAX_LABELS = 1000


def check_lengths(texts: Sequence[str], rows_before: int = 0) -> None:
    """Refuse a text past the limit, before any work is spent on it."""
    if max(map(len, texts), default=0) > MAX_CHARACTERS:
        row = next(row for row, text in enumerate(texts) if len(text) > MAX_CHARACTERS)
        raise InputError(
            f"Text {rows_before + row + 1:,} has {len(texts[row]):,} characters and the limit is "
            f"{MAX_CHARACTERS:,}; split it into shorter texts."
        )


def check_labels(labels: Collection[str], source: str) -> None:
    """Refuse a column of ids or measurements that was taken for labels."""
    if len(labels) > MAX_LABELS:
        raise InputError(
            f"{source} has {len(labels):,} different labels and the limit is {MAX_LABELS:,}; "
            "name the right column with --label-column."
        )
