"""Rows of cells, from a sheet or from delimited text, made into a table: titles, the header and empty rows."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice, repeat
from typing import Any

from ..errors import InputError
from .cells import as_text
from .columns import LABEL_NAMES, TEXT_NAMES, name_key
from .table import Batch, Table, chunks

Row = Sequence[Any]

SAMPLE_ROWS = 200
_TITLE_ROWS = 20
_NUMERIC = re.compile(r"[\d\s.,:/+%T-]*\d")
_NAME_ENDING = re.compile("(内容|內容|文本|正文|原文|评论|評論|评价|意见|反馈|留言|描述|备注|说明|详情|建议|原话)$")


def filled(row: Row) -> int:
    """Count the cells that hold something."""
    return sum(cell is not None and (not isinstance(cell, str) or bool(cell.strip())) for cell in row)


def names_a_column(row: Row, wanted: Iterable[str] = ()) -> bool:
    known = TEXT_NAMES | LABEL_NAMES | set(map(name_key, wanted))
    return any(key in known for cell in row if (key := name_key(cell)))


def grid_table(name: str, rows: Callable[[], Iterator[Row]], wanted: Sequence[str], header: bool | None) -> Table:
    """Find the header under any titles, and give the rows below it.

    Args:
        rows: Reads the rows from the start. A blank line is a row without cells.
        wanted: Column names that the user gave.
        header: Whether there is a header, if the user said so.
    """
    sample = list(islice(rows(), SAMPLE_ROWS))
    if not any(map(filled, sample)):
        raise InputError(f"{name} is empty.")
    start = next(index for index, row in enumerate(sample) if filled(row))
    if header is not False:
        first = _first_row(sample, wanted)
        top, body = sample[first], sample[first + 1 :]
        header = header or _names_wanted(top, wanted) or _is_header(name, top, body)
        start = first + 1 if header else start
    if header:
        columns = list(map(as_text, sample[start - 1]))
    else:
        width = max(map(len, sample))
        columns = ["text"] if width == 1 else [f"column_{number}" for number in range(1, width + 1)]

    def batches() -> Iterator[Batch]:
        for chunk in chunks(_even_rows(name, islice(rows(), start, None), start, len(columns))):
            yield list(zip(*chunk, strict=True))

    return Table(name, columns, batches)


def _names_wanted(row: Row, wanted: Sequence[str]) -> bool:
    # A header holds no sentence, so a row of data with 评论 as its category is not taken for one.
    return names_a_column(row, wanted) and not any(re.search("[，。！]", as_text(cell)) for cell in row)


def _first_row(sample: list[Row], wanted: Sequence[str]) -> int:
    """Pass over titles and notes, which are narrower than the table or stand apart from it."""
    widths = list(map(filled, sample))
    top = range(min(len(sample), _TITLE_ROWS))
    named = [index for index in top if _names_wanted(sample[index], wanted)]
    named = [index for index in named if widths[index] > 1] or named
    if named:
        index = named[0]
        # Above a lone column, only a line or two can be a title; further down, the name is a text.
        stands_out = max(widths[:index], default=0) < widths[index] or not widths[index - 1]
        if stands_out or index <= 2:
            return index
    typical = sorted(filter(None, widths))[sum(map(bool, widths)) // 2]
    full = (index for index, width in enumerate(widths) if width > 1 and 2 * width >= typical)
    return next(full) if typical > 1 else next(index for index, width in enumerate(widths) if width)


def _is_header(name: str, top: Row, body: list[Row]) -> bool:
    """Tell a header with no usual name from a first row of data, by how it differs from the cells below it."""
    votes = 0
    for index, cell in enumerate(top):
        head = as_text(cell).strip()
        below = [text for row in body if index < len(row) and (text := as_text(row[index]).strip())]
        numeric = sum(bool(_NUMERIC.fullmatch(text)) for text in below) > len(below) / 2
        if not head:
            continue
        if _NUMERIC.fullmatch(head) or head in below or re.search("[，。！,!]", head) or len(head) > 30:
            votes -= 1
        elif (
            numeric
            or _NAME_ENDING.search(head)
            or (head.isascii() and not all(map(str.isascii, below)))
            or 0 < len(set(below)) <= len(below) / 4
        ):
            votes += 1
    if not votes:
        raise InputError(
            f"The first row of {name} ({as_text(top[0])[:30]!r}) could be a header or a text; "
            "pass --text-column with the column's name, or --no-header."
        )
    return votes > 0


def _even_rows(name: str, rows: Iterator[Row], skipped: int, width: int) -> Iterator[Row]:
    """Bring rows to the header's width. Empty rows at the end are a spreadsheet's leftovers, and go."""
    waiting = 0
    last: Row = []
    for number, row in enumerate(rows, start=skipped + 1):
        if not (row and (row[0] or width == 1)) and not filled(row):
            if row or width == 1:  # among several columns, a blank line is not a row
                waiting, last = waiting + 1, [row[0] if row else ""] * width
            continue
        if len(row) != width:
            if filled(row[width:]):
                raise InputError(
                    f"Row {number:,} of {name} has {len(row)} cells under {width} column names; "
                    "put quotes around a text that holds the separator."
                )
            row = [*row[:width], *[None] * (width - len(row))]
        if waiting:
            yield from repeat(last, waiting)
            waiting = 0
        yield row
