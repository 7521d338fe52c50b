"""Writing xlsx, a row at a time, with every text kept as text."""

import datetime
import math
from contextlib import ExitStack, suppress
from decimal import Decimal
from pathlib import Path
from typing import Any

import xlsxwriter

from ..errors import InputError
from .cells import encodable, written
from .table import Batch, Table
from .writing import Writer

MAX_ROWS = 1_048_575  # below the header
MAX_COLUMNS = 16_384
MAX_CELL = 32_767

_EXACT = 10**15
_TIME_FORMATS = {
    datetime.datetime: "yyyy-mm-dd hh:mm:ss",
    datetime.date: "yyyy-mm-dd",
    datetime.time: "hh:mm:ss",
    datetime.timedelta: "[h]:mm:ss",
}
_CURE = "write .csv, .jsonl or .parquet instead."


class _AllDigits(float):
    """XlsxWriter prints 16 digits, and a float can need 17."""

    def __format__(self, spec: str) -> str:
        return repr(float(self))


class WorkbookWriter(Writer):
    def __init__(self, path: Path, stack: ExitStack) -> None:
        self.book = xlsxwriter.Workbook(path, {"constant_memory": True, "tmpdir": str(path.parent), "use_zip64": True})
        self.sheet = self.book.add_worksheet()
        self.formats = {kind: self.book.add_format({"num_format": code}) for kind, code in _TIME_FORMATS.items()}
        self.row = 0
        stack.callback(self._release)

    def _release(self) -> None:
        with suppress(OSError):
            self.sheet.row_data_fh.close()

    def survey(self, batch: Batch, rows_before: int) -> None:
        if rows_before + len(batch[0]) > MAX_ROWS:
            raise InputError(f"A sheet holds {MAX_ROWS:,} rows and the input has more; {_CURE}")
        for column in batch:
            for row, text in enumerate(map(written, column), start=rows_before + 1):
                # Excel counts an emoji as two.
                if len(text) > MAX_CELL // 2 and len(encodable(text).encode("utf-16-le")) > 2 * MAX_CELL:
                    raise InputError(f"Row {row:,} has a cell past Excel's limit of {MAX_CELL:,} characters; {_CURE}")

    def start(self, table: Table, added: dict[str, type]) -> None:
        columns = [*table.columns, *added]
        if len(columns) > MAX_COLUMNS:
            raise InputError(f"A sheet holds {MAX_COLUMNS:,} columns and the output needs more; {_CURE}")
        self.sheet.freeze_panes(1, 0)
        self.sheet.set_column(0, len(columns) - 1, 20)  # narrower, and a date shows as ####
        self.write([[name] for name in columns])

    def write(self, batch: Batch) -> None:
        for values in zip(*batch, strict=True):
            for column, value in enumerate(values):
                if value is not None:
                    self._write_cell(column, value)
            self.row += 1

    def _write_cell(self, column: int, value: Any) -> None:
        sheet, row = self.sheet, self.row
        if isinstance(value, float) and math.isfinite(value):
            sheet.write_number(row, column, _AllDigits(value))
        elif isinstance(value, bool):
            sheet.write_boolean(row, column, value)
        elif isinstance(value, int | Decimal) and _fits_a_number(value):
            sheet.write_number(row, column, value)
        elif not isinstance(value, str) and (kind := _time_kind(value)):
            sheet.write_datetime(row, column, value, self.formats[kind])
        elif text := encodable(written(value)):
            if text.startswith("<r>") and text.endswith("</r>"):
                # XlsxWriter would copy this into the sheet as XML.
                sheet.write_rich_string(row, column, "<", "r", text[2:])
            else:
                sheet.write_string(row, column, text)

    def finish(self) -> None:
        try:
            self.book.close()
        except xlsxwriter.exceptions.FileCreateError as error:
            raise error.args[0] from None


def _fits_a_number(value: int | Decimal) -> bool:
    """Whether Excel's 15 digits keep the value whole. A longer id stays text."""
    return -_EXACT < value < _EXACT and (isinstance(value, int) or len(value.as_tuple().digits) <= 15)


def _time_kind(value: Any) -> type | None:
    """Excel has no time zones and no dates before 1900, so such values stay text."""
    if getattr(value, "tzinfo", None) or (isinstance(value, datetime.date) and value.year < 1900):
        return None
    return next((kind for kind in _TIME_FORMATS if isinstance(value, kind)), None)
