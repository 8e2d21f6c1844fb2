"""Lines of text to rows of cells, through the standard library's `csv`."""

from __future__ import annotations

import csv
import re
from collections import Counter
from collections.abc import Iterator
from itertools import chain, islice

from .cells import quoted
from .layout import HEAD_ROWS, Line
from .numbers import parse_number

MAX_CELL_CHARACTERS = 1_000_000
# On a tie the earlier wins: commas also turn up inside numbers, the others seldom do.
SEPARATORS = "\t;|,"
EXCEL_HINT = re.compile(r'"?sep=(.)"?\s*')


def delimited_rows(lines: Iterator[str], separator: str | None) -> Iterator[Line]:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_CELL_CHARACTERS))
    head = list(islice(lines, HEAD_ROWS))
    if head and (hint := EXCEL_HINT.fullmatch(head[0])):
        separator, head[0] = separator or hint[1], "\n"
    record: list[str] = []

    def remembered() -> Iterator[str]:
        for line in chain(head, lines):
            record.append(line)
            yield line

    number = 1
    try:
        separator = checked_separator(separator) if separator else guess_separator(head)
        for cells in csv.reader(remembered(), delimiter=separator, skipinitialspace=True):
            if len(record) > 1:
                # A quote that is never closed would swallow the rows below it.
                next(csv.reader(record, delimiter=separator, skipinitialspace=True, strict=True))
            yield number, cells
            number += len(record)
            record.clear()
    except csv.Error as error:
        too_long = f"a cell is longer than the limit of {MAX_CELL_CHARACTERS:,} characters, or "
        raise ValueError(
            f"{f'Line {number}' if record else 'Near the top of the file'}: "
            f"{too_long if 'limit' in str(error) else ''}a quote opens and is not properly closed. "
            'Inside a quoted cell, write a quote as "".'
        ) from error


def checked_separator(separator: str) -> str:
    separator = {"tab": "\t", "\\t": "\t", "space": " "}.get(separator, separator)
    if len(separator) != 1 or separator in '"\r\n':
        raise ValueError(
            f'The separator must be one character, "tab" or "space", not {quoted(separator)}.'
        )
    return separator


def guess_separator(head: list[str]) -> str:
    """The separator that cuts the most lines into the same number of cells."""
    head = [line for line in head if line.strip()]

    def split(separator: str) -> list[list[str]]:
        return list(csv.reader(head, delimiter=separator, skipinitialspace=True))

    def agreement(separator: str) -> float:
        rows = split(separator)
        widths = Counter(len(cells) for cells in rows if len(cells) > 1)
        return max(widths.values(), default=0) / max(len(rows), 1)

    best = max(SEPARATORS, key=agreement)
    one_column = "\x1f"  # a separator that no text holds
    if best == "," and head and "," not in head[0]:
        cells = [line.strip() for line in head[1:]]
        if all(re.fullmatch(r"-?[\d.]+(,\d+)?", cell) and parse_number(cell) for cell in cells):
            return one_column  # of numbers with decimal commas
    if agreement(best) >= 0.25:
        return best
    head = [line.rstrip() for line in head if not line.startswith("#")]
    return " " if agreement(" ") >= 0.95 and len(split(" ")[0]) > 1 else one_column
