"""The one way out for tables."""

import codecs
import csv
import re
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any, TextIO

from ..errors import InputError
from ..files import PathLike, staged
from .cells import json_line, written
from .table import Batch, Table, distinct_names

_RUNS_AS_FORMULA = re.compile(r"[\t\r]|\s*[=+\-@＝＋－＠]").match
_NUMBER = re.compile(r"[+-]?\d+([.,]\d+)?([eE][+-]?\d+)?%?").fullmatch


def is_utf8(file: TextIO) -> bool:
    return codecs.lookup(file.encoding or "utf-8").name == "utf-8"


class Writer:
    """Takes a table's rows with some columns added."""

    def survey(self, batch: Batch, rows_before: int) -> None:
        """See the input's rows before any is written, to refuse what cannot be and to learn their types."""

    def start(self, table: Table, added: dict[str, type]) -> None:
        self.columns = [*table.columns, *added]

    def write(self, batch: Batch) -> None:
        raise NotImplementedError

    def finish(self) -> None:
        """Called only once all rows are written."""


class RecordWriter(Writer):
    """Keeps the rows as dicts."""

    def __init__(self) -> None:
        self.records: list[dict[str, Any]] = []

    def as_records(self, batch: Batch) -> list[dict[str, Any]]:
        names = distinct_names(self.columns)
        return [dict(zip(names, row, strict=True)) for row in zip(*batch, strict=True)]

    def write(self, batch: Batch) -> None:
        self.records += self.as_records(batch)


class JsonLinesWriter(RecordWriter):
    def __init__(self, file: TextIO, *, as_array: bool = False) -> None:
        self.file, self.as_array, self.opened = file, as_array, False
        self.ascii_only = not is_utf8(file)  # escapes read the same in every encoding

    def write(self, batch: Batch) -> None:
        lines = [json_line(record, self.ascii_only) for record in self.as_records(batch)]
        text = (",\n" if self.opened else "[\n") + ",\n".join(lines) if self.as_array else "\n".join(lines) + "\n"
        for separator in "\x85\u2028\u2029":  # some readers end a line at these
            text = text.replace(separator, f"\\u{ord(separator):04x}")
        self.file.write(text)
        self.opened = True

    def finish(self) -> None:
        if self.as_array:
            self.file.write("\n]\n" if self.opened else "[]\n")
        self.file.flush()


class CsvWriter(Writer):
    def __init__(self, file: TextIO, *, delimiter: str, guard_formulas: bool) -> None:
        self.rows = csv.writer(file, delimiter=delimiter)
        self.guard_formulas = guard_formulas

    def start(self, table: Table, added: dict[str, type]) -> None:
        self.rows.writerow(self._cells([*table.columns, *added]))

    def write(self, batch: Batch) -> None:
        self.rows.writerows(zip(*map(self._cells, batch), strict=True))

    def _cells(self, values: Sequence[Any]) -> list[str]:
        texts = list(map(written, values))
        if not self.guard_formulas:
            return texts
        return [f"'{text}" if _RUNS_AS_FORMULA(text) and not _NUMBER(text) else text for text in texts]


@contextmanager
def file_writer(path: PathLike, source: object, *, guard_formulas: bool = True) -> Iterator[Writer]:
    """Give the writer for the format that the name ends in. The file appears when the block ends well."""
    suffix = Path(path).suffix.lower()
    if suffix not in (".xlsx", ".csv", ".tsv", ".jsonl", ".ndjson", ".json", ".parquet"):
        raise InputError(f"Cannot tell which format to write from {path}; end it in .xlsx, .csv, .jsonl or .parquet.")
    with staged(path, source) as draft, ExitStack() as stack:
        if suffix == ".xlsx":
            from .workbook_writer import WorkbookWriter

            yield WorkbookWriter(draft, stack)
        elif suffix == ".parquet":
            from .parquet_writer import ParquetWriter

            yield ParquetWriter(draft, stack)
        else:
            delimiter = {".csv": ",", ".tsv": "\t"}.get(suffix)
            encoding = "utf-8-sig" if delimiter else "utf-8"  # without the BOM, Excel shows no Chinese
            file = stack.enter_context(draft.open("w", encoding=encoding, errors="backslashreplace", newline=""))
            if delimiter:
                yield CsvWriter(file, delimiter=delimiter, guard_formulas=guard_formulas)
            else:
                yield JsonLinesWriter(file, as_array=suffix == ".json")
