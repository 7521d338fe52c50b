"""Cleaning, segmenting and the tokenizer. These files travel inside every checkpoint."""

from typing import TYPE_CHECKING, Any

from .cleaning import Cleaner

if TYPE_CHECKING:
    from .tokenization_yanwai import YanwaiTokenizer

__all__ = ["Cleaner", "YanwaiTokenizer"]


def __getattr__(name: str) -> Any:
    # On first use, so that reading and checking a table does not wait for transformers.
    if name != "YanwaiTokenizer":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from .tokenization_yanwai import YanwaiTokenizer

    return YanwaiTokenizer
