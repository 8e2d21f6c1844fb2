"""Finds the table in a grid of cells: its header, its data rows, and what is neither."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from datetime import timedelta
from itertools import chain, islice, pairwise
from typing import Any, TypeAlias

from .cells import NO_VALUE_WORDS, counted, key_of, name_key, quoted, text_of
from .dates import parse_date, parse_time
from .numbers import parse_number
from .table import Table, check_width

# A row of the file, with the number of the line on which it starts.
Line: TypeAlias = tuple[int, list[Any]]

HEAD_ROWS = 100
_MAX_PREAMBLE = 50
_TOTALS = {"total", "totals", "grand total", "sum"}
_BATCH_CELLS = 30_000  # small enough to stay in the cache while rows are turned into columns


class _Irregular:
    """A count of each kind of odd row, with the line of the first."""

    def __init__(self) -> None:
        self._kinds: dict[str, tuple[int, int]] = {}

    def add(self, message: str, line: int) -> None:
        count, first = self._kinds.get(message, (0, line))
        self._kinds[message] = (count + 1, first)

    def notes(self) -> list[str]:
        return [
            f"{message.format(counted(count, 'row'))} ({'first on ' * (count > 1)}line {line})."
            for message, (count, line) in self._kinds.items()
        ]


def batch_size(n_columns: int) -> int:
    """Rows per batch: memory stays the same whatever the table's width."""
    return max(100, _BATCH_CELLS // max(n_columns, 1))


def grid_batches(
    lines: Iterable[Line], header: bool | None, expected: Collection[str], notes: list[str]
) -> Iterator[Table]:
    """The data rows in batches; at least one batch. All that is left out is told in `notes`.

    `expected` holds column names by which to recognise the header.
    """
    irregular = _Irregular()
    rows = _without_empty(lines, irregular)
    head = list(islice(rows, HEAD_ROWS))
    if not head:
        raise ValueError("The file is empty.")
    titles, columns, start = find_layout(head, header, expected, notes)
    width = len(columns)

    data = _without_footer(chain(head[start:], rows), width, notes)
    even = _even_rows(data, titles, width, irregular)
    size = batch_size(width)
    batch = list(islice(even, size))
    while True:
        yield _table(columns, batch)
        if not (batch := list(islice(even, size))):
            break
    notes += irregular.notes()


def find_layout(
    head: list[Line], header: bool | None, expected: Collection[str], notes: list[str]
) -> tuple[list[Any], list[str], int]:
    """The header's cells, the columns' names, and the position of the first data row in `head`."""
    check_width(max(_length(cells) for _, cells in head))
    names, start = _find_header([cells for _, cells in head], header, expected)
    for position, (line, cells) in enumerate(head[:start]):
        if position != names:
            notes.append(f"Line {line} is not data and was left out: {_glimpse(cells)}.")
    titles = [] if names is None else head[names][1]
    width = _width(titles, [cells for _, cells in head[start:]])
    columns = [text_of(cell) if _filled(cell) else "" for cell in (titles + [""] * width)[:width]]
    return titles, columns, start


def _table(names: list[str], rows: list[list[Any]]) -> Table:
    columns = list(zip(*rows, strict=True)) or [()] * len(names)
    return Table(names, len(rows), lambda position: list(columns[position]))


def _filled(cell: object) -> bool:
    # A file that passed through programs with different separators keeps stray ones as cells.
    return bool(cell.strip(" \t\r\n\0\x1a,;")) if isinstance(cell, str) else cell is not None


def _length(cells: Sequence[object]) -> int:
    """The number of cells up to the last filled one."""
    return next((at for at in range(len(cells), 0, -1) if _filled(cells[at - 1])), 0)


def _glimpse(cells: Sequence[object]) -> str:
    return quoted(", ".join(text_of(cell) for cell in cells if _filled(cell)))


def _without_empty(lines: Iterable[Line], irregular: _Irregular) -> Iterator[Line]:
    for line in lines:
        if any(map(_filled, line[1])):
            yield line
        elif len(line[1]) > 1:  # a blank line is no row at all
            irregular.add("Left out {}, with every cell empty", line[0])


def _is_value(cell: object) -> bool:
    """Whether the cell is a number, a date or a time, as a column's name seldom is."""
    text = text_of(cell)
    if isinstance(cell, timedelta) or parse_date(text) or parse_time(text) is not None:
        return True
    return parse_number(text) is not None


def _is_word(cell: object) -> bool:
    if not _filled(cell) or _is_value(cell):
        return False
    return key_of(cell) not in NO_VALUE_WORDS | {"inf", "-inf"}


def _find_header(
    rows: list[list[Any]], header: bool | None, expected: Collection[str]
) -> tuple[int | None, int]:
    """The position of the header, if there is one, and that of the first data row."""
    if header is False:
        return None, 0
    body = rows[max(1, len(rows) // 2) :][-20:] or rows
    width = max(map(_length, body))
    valued = [at for at in range(width) if _mostly_values(body, at)]

    def is_narrow(cells: list[Any]) -> bool:
        return sum(map(_filled, cells)) <= min(2, width // 2) or text_of(cells[0])[:2] == "# "

    def has_names(cells: list[Any]) -> bool:
        return any(_is_word(cells[at]) for at in valued if at < len(cells))

    # Titles, export details, group names, the header and units all come before the first row
    # that has values where the rows far below have them.
    lead = 0
    while lead < min(len(rows) - 1, _MAX_PREAMBLE) and (
        is_narrow(rows[lead]) or has_names(rows[lead])
    ):
        lead += 1
    known = set(map(name_key, expected))
    named = [at for at in range(lead) if has_names(rows[at])]
    if known:
        shared = [len(known.intersection(map(name_key, cells))) for cells in rows[: lead + 1]]
        if max(shared) > len(known) / 2:
            named = [shared.index(max(shared))]
    best = max(named, key=lambda at: _fullness(rows[at]), default=None)
    if best is None or (_fullness(rows[best])[0] < 2 < width and not known):
        if header or _looks_like_names(rows, lead, bool(valued)):
            best = lead
        else:
            return None, next(at for at, cells in enumerate(rows) if len(cells) > 1 or at == lead)
    units = best + 1 < lead and _is_units(rows[best + 1], valued)
    return best, best + 1 + units


def _fullness(cells: list[Any]) -> tuple[int, int]:
    """A header is fuller than a title, and repeats itself less than group names and units do."""
    texts = [text_of(cell) for cell in cells if _filled(cell)]
    return len(texts), len(set(texts))


def _mostly_values(rows: list[list[Any]], at: int) -> bool:
    cells = [row[at] for row in rows if at < len(row)]
    return sum(map(_is_value, cells)) > sum(map(_is_word, cells))


def _looks_like_names(rows: list[list[Any]], at: int, has_values: bool) -> bool:
    """For a row that has no word above a column of values."""
    keys = [key_of(cell) for cell in rows[at] if _filled(cell)]
    numbers = [int(key) for key in keys if key.isascii() and key.isdigit() and len(key) < 5]
    # A frame's 0, 1, 2, or a column for each year.
    counts_up = len(numbers) > 2 and all(b - a == 1 for a, b in pairwise(numbers))
    if counts_up and (numbers[0] >= 1900 or (numbers[0] == 0 and len(numbers) == len(keys))):
        return True
    below = rows[at + 1 :]
    recurring = sum(
        any(column < len(row) and key_of(row[column]) == key_of(cell) for row in below)
        for column, cell in enumerate(rows[at])
        if _filled(cell)
    )
    return not has_values and recurring < len(keys) / 2


def _is_units(cells: list[Any], valued: list[int]) -> bool:
    """Told from a first data row with a stray word by having no other kind of cell."""
    words = {at for at, cell in enumerate(cells) if _is_word(cell)}
    return not any(map(_is_value, cells)) and (words <= {*valued} or len(words & {*valued}) > 2)


def _width(titles: list[Any], rows: list[list[Any]]) -> int:
    """Columns at the end that have neither a name nor a value are no columns."""
    longest = max(map(_length, rows), default=0)
    if titles:
        return max(_length(titles), min(longest, len(titles)))
    return Counter(map(len, rows)).most_common(1)[0][0]


def _without_footer(lines: Iterable[Line], width: int, notes: list[str]) -> Iterator[Line]:
    """Leaves out totals and remarks, if no data row follows them."""
    held: list[Line] = []
    names_data = False
    for line in lines:
        cells = line[1]
        is_total = not names_data and str(cells[0]).strip(" :").casefold() in _TOTALS
        if len(held) < 10 and (is_total or (len(cells) == 1 and width > 2)):
            held.append(line)
            continue
        if held:
            names_data = True
            yield from held
            held.clear()
        yield line
    for number, cells in held:
        notes.append(f"Line {number} is not data and was left out: {_glimpse(cells)}.")


def _even_rows(
    lines: Iterable[Line], titles: list[Any], width: int, irregular: _Irregular
) -> Iterator[list[Any]]:
    for line, cells in lines:
        if cells == titles and any(map(_is_word, cells)):
            irregular.add("Left out {}, repeating the header", line)
        elif len(cells) == width:
            yield cells
        elif len(cells) < width:
            irregular.add("Added blanks at the end of {}, with too few cells", line)
            yield cells + [""] * (width - len(cells))
        elif any(map(_filled, cells[width:])):
            raise ValueError(
                f"Line {line} has {_length(cells)} cells, but the table has {width} columns: "
                f"{_glimpse(cells)}. Put quotes around cells that contain the separator, give "
                "every column a name, or pass --separator."
            )
        else:
            yield cells[:width]
