"""One sheet of a workbook, as a person sees it."""

import io
import re
import zipfile
from collections.abc import Iterator
from typing import Any

import numpy as np

from outskirts._base.extras import needs_extra
from outskirts._base.types import Integers, Mask
from outskirts._base.wording import listed
from outskirts.io.layout import Grid, Layout
from outskirts.io.reading import HEAD_ROWS, Reading
from outskirts.io.sources import damaged
from outskirts.io.table import MAX_COLUMNS, Table, check_width

with needs_extra("cli", "Reading a workbook"):
    import python_calamine as calamine

# Cells beyond this many empty rows, or columns, are no part of the table.
_ROW_GAP, _COLUMN_GAP = 1_000, 100
_MOST_STRAY_CELLS = 1_000
# The reader gives each cell of a sheet's range 32 bytes, filled or not.
_SMALL_RANGE, _LARGEST_EMPTY_RANGE = 1_000_000, 20_000_000
_FILLED_CELL = rb'(?s)<c r="([A-Z]{1,3})(\d{1,7})"[^>]*(?<!/)>.*?</c>'


def tables(stream: Any, path: str, reading: Reading) -> Iterator[Table]:
    try:
        book = calamine.CalamineWorkbook.from_filelike(_without_far_cells(stream, reading.notes))
        sheets: dict[str, tuple[Any, Integers]] = {}

        def size(name: str) -> int:
            sheets[name] = _cells_of(book, name)
            return int(np.not_equal(sheets[name][0], None).sum())

        shown = calamine.SheetVisibleEnum.Visible, calamine.SheetTypeEnum.WorkSheet
        visible = [own.name for own in book.sheets_metadata if (own.visible, own.typ) == shown]
        cells, lines = sheets[reading.choose(book.sheet_names, visible, size, "sheet")]
    except calamine.PasswordError as error:
        raise ValueError(f"{path} has a password. Save a copy without it.") from error
    except calamine.CalamineError as error:
        if "limit" in str(error):
            raise ValueError(f"{path}: {error}. Delete the cells far from the table.") from error
        raise damaged(path, error) from error
    grid = Grid(list(cells.T), np.full(len(lines), cells.shape[1]), lines)
    head = grid.take(np.arange(min(len(lines), HEAD_ROWS)))
    layout = Layout.of(head, reading)
    return layout.tables([grid.take(np.flatnonzero(lines > layout.last_line))], reading)


def _cells_of(book: Any, name: str) -> tuple[Any, Integers]:
    """The rows that are not empty, with None for a blank, and their numbers."""
    try:
        sheet = book.get_sheet_by_name(name, load_merged_cells=True)
        merged = sheet.merged_cell_ranges
    except calamine.MergedCellsNotSupported:
        sheet, merged = book.get_sheet_by_name(name, load_merged_cells=False), []
    check_width(sheet.width)
    rows = sheet.to_python(preserve_errors=True, empty_as_none=True)
    cells = np.array(rows, object).reshape(len(rows), sheet.width)
    is_error = np.frompyfunc(type, 1, 1)(cells) == calamine.CellError
    cells[is_error] = [error.value for error in cells[is_error]]
    origin = np.array(sheet.start or (0, 0))
    for first, last in merged:
        (top, left), (bottom, right) = first - origin, last - origin + 1
        if 0 <= top < len(cells) and 0 <= left < sheet.width:
            # Across a row without values, a merged cell is a title or a group's name.
            is_data = not all(isinstance(cell, str | None) for cell in cells[top])
            cells[top:bottom, left : right if is_data else left + 1] = cells[top, left]
    is_filled = np.not_equal(cells, None).any(axis=1)
    return cells[is_filled], origin[0] + 1 + np.flatnonzero(is_filled)


def _without_far_cells(stream: Any, notes: list[str]) -> Any:
    """One cell typed far away would make the reader fill all the range up to it."""
    is_zip = zipfile.is_zipfile(stream)
    stream.seek(0)
    if not is_zip:
        return stream
    with zipfile.ZipFile(stream) as book:
        sheets = [name for name in book.namelist() if re.fullmatch(r"xl/worksheets/[^/]+xml", name)]
        mended = {name: xml for name in sheets if (xml := _trimmed(book.read(name), notes))}
        if mended:
            stream = io.BytesIO()
            with zipfile.ZipFile(stream, "w") as copy:
                for name in book.namelist():
                    copy.writestr(name, mended.get(name) or book.read(name))
    stream.seek(0)
    return stream


def _trimmed(xml: bytes, notes: list[str]) -> bytes | None:
    """A sheet without its far cells, if it has any."""
    height = max(map(int, re.findall(rb'<row r="(\d{1,7})"', xml)), default=0)
    width = max(map(_column_number, set(re.findall(rb'<c r="([A-Z]{1,3})', xml))), default=0)
    if height * width < max(_SMALL_RANGE, len(xml) / 4) and width <= MAX_COLUMNS:
        return None
    places = re.findall(_FILLED_CELL, xml) or [(b"A", b"1")]
    columns, rows = np.array([(_column_number(letters), int(row)) for letters, row in places]).T
    is_near = _in_main_run(rows, _ROW_GAP) & _in_main_run(columns, _COLUMN_GAP)
    far = {places[at] for at in np.flatnonzero(~is_near)}
    kept_range = np.ptp(rows[is_near]) * np.ptp(columns[is_near]) if is_near.any() else 0
    if len(far) > _MOST_STRAY_CELLS or kept_range > max(_LARGEST_EMPTY_RANGE, len(xml)):
        if height * width < _LARGEST_EMPTY_RANGE:
            return None
        raise ValueError(
            f"A sheet spreads {len(places):,} cells over {height:,} rows and {width:,} columns, "
            "which is past the limit for an empty range. Copy the table to a new workbook."
        )
    if far:
        shown = listed(sorted((letters + row).decode() for letters, row in far), 5)
        notes.append(f"Left out the cells {shown}, far from the table.")
    return re.sub(_FILLED_CELL, lambda cell: b"" if cell.groups() in far else cell[0], xml)


def _column_number(letters: bytes) -> int:
    return sum((letter - 64) * 26**place for place, letter in enumerate(reversed(letters)))


def _in_main_run(places: Integers, gap: int) -> Mask:
    """Whether each place is in the run, unbroken by such a gap, that holds the most."""
    taken, position = np.unique(places, return_inverse=True)
    run = np.cumsum(np.diff(taken, prepend=taken[0]) > gap)[position]
    found: Mask = run == np.bincount(run).argmax()
    return found
