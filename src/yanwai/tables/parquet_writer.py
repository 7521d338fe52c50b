"""Writing Parquet, in which a column has one type."""

from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet

from .cells import encodable, written
from .table import Batch, Table, distinct_names
from .writing import Writer

_ADDED_TYPES = {str: pa.string(), float: pa.float64()}


class ParquetWriter(Writer):
    """Keeps a Parquet input's types. Otherwise a column gets the type that holds all its values, or else text."""

    def __init__(self, path: Path, stack: ExitStack) -> None:
        self.path, self.stack = path, stack
        self.types: dict[int, pa.DataType] = {}
        self.long_integers: set[int] = set()

    def survey(self, batch: Batch, rows_before: int) -> None:
        for index, values in enumerate(batch):
            if any(type(value) is int and abs(value) > 2**53 for value in values):
                self.long_integers.add(index)
            kind = _common_type(self.types.get(index, pa.null()), values)
            self.types[index] = pa.string() if index in self.long_integers and pa.types.is_floating(kind) else kind

    def start(self, table: Table, added: dict[str, type]) -> None:
        types = [self.types.get(index, pa.string()) for index in range(len(table.columns))]
        types = (table.schema.types if table.schema else types) + [_ADDED_TYPES[kind] for kind in added.values()]
        self.schema = pa.schema(zip(distinct_names([*table.columns, *added]), types, strict=True))
        self.file = self.stack.enter_context(pyarrow.parquet.ParquetWriter(self.path, self.schema))

    def write(self, batch: Batch) -> None:
        arrays = [_array(values, kind) for values, kind in zip(batch, self.schema.types, strict=True)]
        self.file.write_batch(pa.record_batch(arrays, schema=self.schema))


def _common_type(so_far: pa.DataType, values: Sequence[Any]) -> pa.DataType:
    kinds = set(map(type, values)) - {type(None)}
    # Arrow would turn True into 1.0, and a time of day into a bare date.
    if str in kinds or (len(kinds) > 1 and kinds != {int, float}):
        return pa.string()
    try:
        schemas = [pa.schema([("cell", kind)]) for kind in (so_far, pa.array(values).type)]
        kind = pa.unify_schemas(schemas, promote_options="permissive").types[0]
    except (pa.ArrowException, OverflowError, UnicodeError):
        return pa.string()
    return pa.string() if "struct<>" in str(kind) else kind  # Parquet has no type for an empty object


def _array(values: Sequence[Any], kind: pa.DataType) -> pa.Array:
    if kind == pa.string():
        values = [None if value is None else encodable(written(value)) for value in values]
    return pa.array(values, kind)
