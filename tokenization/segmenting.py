"""Segmenting cleaned text into words."""

import re
import warnings
from collections.abc import Callable, Iterable
from functools import cache, partial

from .emoji_tags import TAG

# Function words only. Negations, degree words and contrast words decide polarity, so none is listed.
STOP_WORDS = frozenset(
    "的 地 得 之 着 和 与 及 以及 或 或者 而且 并且 在 于 从 向 对于 关于 由于 因为 所以 因此 把 将 以 为 为了 "
    "这 那 这个 那个 这些 那些 这里 那里 其 其中 此 该 各 每 某 个 一个 一些 等 等等 所 是 我 你 他 她 它 "
    "我们 你们 他们 她们 它们 自己 然后 于是 就是 以后 之后 之前".split()
)


@cache
def _cutter() -> Callable[[str], list[str]]:
    """Give jieba's segmenter. Its HMM is off: the words that it guesses would fall back to characters anyway."""
    try:
        import rjieba

        return partial(rjieba.cut, hmm=False)
    except ImportError:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            import jieba

        # Filled directly, since `initialize` logs and writes a cache into the shared temporary folder.
        private = jieba.Tokenizer()
        private.FREQ, private.total = private.gen_pfdict(private.get_dict_file())
        private.initialized = True
        return partial(private.lcut, HMM=False)


def cut(text: str) -> list[str]:
    """Segment with the dictionary alone. The words join to give the text again."""
    return _cutter()(text)


def whole_word_pattern(words: Iterable[str]) -> re.Pattern[str]:
    """Match what must stay one token: emoji tags, and the given words, longest first."""
    longest_first = sorted(filter(None, set(words)), key=lambda word: (-len(word), word))
    return re.compile(f"({'|'.join([TAG, *map(re.escape, longest_first)])})")


def segment(text: str, whole_words: re.Pattern[str]) -> list[str]:
    """Segment around the matches of `whole_words`, so that no shared dictionary is ever changed."""
    parts = whole_words.split(text)
    words = cut(parts[0])
    for whole, rest in zip(parts[1::2], parts[2::2], strict=True):
        words.append(whole)
        if rest:
            words += cut(rest)
    return words
