"""Cleaning, segmenting and the tokenizer. These files travel inside every checkpoint."""

from .cleaning import Cleaner
from .tokenization_yanwai import YanwaiTokenizer

__all__ = ["Cleaner", "YanwaiTokenizer"]
