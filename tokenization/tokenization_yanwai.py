"""The tokenizer: cleaning, segmenting and ids behind the interface of transformers."""

import json
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import asdict, fields
from functools import cached_property
from itertools import accumulate, islice, pairwise
from pathlib import Path
from typing import Any, Self

import numpy as np
from tokenizers.models import WordLevel
from transformers import BatchEncoding, PreTrainedTokenizer
from transformers.tokenization_utils_base import TruncationStrategy
from transformers.utils import PaddingStrategy

from .cleaning import Cleaner, Span, as_text
from .segmenting import STOP_WORDS, segment, whole_word_pattern
from .vocabulary import PAD, SEPARATOR, SPECIAL_TOKENS, UNKNOWN, Ids, WordTable, choose_tokens

# Part of the tokenizer's state, so that `datasets.map` drops its cached ids when the rules change.
CLEANING_VERSION = 1

_CORPUS_CHUNK = 2048


class YanwaiTokenizer(PreTrainedTokenizer):
    """A jieba tokenizer for social text, which saves its cleaning settings with the checkpoint.

    Args:
        vocab_file: A JSON object from token to id.
        tokens: The vocabulary as a list, without the special tokens, in place of `vocab_file`.
        user_words: Words that always stay one token.
        drop_stop_words: Whether to leave out function words.
        **kwargs: The switches of `Cleaner`, and the options of `PreTrainedTokenizer`.
    """

    vocab_files_names = {"vocab_file": "vocab.json"}
    model_input_names = ["input_ids", "attention_mask"]
    _auto_class = "AutoTokenizer"

    def __init__(
        self,
        vocab_file: str | None = None,
        *,
        tokens: Iterable[str] | None = None,
        user_words: Iterable[str] = (),
        drop_stop_words: bool = False,
        **kwargs: Any,
    ) -> None:
        self.cleaner = Cleaner(**{field.name: kwargs[field.name] for field in fields(Cleaner) if field.name in kwargs})
        self.cleaning_version = CLEANING_VERSION
        self.drop_stop_words = drop_stop_words
        self.user_words: list[str] = []
        if vocab_file is not None:
            vocab = WordLevel.read_file(vocab_file)
            self._tokens = sorted(vocab, key=vocab.__getitem__)
        elif tokens is not None:
            self._tokens = list(dict.fromkeys([*SPECIAL_TOKENS, *tokens]))
        else:
            raise ValueError("The tokenizer has no vocabulary: vocab.json is missing, and no tokens were given.")
        self._ids = {token: index for index, token in enumerate(self._tokens)}
        defaults = {
            "pad_token": PAD,
            "unk_token": UNKNOWN,
            "sep_token": SEPARATOR,
            "truncation_side": "left",  # the verdict tends to stand at the end
            "model_max_length": 100_000,
        }
        super().__init__(user_words=[], drop_stop_words=drop_stop_words, **defaults | asdict(self.cleaner) | kwargs)
        self.add_user_words(user_words)

    @classmethod
    def from_corpus(cls, texts: Iterable[str], *, max_words: int = 80_000, min_count: int = 2, **settings: Any) -> Self:
        """Build a tokenizer whose vocabulary is the corpus's frequent words and characters."""
        counts = cls(tokens=[], **settings).count_words(texts)
        return cls(tokens=choose_tokens(counts, max_words, min_count), **settings)

    def count_words(self, texts: Iterable[str]) -> Counter[str]:
        """Count the words of a corpus, whether or not the vocabulary has them."""
        counts: Counter[str] = Counter()
        remaining = iter(texts)
        while chunk := list(islice(remaining, _CORPUS_CHUNK)):
            counts.update(self._words(chunk))
        return Counter({word: count for word, count in counts.items() if not word.isspace()})

    def add_words(self, words: Iterable[str]) -> list[str]:
        """Give ids to cleaned words without changing how text is segmented. Returns the new ones."""
        known = self.get_vocab()
        new = [word for word in dict.fromkeys(words) if word and word not in known]
        if new:
            # Added tokens hold the ids after the vocabulary's, and must keep them.
            self._tokens = [*sorted(known, key=known.__getitem__), *new]
            self._ids = {token: index for index, token in enumerate(self._tokens)}
            self._update_total_vocab_size()
        self._forget_lookups()
        return new

    def add_user_words(self, words: Iterable[str]) -> list[str]:
        """Make each word one token. Returns those that need new rows in the model's embeddings."""
        self.user_words = list(dict.fromkeys([*self.user_words, *words]))
        return self.add_words(map(self.cleaner, self.user_words)) if self.user_words else []

    def _add_tokens(self, new_tokens: Any, special_tokens: bool = False) -> int:
        self._forget_lookups()
        return super()._add_tokens(new_tokens, special_tokens)

    def _forget_lookups(self) -> None:
        vars(self).pop("_lookups", None)

    def __getstate__(self) -> dict[str, Any]:
        # Without the lookups, the state and so the fingerprint in `datasets` is the same before and after use.
        return {name: value for name, value in vars(self).items() if name != "_lookups"}

    @cached_property
    def _lookups(self) -> tuple[re.Pattern[str], WordTable]:
        # A literal "[PAD]" in a text stays text, so the special tokens are not in the table.
        added = {self.cleaner(word): i for word, i in self.get_added_vocab().items() if word not in SPECIAL_TOKENS}
        whole = [*map(self.cleaner, self.user_words), *added]
        dropped = STOP_WORDS.difference(whole) if self.drop_stop_words else ()
        table = WordTable(self._ids | added, self._ids[UNKNOWN], dropped)
        for token in SPECIAL_TOKENS:
            del table[token]
        return whole_word_pattern(whole), table

    def _words(self, texts: Iterable[str]) -> list[str]:
        return segment(self.cleaner.clean_lines(texts), self._lookups[0])

    def encode_flat(self, texts: Sequence[str]) -> tuple[Ids, Ids]:
        """The fast path: the ids of all texts end to end, and each text's length, which is 0 if it has no tokens."""
        ids, lengths = self._lookups[1].encode_lines(self._words(texts))
        return ids, lengths[: len(texts)]

    def tokens_with_spans(self, text: str) -> list[tuple[str, Span]]:
        """Give each token with its start and end in the original text."""
        whole_words, table = self._lookups
        cleaned, spans = self.cleaner.trace(text)
        found, start = [], 0
        for word in segment(cleaned, whole_words):
            for piece in table.pieces(word):
                if not piece.isspace() and word not in table.dropped:
                    found.append((piece, (spans[start][0], spans[start + len(piece) - 1][1])))
                start += len(piece)
        return found

    def tokenize(self, text: str, **kwargs: Any) -> list[str]:  # type: ignore[override]
        return [token for token, _ in self.tokens_with_spans(as_text(text))]

    def __call__(self, text: Any = None, text_pair: Any = None, *args: Any, **kwargs: Any) -> BatchEncoding:
        return super().__call__("" if text is None else text, text_pair, *args, **kwargs)

    def _encode_plus(  # type: ignore[override]
        self,
        text: Any,
        text_pair: Any = None,
        *,
        padding_strategy: PaddingStrategy = PaddingStrategy.DO_NOT_PAD,
        truncation_strategy: TruncationStrategy = TruncationStrategy.DO_NOT_TRUNCATE,
        max_length: int | None = None,
        return_tensors: str | None = None,
        **options: Any,
    ) -> BatchEncoding:
        for name in ("is_split_into_words", "return_overflowing_tokens"):
            if options.get(name):
                raise ValueError(f"This tokenizer takes whole texts and does not support {name}.")
        batched = isinstance(text, Iterable) and not isinstance(text, str | bytes)
        texts, pairs = (list(text), text_pair) if batched else ([text], [text_pair])
        if text_pair is None:
            pairs = [entry[1] if isinstance(entry, list | tuple) else None for entry in texts]
            texts = [entry[0] if isinstance(entry, list | tuple) else entry for entry in texts]
        elif isinstance(pairs, str) or len(pairs) != len(texts):
            raise ValueError("text_pair must hold one entry for each text.")
        texts, pairs = list(map(as_text, texts)), list(map(as_text, pairs))

        def join(firsts: list[Any], seconds: list[Any], separator: Any, filler: Any) -> list[Any]:
            # An empty text gives one token, since a recurrent layer needs a step.
            return [
                self._fit(first or [filler], second, separator, truncation_strategy, max_length)
                for first, second in zip(firsts, seconds, strict=True)
            ]

        separator = self._ids[SEPARATOR]
        ids = join(self._id_rows(texts), self._id_rows(pairs), separator, self._ids[UNKNOWN])
        columns: dict[str, tuple[list[Any], Any]] = {"input_ids": (ids, self._ids[PAD])}
        if options.get("return_attention_mask") is not False:
            columns["attention_mask"] = ([[1] * len(row) for row in ids], 0)
        if options.get("return_token_type_ids"):
            columns["token_type_ids"] = ([list(accumulate(int(i == separator) for i in row)) for row in ids], 0)
        if options.get("return_special_tokens_mask"):
            columns["special_tokens_mask"] = ([[int(i == separator) for i in row] for row in ids], 1)
        if options.get("return_offsets_mapping"):
            spans = [[[span for _, span in self.tokens_with_spans(t)] for t in side] for side in (texts, pairs)]
            columns["offset_mapping"] = (join(spans[0], spans[1], (0, 0), (0, 0)), (0, 0))

        width = 0
        if padding_strategy != PaddingStrategy.DO_NOT_PAD:
            longest = padding_strategy == PaddingStrategy.LONGEST
            width = max(map(len, ids), default=0) if longest else max_length or 0
            width += -width % (options.get("pad_to_multiple_of") or 1)
        on_left = (options.get("padding_side") or self.padding_side) == "left"
        data: dict[str, Any] = {name: _pad(rows, fill, width, on_left) for name, (rows, fill) in columns.items()}
        if options.get("return_length"):
            data["length"] = list(map(len, ids))
        if return_tensors is not None:
            return BatchEncoding({name: _array(rows) for name, rows in data.items()}, tensor_type=return_tensors)
        return BatchEncoding(data if batched else {name: rows[0] for name, rows in data.items()})

    def _id_rows(self, texts: list[str]) -> list[list[int]]:
        if not any(texts):
            return [[]] * len(texts)
        ids, lengths = self.encode_flat(texts)
        flat = ids.tolist()
        return [flat[start:end] for start, end in pairwise([0, *lengths.cumsum().tolist()])]

    def _fit(
        self, first: list[Any], second: list[Any], separator: Any, strategy: TruncationStrategy, limit: int | None
    ) -> list[Any]:
        excess = len(first) + len(second) + bool(second) - limit if limit else 0
        if excess > 0 and strategy != TruncationStrategy.DO_NOT_TRUNCATE:
            first, second, _ = self.truncate_sequences(first, second or None, excess, strategy)
        return [*first, separator, *second] if second else first

    def num_special_tokens_to_add(self, pair: bool = False) -> int:
        return int(pair)

    @property
    def vocab_size(self) -> int:
        return len(self._tokens)

    def get_vocab(self) -> dict[str, int]:
        return self._ids | self.get_added_vocab()

    def _convert_token_to_id(self, token: str) -> int:
        return self._ids.get(token, self._ids[UNKNOWN])

    def _convert_id_to_token(self, index: int) -> str:
        return self._tokens[index]

    def convert_tokens_to_string(self, tokens: list[str]) -> str:
        return "".join(tokens)

    def save_vocabulary(self, save_directory: str, filename_prefix: str | None = None) -> tuple[str]:
        path = Path(save_directory, f"{filename_prefix}-vocab.json" if filename_prefix else "vocab.json")
        path.write_text(json.dumps(self._ids, ensure_ascii=False, separators=(",", ":")), encoding="utf-8")
        return (str(path),)


def _pad(rows: list[list[Any]], fill: Any, width: int, on_left: bool) -> list[list[Any]]:
    if on_left:
        return [[fill] * (width - len(row)) + row for row in rows]
    return [row + [fill] * (width - len(row)) for row in rows]


def _array(rows: list[Any]) -> Any:
    """Convert here, since the base class walks every element in Python. Ragged rows are left to its error."""
    try:
        return np.array(rows, dtype=np.int64)
    except ValueError:
        return rows
