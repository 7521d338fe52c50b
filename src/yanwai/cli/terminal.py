"""Printing, in which a user's text is never markup or an escape code."""

import re
import sys
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from ..progress import on_terminal
from ..tables.cells import json_line, written
from ..tables.table import Batch
from ..tables.writing import JsonLinesWriter, Writer, is_utf8

_CONTROL = re.compile("[\0-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
_MOST_ROWS = 500
_MOST_CHARACTERS = 300


def printable(text: str) -> str:
    return _CONTROL.sub(lambda match: " " if match[0] in "\t\r\n" else ascii(match[0])[1:-1], text)


def console() -> Console:
    return Console(markup=False, emoji=False, highlight=False, width=None if sys.stdout.isatty() else 160)


def say(text: str = "") -> None:
    print(printable(text))


def print_json(value: Any) -> None:
    print(json_line(value, ascii_only=not is_utf8(sys.stdout)))


def print_table(header: Sequence[str], rows: Iterable[Sequence[Any]], left: Iterable[int] = (0,)) -> None:
    """The columns in `left` hold text, and the others figures."""
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for index, name in enumerate(header):
        table.add_column(Text(printable(name)), justify="left" if index in left else "right", overflow="fold")
    for row in rows:
        table.add_row(*(Text(printable(written(cell))) for cell in row))
    console().print(table)


def print_counts(counts: Mapping[str | None, int]) -> None:
    if on_terminal():
        parts = [f"{'no text' if label is None else label} {count:,}" for label, count in counts.items()]
        total = sum(counts.values())
        print(printable(f"{total:,} row{'s' * (total != 1)}: {', '.join(parts)}"), file=sys.stderr)


class TerminalWriter(Writer):
    """Shows the first rows as a table, without the probabilities where the screen is too narrow for them."""

    def __init__(self) -> None:
        self.rows: list[tuple[Any, ...]] = []
        self.total = 0

    def start(self, table: Any, added: dict[str, type]) -> None:
        super().start(table, added)
        figures = [index for index, kind in enumerate(added.values(), len(table.columns)) if kind is float]
        hidden = figures[1:] if 13 * len(self.columns) > console().width else []
        self.shown = [index for index in range(len(self.columns)) if index not in hidden]
        self.figures = figures

    def write(self, batch: Batch) -> None:
        self.rows += zip(*(column[: _MOST_ROWS - len(self.rows)] for column in batch), strict=True)
        self.total += len(batch[0])

    def finish(self) -> None:
        rows = ([self._cell(index, row[index]) for index in self.shown] for row in self.rows)
        left = [place for place, index in enumerate(self.shown) if index not in self.figures]
        print_table([self.columns[index] for index in self.shown], rows, left)
        if self.total > len(self.rows):
            say(f"… and {self.total - len(self.rows):,} more rows; -o FILE or a pipe gets them all.")

    def _cell(self, index: int, value: Any) -> str:
        text = f"{value:.3f}" if index in self.figures and value is not None else written(value)
        return text if len(text) <= _MOST_CHARACTERS else f"{text[:_MOST_CHARACTERS]}…"


def row_writer() -> Writer:
    return TerminalWriter() if sys.stdout.isatty() else JsonLinesWriter(sys.stdout)
