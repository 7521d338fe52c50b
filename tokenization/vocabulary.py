"""From words to ids, with characters as the fallback."""

import re
import struct
from collections import Counter
from collections.abc import Iterable, Mapping

import numpy as np
from numpy.typing import NDArray

from .emoji_tags import TAG
from .segmenting import cut

PAD, UNKNOWN, SEPARATOR = SPECIAL_TOKENS = ("[PAD]", "[UNK]", "[SEP]")

Ids = NDArray[np.int64]

_LINE_END = -1
_pack = struct.Struct("=q").pack
_is_tag = re.compile(TAG).fullmatch


class WordTable(dict[str, bytes]):
    """Each word's ids as packed bytes, so that a whole batch is looked up and joined without a Python loop."""

    def __init__(self, ids: Mapping[str, int], unknown_id: int, dropped: Iterable[str]) -> None:
        super().__init__(zip(ids, map(_pack, ids.values()), strict=True))
        self.unknown = _pack(unknown_id)
        self.dropped = frozenset(dropped)
        self.update({" ": b"", "\n": _pack(_LINE_END)})

    def __missing__(self, word: str) -> bytes:
        if len(word) == 1:
            return b"" if word.isspace() else self.unknown
        return b"".join(map(self.__getitem__, self._parts(word)))

    @staticmethod
    def _parts(word: str) -> Iterable[str]:
        return ["[", *cut(word[1:-1]), "]"] if word[0] == "[" and _is_tag(word) else word

    def pieces(self, word: str) -> list[str]:
        """Split a word as its lookup does. The pieces join to give the word again."""
        if word in self or len(word) == 1:
            return [word]
        return [piece for part in self._parts(word) for piece in self.pieces(part)]

    def encode_lines(self, words: list[str]) -> tuple[Ids, Ids]:
        """Give the ids of all lines end to end, and the number in each line."""
        if self.dropped:
            words = [word for word in words if word not in self.dropped]
        ids = np.frombuffer(b"".join(map(self.__getitem__, words)), dtype=np.int64)
        is_end = ids == _LINE_END
        ends = np.concatenate([[-1], is_end.nonzero()[0], [len(ids)]])
        return ids[~is_end], ends[1:] - ends[:-1] - 1


def choose_tokens(counts: Counter[str], max_words: int, min_count: int) -> list[str]:
    """Take the most frequent words, and the frequent characters for the other words to fall back on."""
    characters: Counter[str] = Counter()
    for word, count in counts.items():
        for character in word:
            characters[character] += count
    words = [word for word, count in counts.most_common() if count >= min_count and len(word) > 1][:max_words]
    chosen = [character for character, count in characters.most_common() if count >= min_count] + words
    return [token for token in chosen if not token.isspace() and token not in SPECIAL_TOKENS]
