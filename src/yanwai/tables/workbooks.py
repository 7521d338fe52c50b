"""Reading Excel workbooks, old and new, whatever their names end in."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import islice
from typing import Any, BinaryIO

from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

from ..errors import InputError, first_line, listing
from .columns import name_key
from .grid import Row, grid_table, names_a_column
from .table import Table

_EXACT = 1e15  # Excel keeps 15 digits


def workbook_table(name: str, file: BinaryIO, sheet: str | None, wanted: Sequence[str], header: bool | None) -> Table:
    try:
        cells = _choose_sheet(name, CalamineWorkbook.from_filelike(file), sheet, wanted)
    except CalamineError as error:
        raise InputError(
            f"{name} does not open as a workbook ({first_line(error)}); take off any password and save it again."
        ) from error
    margin = cells.start[1] if cells.start and len(next(cells.iter_rows())) > cells.width else 0

    def rows() -> Iterator[Row]:
        for row in cells.iter_rows() if cells.height else ():
            values = [_value(cell) for cell in row[margin:]]
            yield values if values != [None] else []

    return grid_table(name, rows, wanted, header)


def _value(cell: Any) -> Any:
    if type(cell) is float and cell.is_integer() and abs(cell) < _EXACT:
        return int(cell)
    return None if cell == "" else cell


def _choose_sheet(name: str, book: CalamineWorkbook, sheet: str | None, wanted: Sequence[str]) -> Any:
    """The sheet that is named, or the only one with cells, or the only one with a usual column name."""
    open_sheet = partial(book.get_sheet_by_name, load_merged_cells=False)
    if sheet is not None:
        found = [title for title in book.sheet_names if title == sheet]
        found = found or [title for title in book.sheet_names if name_key(title) == name_key(sheet)]
        if not found and str(sheet).isdecimal():
            found = book.sheet_names[int(sheet) - 1 : int(sheet)]
        if not found:
            raise InputError(f"{name} has no sheet {sheet!r}; its sheets are {listing(book.sheet_names)}.")
        return open_sheet(found[0])
    visible = [entry.name for entry in book.sheets_metadata if entry.visible == SheetVisibleEnum.Visible]
    used = [cells for cells in map(open_sheet, visible) if cells.height]
    if not used:
        raise InputError(f"{name} is empty.")
    named = [cells for cells in used if any(names_a_column(row, wanted) for row in islice(cells.iter_rows(), 20))]
    if len(named or used) > 1:
        titles = listing(cells.name for cells in named or used)
        raise InputError(f"{name} has several sheets with rows ({titles}); choose one with --sheet.")
    return (named or used)[0]
