"""JSON and JSON Lines, and records given from Python."""

import json
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any

from ..errors import InputError
from .delimited import Opener
from .table import Batch, Table, chunks


def records_table(name: str, records: Callable[[], Iterable[Any]]) -> Table:
    """A table with a column for every key of any record. A record that is a bare value is a text."""

    def dicts() -> Iterator[Mapping[Any, Any]]:
        for number, record in enumerate(records(), start=1):
            if isinstance(record, list | tuple):
                raise InputError(f"Row {number:,} of {name} is a list; give an object with named fields, or a text.")
            yield record if type(record) is dict or isinstance(record, Mapping) else {"text": record}

    keys: dict[Any, Any] = {}
    for record in dicts():
        keys.update(record)
    names = list(keys) or ["text"]

    def batches() -> Iterator[Batch]:
        for chunk in chunks(dicts()):
            yield [[record.get(key) for record in chunk] for key in names]

    return Table(name, list(map(str, names)), batches)


def json_table(name: str, opener: Opener, by_lines: bool) -> Table:
    """Stream one value a line, or else read one document whole."""
    with opener() as file:
        first = next((line for line in file if line.strip()), "")
        has_more = any(line.strip() for line in file)
    if not first:
        raise InputError(f"{name} is empty.")
    try:
        value = _parse(first, name)
        by_lines = has_more or (by_lines and not isinstance(value, list))
    except InputError:
        by_lines = by_lines and first.strip() not in ("{", "[") and not first.lstrip().startswith("[")

    def lines() -> Iterator[Any]:
        with opener() as file:
            for number, line in enumerate(file):
                if not line.isspace():
                    yield _parse(line.lstrip("\ufeff"), name, number)

    if by_lines:
        return records_table(name, lines)
    with opener() as file:
        records = as_records(_parse(file.read(), name), name)
    return records_table(name, lambda: records)


_decode = json.JSONDecoder(strict=False).decode


def _parse(text: str, name: str, lines_before: int = 0) -> Any:
    try:
        return _decode(text.rstrip())
    except (ValueError, RecursionError) as error:
        line = lines_before + getattr(error, "lineno", 1)
        raise InputError(f"Line {line:,} of {name} is not valid JSON: {getattr(error, 'msg', error)}.") from error


def as_records(document: Any, name: str) -> list[Any]:
    """Find the rows: a list, a list under one key, or columns as pandas writes them."""
    if not isinstance(document, Mapping):
        return document if isinstance(document, list) else [document]
    values = list(document.values())
    nested = [value for value in values if isinstance(value, list) and value and isinstance(value[0], Mapping)]
    if len(nested) > 1:
        raise InputError(f"{name} holds several lists of rows; save the one to read as a file of its own.")
    if nested:
        return nested[0]
    if values and all(isinstance(value, list) for value in values):
        if {"columns", "data"} <= document.keys():
            return [dict(zip(document["columns"], row, strict=False)) for row in document["data"]]
        if len(set(map(len, values))) > 1:
            raise InputError(f"The columns of {name} differ in length.")
        return [dict(zip(document, row, strict=True)) for row in zip(*values, strict=True)]
    if values and all(isinstance(value, Mapping) for value in values):
        if all(str(key).isdigit() for key in values[0]):
            return [{column: cells.get(key) for column, cells in document.items()} for key in values[0]]
        return [{"key": key} | dict(row) for key, row in document.items()]
    return [document]
