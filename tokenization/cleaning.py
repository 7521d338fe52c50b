"""Cleaning of social text, as a list of substitutions that can also be traced back to the original."""

import html
import re
import unicodedata
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cache
from itertools import islice

import opencc

from .emoji_tags import EMOJI, TAG, tag_for

Span = tuple[int, int]
Step = tuple[re.Pattern[str], str | Callable[[re.Match[str]], str]]

_CHUNK_TEXTS = 4096

# A batch is cleaned as one string with a line for each text, so no pattern may match across "\n".
# Every repeat is bounded or cannot fail, which keeps the time linear.
_ENTITY = r"&(?:amp;){0,3}(?:#[0-9]{1,7}|#[xX][0-9a-fA-F]{1,6}|[a-zA-Z]{2,8});"
_INVISIBLE = (
    "[\0-\x08\x0e-\x1b\x7f-\x84\x86-\x9f\xad\u200b-\u200f\u202a-\u202e\u2060-\u206f\ud800-\udfff\ufe00-\ufe0f\ufeff]"
)
_URL = r"[hHwW](?:(?<=[hH])(?i:ttps?://)|(?<=[wW])(?i:ww\.)(?=[a-zA-Z0-9]))[a-zA-Z0-9_./?=&%#:~+@-]*"
_NAME = r"[\w·-]"
_REPOST = rf"(?://|回复|回覆) ?@{_NAME}{{1,30}} ?[:：]"
# Without a colon or a space after it, nothing marks where a Chinese name ends and the sentence starts,
# so only what is surely a name goes: Latin letters, or at most three characters that stand alone.
_MENTION = (
    rf"@(?:{_NAME}{{1,30}}[:：]|{_NAME}{{1,15}}(?=@|[^\S\n]++\S)|[a-zA-Z0-9_-]{{1,30}}|{_NAME}{{1,3}}(?!{_NAME}))?"
)
_UNFOLDED = "[^\n -@\\[-~\u4e00-\u9fff、。…]"
_VARIANTS = dict(zip("“”„「」『』‘’〜—–❗❕❓❔⋯｡", '"""""""\'\'~--!!??…。', strict=True))


def as_text(value: object) -> str:
    """Read any cell as text: a missing value is empty, and a whole number has no decimal point."""
    if isinstance(value, str):
        return value
    if isinstance(value, bytes):
        return value.decode(errors="replace")
    # NaN, and the NA and NaT of pandas, known by how they print so that pandas need not be imported.
    text = str(value)
    return "" if text in ("None", "nan", "NaN", "<NA>", "NaT") else text.removesuffix(".0")


@cache
def _fold_character(character: str) -> str:
    return _VARIANTS.get(character) or unicodedata.normalize("NFKC", character).lower()


@cache
def _converter() -> opencc.OpenCC:
    return opencc.OpenCC("t2s")


def _decode_entity(match: re.Match[str]) -> str:
    return html.unescape(re.sub("&(?:amp;)+", "&", match[0])).replace("\n", " ")


@dataclass(frozen=True, kw_only=True)
class Cleaner:
    """The cleaning steps, each with its switch."""

    decode_entities: bool = True
    tag_emoji: bool = True
    drop_invisible: bool = True
    remove_urls: bool = True
    remove_names: bool = True
    unwrap_hashtags: bool = True
    fold: bool = True
    simplify: bool = True
    drop_emoji: bool = False

    def __call__(self, text: str) -> str:
        """Clean one text."""
        return " ".join(self.clean_lines([text]).split())

    def clean_lines(self, texts: Iterable[str]) -> str:
        """Clean many texts in one pass, and give them as the lines of one string."""
        lines = "\n".join([text.replace("\n", " ") for text in texts])
        for pattern, replacement in _steps(self):
            lines = pattern.sub(replacement, lines)
        return lines

    def clean_each(self, texts: Iterable[str]) -> list[str]:
        """Clean any number of texts, a few thousand at a time, and give one for each."""
        cleaned: list[str] = []
        remaining = iter(texts)
        while chunk := list(islice(remaining, _CHUNK_TEXTS)):
            cleaned += self.clean_lines(chunk).split("\n")
        return cleaned

    def trace(self, text: str) -> tuple[str, list[Span]]:
        """Clean one text, and give for each character of the result the span that it came from."""
        text = text.replace("\n", " ")
        spans = [(index, index + 1) for index in range(len(text))]
        for step in _steps(self):
            text, spans = _substitute(step, text, spans)
        return text, spans


@cache
def _steps(cleaner: Cleaner) -> list[Step]:
    # Emoji go before the invisible joiners inside them do. URLs and names go before folding,
    # while the Chinese punctuation that ends them still differs from their own.
    steps: list[tuple[bool, str, str | Callable[[re.Match[str]], str]]] = [
        (cleaner.decode_entities, _ENTITY, _decode_entity),
        (cleaner.tag_emoji or cleaner.drop_emoji, EMOJI, lambda match: _VARIANTS.get(match[0][0]) or tag_for(match)),
        (cleaner.drop_invisible, _INVISIBLE, ""),
        (not cleaner.drop_invisible, "[\0\ud800-\udfff]", "\ufffd"),  # the native libraries refuse these
        (cleaner.remove_urls, _URL, " "),
        (cleaner.remove_names, _REPOST, " "),
        (cleaner.remove_names, _MENTION, " "),
        (cleaner.fold, _UNFOLDED, lambda match: _fold_character(match[0])),
        (cleaner.fold, r"[.。…](?:[.。…]+|(?<=…))", "…"),
        (cleaner.unwrap_hashtags, "#", " "),
        (cleaner.simplify, "(?s).+", lambda match: _converter().convert(match[0])),
        (cleaner.drop_emoji, TAG, " "),
    ]
    return [(re.compile(pattern), replacement) for enabled, pattern, replacement in steps if enabled]


def _substitute(step: Step, text: str, spans: list[Span]) -> tuple[str, list[Span]]:
    pattern, replacement = step
    moved: list[Span] = []
    done = 0

    def replace(match: re.Match[str]) -> str:
        nonlocal done
        new = replacement if isinstance(replacement, str) else replacement(match)
        start, end = match.span()
        if len(new) != end - start:
            moved.extend(spans[done:start])
            moved.extend([(spans[start][0], spans[end - 1][1])] * len(new))
            done = end
        return new

    text = pattern.sub(replace, text)
    return text, moved + spans[done:]
