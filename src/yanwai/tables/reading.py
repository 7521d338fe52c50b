"""The one way in for tables: files of any supported format, standard input, and tables in memory."""

import io
import os
import re
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Any, BinaryIO, TextIO, TypedDict

from ..errors import InputError, first_line
from .decoding import open_text
from .delimited import delimited_table, has_column_names, lines_table
from .json_rows import as_records, json_table, records_table
from .table import BATCH_ROWS, Batch, Table

SUFFIXES = (".csv", ".tsv", ".xlsx", ".xlsm", ".xls", ".json", ".jsonl", ".ndjson", ".parquet", ".txt")
STANDARD_INPUT = "-"


class ReadOptions(TypedDict, total=False):
    """How to read a table. Each is found by itself unless it is given.

    Args:
        text_column: The name of the column with the texts.
        context_column: A column with a second text for each row, such as a topic. Used only if it is named.
        encoding: Of a text file.
        sheet: A workbook's sheet, by its name or its number from 1.
        header: False if the first row is data.
    """

    text_column: str | None
    context_column: str | None
    encoding: str | None
    sheet: str | None
    header: bool | None


def read_table(source: Any, options: Mapping[str, Any], *, labelled: bool = False) -> Table:
    """Open a path, "-" for standard input, a `Dataset`, a `DataFrame`, a dict of columns, or texts or dicts.

    Plain text is one text a line, unless it has a header or `labelled` asks for a second column.
    """
    if not isinstance(source, str | os.PathLike):
        return _table_in_memory(source)
    name = "standard input" if source == STANDARD_INPUT else os.fspath(source)
    with _reading(name):
        table = _table_in_file(source, name, options, labelled)

    def batches() -> Iterator[Batch]:
        with _reading(name):
            yield from table.batches()

    return replace(table, batches=batches)


@contextmanager
def _reading(name: str) -> Iterator[None]:
    try:
        yield
    except UnicodeError as error:
        raise InputError(f"Part of {name} cannot be decoded ({error}); name its encoding with --encoding.") from error
    except OSError as error:
        raise InputError(f"Cannot read {name}: {error.strerror or first_line(error)}.") from error


def _table_in_file(source: Any, name: str, options: Mapping[str, Any], labelled: bool) -> Table:
    wanted = [options[key] for key in ("text_column", "label_column", "context_column") if options.get(key)]
    needs_columns, path = labelled or bool(wanted), Path(source).expanduser()
    encoding, header = options.get("encoding"), options.get("header")
    if source == STANDARD_INPUT or (path.exists() and not path.is_file() and not path.is_dir()):
        stream: Any = sys.stdin.buffer if source == STANDARD_INPUT else path.open("rb")
        stream = io.BufferedReader(stream, 1 << 16)
        if not needs_columns and not _looks_structured(stream.peek()):
            return lines_table(name, lambda: open_text(stream, name, encoding), repeatable=False)
        content = stream.read()  # a table is read more than once, and a pipe cannot be
        binary: Callable[[], BinaryIO] = lambda: io.BytesIO(content)  # noqa: E731
    else:
        binary = lambda: path.open("rb")  # noqa: E731

    with binary() as file:
        magic = file.read(4)
        file.seek(0)
        if magic in (b"PK\x03\x04", b"\xd0\xcf\x11\xe0"):
            from .workbooks import workbook_table

            return workbook_table(name, file, options.get("sheet"), wanted, header)
        if magic == b"PAR1":
            return _parquet_table(name, binary)
        with open_text(file, name, encoding) as text:
            encoding, lines = text.encoding, list(islice((line for line in text if line.strip()), 3))

    def opener() -> TextIO:
        return open_text(binary(), name, encoding)

    suffix, first = path.suffix.lower(), lines[0] if lines else ""
    if first.count("\0") > 1 or suffix == ".parquet" or (suffix.startswith(".xls") and first.lstrip()[:1] == "<"):
        raise InputError(f"{name} is not a table that can be read; save it as xlsx or CSV, or pass --encoding.")
    if suffix in (".json", ".jsonl", ".ndjson") or re.match(r'\s*(\[\s*)?\{\s*("|$)|\s*\[\s*$', first):
        return json_table(name, opener, by_lines=suffix != ".json")
    if (
        suffix in (".csv", ".tsv", ".xls", ".xlsx")
        or needs_columns
        or (header is not False and has_column_names(lines))
    ):
        return delimited_table(name, opener, wanted, header)
    return lines_table(name, opener)


def _looks_structured(head: bytes) -> bool:
    """Whether a pipe carries a workbook, Parquet, JSON or a table with a header, and not plain lines."""
    first = head.partition(b"\n")[0]
    lines = [first.decode(codec, errors="ignore") for codec in ("utf-8", "gb18030")]
    return bool(re.match(rb'PK\x03\x04|\xd0\xcf\x11\xe0|PAR1|(\xef\xbb\xbf)?\[?\s*\{\s*"', head)) or has_column_names(
        lines
    )


def _parquet_table(name: str, binary: Callable[[], BinaryIO]) -> Table:
    import pyarrow.parquet

    def open_parquet(file: BinaryIO) -> Any:
        try:
            return pyarrow.parquet.ParquetFile(file, buffer_size=1 << 20, pre_buffer=False)
        except pyarrow.ArrowException as error:
            raise InputError(f"{name} is cut short or damaged: {first_line(error)}") from error

    def batches() -> Iterator[Batch]:
        with binary() as file:
            for batch in open_parquet(file).iter_batches(BATCH_ROWS, use_threads=False):
                yield [column.to_pylist() for column in batch.columns]

    with binary() as file:
        schema = open_parquet(file).schema_arrow
    return Table(name, schema.names, batches, schema)


def _table_in_memory(source: Any) -> Table:
    name = "The data"
    if hasattr(source, "features") and hasattr(source, "column_names"):
        return _dataset_table(name, source)
    if hasattr(source, "columns") and hasattr(source, "to_dict"):
        records = source.astype(object).where(source.notna(), None).to_dict("records")
    elif isinstance(source, Mapping):
        records = as_records({key: list(values) for key, values in source.items()}, name)
    else:
        records = source.to_pylist() if hasattr(source, "to_pylist") else list(source)
    return records_table(name, lambda: records)


def _dataset_table(name: str, dataset: Any) -> Table:
    """Class labels come by their names, and the -1 that marks a hidden label as no label."""
    names = {column: kind.names for column, kind in dataset.features.items() if hasattr(kind, "int2str")}

    def batches() -> Iterator[Batch]:
        for batch in dataset.with_format(None).iter(BATCH_ROWS):
            for column, labels in names.items():
                batch[column] = [None if index is None or index < 0 else labels[index] for index in batch[column]]
            yield [batch[column] for column in dataset.column_names]

    return Table(name, dataset.column_names, batches)
