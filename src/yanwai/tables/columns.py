"""Finding the text column and the label column."""

import re
import unicodedata
from collections.abc import Collection, Sequence
from typing import Any

from ..errors import InputError, listing
from .cells import as_text
from .labels import polarity
from .table import Table

TEXT_NAMES = frozenset(
    "text texts review reviews content contents comment comments sentence sentences message body post tweet feedback "
    "reviewtext reviewbody reviewcontent commenttext commentcontent texta "
    "文本 内容 评论 评价 正文 句子 留言 反馈 原文 弹幕 文本内容 评论内容 评价内容 评论文本 评论正文 微博正文 微博内容 "
    "微博中文内容 留言内容 反馈内容 弹幕内容 用户评论 用户评价 "
    "內容 評論 評價 文本內容 評論內容 評價內容 留言內容 微博內容 內文 貼文".split()
)
LABEL_NAMES = frozenset(
    "label labels sentiment polarity emotion sentimentlabel "
    "标签 情感 情绪 极性 情感标签 情绪标签 情感倾向 情感极性 情感类别 情绪类别 情感分类 "
    "標籤 情緒 極性 情感標籤 情緒標籤 情感傾向 情感極性".split()
)

_WORDS = re.compile(r"[\u3400-\u9fff]|[^\W\d]{2} [^\W\d]")
_DATE = re.compile(r"\d+年\d+月[\d日\s:：时分秒]*")
_ADDED = re.compile(r"(prediction|confidence|evidence|p_.+?)(_\d+)?")


def name_key(name: object) -> str:
    """A column's name without case, spaces and punctuation."""
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKC", as_text(name)[:200])).casefold()


def named_column(table: Table, name: str) -> int:
    """Find the column that the user named, exactly or else loosely."""
    for key in (str, name_key):
        found = [index for index, column in enumerate(table.columns) if key(column) == key(name)]
        if len(found) == 1:
            return found[0]
        if found:
            raise InputError(f"{table.name} has {len(found)} columns named {name!r}; rename all but one.")
    raise InputError(f"{table.name} has no column {name!r}; its columns are {listing(table.columns, 30)}.")


def text_column(table: Table, name: str | None, taken: Collection[int] = ()) -> int:
    """The column that is named, or has a usual name, or is the only one that holds sentences."""
    if name is not None:
        return named_column(table, name)
    free = [index for index in range(len(table.columns)) if index not in taken]
    if len(free) == 1:
        return free[0]
    sample = table.sample()
    prose = [index for index in free if _is_prose(sample[index]) and not _is_label_name(table.columns[index])]
    usual = [index for index in free if name_key(table.columns[index]) in TEXT_NAMES]
    # 评价 heads ratings as often as it heads reviews.
    usual = [index for index in usual if not _is_rating(sample[index])] or ([] if prose else usual)
    return _only(table, usual or prose, "text", "--text-column")


def label_column(table: Table, name: str | None, taken: Collection[int]) -> int:
    """The column that is named, or has a usual name, or is the only one whose few values repeat."""
    if name is not None:
        return named_column(table, name)
    free = [index for index, column in enumerate(table.columns) if index not in taken and not _ADDED.fullmatch(column)]
    usual = [index for index in free if name_key(table.columns[index]) in LABEL_NAMES]
    sample = table.sample()
    few = [index for index in free if _repeats(sample[index]) or _are_polarities(sample[index])]
    return _only(table, usual or few, "label", "--label-column")


def _only(table: Table, candidates: list[int], role: str, option: str) -> int:
    if len(candidates) == 1:
        return candidates[0]
    names = listing(table.columns[index] for index in candidates)
    cause = f"several columns that could hold the {role} ({names})" if candidates else f"no clear {role} column"
    raise InputError(f"{table.name} has {cause}; name one with {option}. Its columns are {listing(table.columns, 30)}.")


def _filled(values: Sequence[Any]) -> list[str]:
    return [text for value in values if (text := as_text(value).strip())]


def _is_label_name(name: str) -> bool:
    return name_key(name) in LABEL_NAMES or bool(_ADDED.fullmatch(name))


def _repeats(values: Sequence[Any]) -> bool:
    filled = _filled(values)
    return 0 < len(set(filled)) <= min(len(filled) / 2, 200)


def _are_polarities(values: Sequence[Any]) -> bool:
    distinct = set(_filled(values))
    return bool(distinct) and all(map(polarity, distinct))


def _is_rating(values: Sequence[Any]) -> bool:
    distinct = set(_filled(values))
    return bool(distinct) and all(re.fullmatch(r"-?\d(\.\d)?|10", text) or polarity(text) for text in distinct)


def _is_prose(values: Sequence[Any]) -> bool:
    filled = _filled(values)
    is_category = _repeats(filled) and max(map(len, filled)) <= 4
    worded = sum(bool(_WORDS.search(text)) and not _DATE.fullmatch(text) for text in filled)
    return worded > 0.3 * len(filled) and not is_category and not _are_polarities(filled)
