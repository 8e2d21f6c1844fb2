"""Lines of separated text to grids of cells, through Arrow's CSV parser."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from outskirts import _core
from outskirts._base.native import ONE_THREAD
from outskirts._base.threads import mapped
from outskirts._base.wording import quoted
from outskirts.io.arrow import TEXT, pa
from outskirts.io.cells import buffers_of, texts_of
from outskirts.io.layout import Grid
from outskirts.io.lines import MAX_LINE_CHARACTERS, NO_LINES, Lines
from outskirts.io.reading import Reading
from outskirts.io.table import MAX_COLUMNS, check_width

# On a tie the earlier wins: commas also turn up inside numbers, the others seldom do.
SEPARATORS = "\t;|,"
ONE_COLUMN = "\x1f"  # a separator that no text holds
# A row may have this many cells too many, such as a remark far to the right.
_MOST_EXTRA_CELLS = 100
_OPEN_QUOTE = 'a quote is not closed. Inside a quoted cell, write a quote as ""'


class _EvenRows(NamedTuple):
    text: bytes
    separator: str
    width: int
    first_lines: Any
    counts: Any
    misquoted: list[int]
    too_wide: list[int]
    unfinished: int


class Dialect(NamedTuple):
    separator: str
    quote: str = '"'
    escapes: bool = False  # whether a backslash comes before a quote inside a cell

    def grids(self, blocks: Iterable[Lines], width: int, reading: Reading) -> Iterator[Grid]:
        """For a table of `width` columns."""
        return mapped(self._parsed, self._whole_rows(blocks, width, reading), reading.threads)

    def _whole_rows(
        self, blocks: Iterable[Lines], width: int, reading: Reading
    ) -> Iterator[_EvenRows]:
        unfinished = NO_LINES
        for lines in blocks:
            lines = unfinished.then(lines)
            rows = self.evened(lines, reading, width + _MOST_EXTRA_CELLS)
            for at in rows.misquoted:
                reading.refuse(lines.numbers[at], _OPEN_QUOTE)
            for at in rows.too_wide:
                reading.refuse(lines.numbers[at], f"it has far more cells than {width}")
            yield rows
            unfinished = lines.pick(slice(rows.unfinished, None))
            if unfinished.texts.nbytes > MAX_LINE_CHARACTERS:
                break
        if len(unfinished.numbers):
            reading.refuse(unfinished.numbers[0], _OPEN_QUOTE)

    def head(self, lines: Lines, reading: Reading) -> Grid:
        """The first lines are read again later, so their faults are not reported here."""
        rows = self.evened(lines, reading)
        check_width(MAX_COLUMNS + len(rows.too_wide) * (reading.skip is None))
        return self._parsed(rows)

    def evened(self, lines: Lines, reading: Reading, most_cells: int = MAX_COLUMNS) -> _EvenRows:
        texts, spans_lines = buffers_of(lines.texts), reading.skip is None
        rows = _EvenRows(*_core.tables.even_rows(texts, *self, spans_lines, most_cells, ONE_THREAD))
        return rows._replace(first_lines=lines.numbers[rows.first_lines])

    def _parsed(self, rows: _EvenRows) -> Grid:
        if not rows.text:
            return Grid([], rows.counts, rows.first_lines)
        names = list(map(str, range(rows.width)))
        # A copy, since Arrow's thread aborts a process that ends as it lets go of Python's memory.
        (copy := pa.BufferOutputStream()).write(rows.text)
        # Not `read_csv`, which swaps the host's signal handlers and can lose a Ctrl-C.
        table = pa.csv.open_csv(
            copy.getvalue(),
            pa.csv.ReadOptions(column_names=names, use_threads=False, block_size=len(rows.text)),
            pa.csv.ParseOptions(
                delimiter=rows.separator,
                quote_char=self.quote,
                escape_char=self.escapes and "\\",
                newlines_in_values=True,
                ignore_empty_lines=False,
            ),
            pa.csv.ConvertOptions(column_types=dict.fromkeys(names, TEXT), check_utf8=False),
        ).read_all()
        return Grid(table.columns, rows.counts, rows.first_lines)


def given_dialect(separator: str) -> Dialect:
    separator = {"tab": "\t", "\\t": "\t", "space": " "}.get(separator, separator)
    if len(separator) != 1 or separator in '"\r\n':
        raise ValueError(f'A separator is a character, "tab" or "space", not {quoted(separator)}.')
    return Dialect(separator)


def guess_dialect(head: Lines, reading: Reading) -> Dialect:
    """With the separator that cuts the most rows into the same number of cells."""

    def agreement(separator: str) -> float:
        rows = Dialect(separator).evened(head, reading)
        widths = [*Counter(rows.counts[rows.counts > 1]).values(), len(rows.too_wide)]
        return max(widths) / max(len(rows.counts) + len(rows.too_wide) + len(rows.misquoted), 1)

    best = max(SEPARATORS, key=agreement)
    first, *rest = texts_of(head.texts) or [""]
    numbers = (re.fullmatch(r"-?[\d.]+(,\d+)?", t) and not _core.cells.is_word(t) for t in rest)
    if best == "," and "," not in first and all(numbers):
        return Dialect(ONE_COLUMN)  # of numbers with decimal commas
    if agreement(best) >= 0.25:
        return Dialect(best)
    return Dialect(" " if " " in first and agreement(" ") >= 0.95 else ONE_COLUMN)
