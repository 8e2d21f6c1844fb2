"""Finds the table in a grid of cells, and leaves out its titles, totals and remarks."""

from collections.abc import Collection, Iterable, Iterator
from statistics import mode
from typing import Any, NamedTuple, Self

import numpy as np

from outskirts import _core
from outskirts._base.types import Integers
from outskirts._base.wording import counted, quoted
from outskirts.io.arrow import as_text, text_array
from outskirts.io.cells import Cells, buffers_of, from_objects, texts_of
from outskirts.io.reading import Reading
from outskirts.io.spelling import name_key
from outskirts.io.table import Table, check_width

_Kind = _core.tables.RowKind
_NOTES = {
    _Kind.empty: "Left out {}, with every cell empty",
    _Kind.header_again: "Left out {}, repeating the header",
    _Kind.not_data: "Left out {} of titles, totals or remarks",
    _Kind.data_with_remark: "Left out a cell in no named column, beside {}",
}
_LONGEST_FOOTER = 10


class Grid(NamedTuple):
    columns: list[Cells]
    counts: Integers  # how many cells each row came with
    lines: Integers

    def take(self, rows: Integers) -> Self:
        if len(rows) == len(self.lines):
            return self
        return type(self)([c.take(rows) for c in self.columns], self.counts[rows], self.lines[rows])

    def rows(self) -> list[list[str]]:
        """As Python text, for a few rows only. A stray separator is a blank."""
        rows = zip(*map(texts_of, self.columns), strict=True)
        return [[cell if cell.strip("\x1a,; ") else "" for cell in row] for row in rows]

    def glimpse(self, row: Any) -> str:
        return ", ".join(filter(None, self.take(np.array([row])).rows()[0]))


class Layout:
    """The columns, and what the first data `rows` show of them. Data starts after `last_line`.

    `counts` holds the number of cells, empty ones too, in the header and in most rows.
    """

    def __init__(self, titles: list[str], rows: Any, counts: tuple[int, int], last_line: int):
        self._sorter = _core.tables.RowSorter(titles, counts[0], rows, counts[1])
        self.width, self.last_line = self._sorter.width, last_line
        check_width(self.width)
        self.names = (titles + [""] * self.width)[: self.width]

    @classmethod
    def of(cls, head: Grid, reading: Reading) -> Self:
        """From the first rows of a grid."""
        head = head.take(np.flatnonzero(list(map(any, head.rows()))))
        if not (rows := head.rows()):
            raise ValueError("The file is empty.")
        needed = reading.expected.needed if reading.expected else []
        are_expected = [bool(needed) and names_most(row, needed) for row in rows]
        at, start, is_numbers = _core.tables.find_header(rows, reading.options.header, are_expected)
        if is_numbers:
            reading.notes.append("The first row was taken as names. If not, pass `header=False`.")
        for other in sorted({*range(start)} - {at}):
            reading.tally(_NOTES[_Kind.not_data], head.lines[other], head.glimpse(other))
        titles, count = ([], 0) if at is None else (rows[at], head.counts[at])
        usual = mode(head.counts[start:].tolist() or [count])
        return cls(titles, rows[start:], (count, usual), head.lines[start - 1] if start else 0)

    def tables(self, grids: Iterable[Grid], reading: Reading) -> Iterator[Table]:
        """The data rows in batches; at least one, so that the columns are known."""
        held: list[Grid] = []  # rows that are data only if more data follows them
        has_data = False
        for grid in grids:
            kinds = self._sorted(grid, reading)
            kept = np.flatnonzero(kinds <= int(_Kind.data_unless_last))
            sure = np.flatnonzero(kinds[kept] != int(_Kind.data_unless_last))
            n_sure = int(sure.max(initial=-1)) + 1
            n_sure = len(kept) if len(held) + len(kept) - n_sure > _LONGEST_FOOTER else n_sure
            if n_sure:
                ready = [*held, grid.take(kept[:n_sure])]
                yield from (self._table(part, reading) for part in ready)
                held, has_data = [], True
            held += [grid.take(np.array([row])) for row in kept[n_sure:]]
        for footer in held:
            reading.tally(_NOTES[_Kind.not_data], footer.lines[0], footer.glimpse(0))
        if not has_data:
            yield self._table(Grid([], np.empty(0, np.int64), np.empty(0, np.int64)), reading)

    def _sorted(self, grid: Grid, reading: Reading) -> Integers:
        """Each row's kind. All but plain data is reported."""
        texts = (as_text(c) if isinstance(c, np.ndarray) else c for c in grid.columns)
        kinds = self._sorter.sort(list(map(buffers_of, texts)), grid.counts)
        for kind, note in _NOTES.items():
            if len(rows := np.flatnonzero(kinds == int(kind))):
                reading.tally(note, grid.lines[rows[0]], grid.glimpse(rows[0]), len(rows))
        for row in np.flatnonzero(kinds == int(_Kind.too_long)):
            reading.refuse(
                grid.lines[row],
                f"it has {grid.counts[row]} cells, not {self.width}: {quoted(grid.glimpse(row))}. "
                "Put quotes around cells that hold the separator, name every column, or pass "
                "`separator=`",
            )
        return kinds

    def _table(self, grid: Grid, reading: Reading) -> Table:
        short = np.flatnonzero(grid.counts < self.width)
        if reading.skip is not None:
            for line, count in zip(grid.lines[short], grid.counts[short], strict=True):
                reading.refuse(line, f"it has {counted(count, 'cell')}, not {self.width}")
            grid = grid.take(np.flatnonzero(grid.counts >= self.width))
        elif len(short):
            message = "Added blanks at the end of {}, with too few cells"
            reading.tally(message, grid.lines[short[0]], count=len(short))
        columns = [from_objects(c) if isinstance(c, np.ndarray) else c for c in grid.columns]
        columns += [text_array([""] * len(grid.lines)) for _ in range(self.width - len(columns))]
        named = ((name, cells, "") for name, cells in zip(self.names, columns, strict=False))
        return Table.of(named, len(grid.lines), grid.lines)


def names_most(cells: list[str], needed: Collection[str]) -> bool:
    """Nameless columns are numbered, and any row could hold those numbers."""
    known = set(map(name_key, needed))
    is_numbered = all(key.isdecimal() and len(key) < 3 for key in known)
    return not is_numbered and len(known.intersection(map(name_key, cells))) > len(known) / 2
