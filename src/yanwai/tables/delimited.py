"""CSV, TSV and plain lines."""

import csv
import re
from collections import Counter, deque
from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from typing import TextIO

from ..errors import InputError
from .grid import SAMPLE_ROWS, Row, filled, grid_table, names_a_column
from .table import Batch, Table, chunks

Opener = Callable[[], TextIO]

_DELIMITERS = "\t,;|"
_MAX_CELL = 1 << 24


def lines_table(name: str, opener: Opener, repeatable: bool = True) -> Table:
    """Each line is a text, and a blank line is a row too."""

    def batches() -> Iterator[Batch]:
        with opener() as file:
            for chunk in chunks(file):
                yield [[line.rstrip("\r\n") for line in chunk]]

    return Table(name, ["text"], batches, repeatable=repeatable)


def has_column_names(lines: Sequence[str]) -> bool:
    """Whether the first lines of a plain text file show that it is a table, as Excel's "Unicode text" is."""
    rows = [re.split(f"[{_DELIMITERS}]", line) for line in lines[:3]]
    return any(filled(row) > 1 and names_a_column(row) and max(map(len, row)) < 30 for row in rows)


def delimited_table(name: str, opener: Opener, wanted: Sequence[str], header: bool | None) -> Table:
    csv.field_size_limit(max(csv.field_size_limit(), _MAX_CELL))
    with opener() as file:
        lines = list(islice(file, SAMPLE_ROWS))
    hint = re.fullmatch(r'"?sep=(.)"?\s*', lines[0]) if lines else None  # Excel's own way to name the separator
    delimiter = hint[1] if hint else _delimiter(lines, wanted)

    def rows(literal_quotes: bool = False) -> Iterator[Row]:
        with opener() as file:
            body = islice(file, bool(hint), None)
            quoting: int = csv.QUOTE_NONE if literal_quotes else csv.QUOTE_MINIMAL
            reader = csv.reader(
                body,
                delimiter=delimiter or "\x1f",
                quoting=quoting,  # type: ignore[arg-type]
                strict=True,
                skipinitialspace=_has_spaces(lines, delimiter),
            )
            line = 0
            try:
                for row in reader:
                    line = reader.line_num
                    yield row
            except csv.Error as error:
                raise InputError(
                    f"The row at line {line + 1 + bool(hint):,} of {name} has a quote not closed or not doubled "
                    f"({error}); mend it, or save the file again from a spreadsheet."
                ) from error

    literal = False
    if delimiter in ("\t", None):
        # These are often written with no quoting at all, so that a quote is part of the text.
        try:
            deque(rows(), maxlen=0)
        except InputError:
            literal = True
    return grid_table(name, lambda: rows(literal), wanted, header)


def _has_spaces(lines: list[str], delimiter: str | None) -> bool:
    """Whether the file was typed with a space after every separator."""
    separated = [line for line in lines[:5] if delimiter in (",", ";") and delimiter in line]
    return bool(separated) and all(f"{delimiter} " in line for line in separated)


def _delimiter(lines: list[str], wanted: Sequence[str]) -> str | None:
    """The separator under which the header has a usual name, or else the rows agree in width. None for one column."""
    parsed = {delimiter: [row for row in csv.reader(lines, delimiter=delimiter) if row] for delimiter in _DELIMITERS}

    def agreement(delimiter: str, width: int) -> float:
        return sum(len(row) == width for row in parsed[delimiter]) / len(parsed[delimiter])

    lone = next((index for index, line in enumerate(lines[:20]) if _is_lone_name(line, wanted)), None)
    headed = [
        (agreement(delimiter, len(row)), delimiter)
        for delimiter, rows in parsed.items()
        for row in rows[: 20 if lone is None else lone + 2]
        if len(row) > 1 and names_a_column(row, wanted) and max(map(len, row)) < 80
    ]
    if headed:
        return max(headed)[1]
    if lone is not None:
        return None
    for delimiter, rows in parsed.items():
        width = Counter(map(len, rows)).most_common(1)[0][0] if rows else 0
        if width > 1 and agreement(delimiter, width) > 0.7:
            return delimiter
    return None


def _is_lone_name(line: str, wanted: Sequence[str]) -> bool:
    return not re.search(f"[{_DELIMITERS}]", line) and names_a_column([line], wanted)
