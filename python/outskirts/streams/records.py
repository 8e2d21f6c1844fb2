"""One line of CSV or JSON Lines to one record. No line can spoil the next."""

from __future__ import annotations

import csv
from collections.abc import Sequence
from typing import Any

from ..tables import Schema
from ..tables.cells import counted, listed, name_key, quoted
from ..tables.delimited import EXCEL_HINT, SEPARATORS, checked_separator, guess_separator
from ..tables.json_lines import json_record
from ..tables.layout import HEAD_ROWS, find_layout
from ..tables.readers import FileOptions
from ..tables.table import match_names, unique_names
from .lines import MAX_LINE_CHARACTERS, UNDECODABLE, Line


class BadLine(Exception):
    """Says what is wrong with a line. The stream goes on."""


class Parser:
    """Learns the format from the first lines or, where a model names the columns, from each."""

    def __init__(self, options: FileOptions) -> None:
        csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE_CHARACTERS))
        self.format = ""
        self._header = options.header
        self._separator = options.separator and checked_separator(options.separator)
        self._names: list[str] = []
        self._titles: list[str] = []
        self._needed: dict[str, str] = {}
        self._spellings: dict[str, str] = {}
        self._separators: list[str] = []  # still to be tried, while a header may yet come

    def study(self, head: Sequence[Line], notes: list[str]) -> int:
        """Find the layout of a new table, and return the position of its first data line."""
        if sum(_is_json(text) for _, text in head) > len(head) / 2:
            self.format = "jsonl"
            return 0
        self.format = "csv"
        hint = EXCEL_HINT.fullmatch(head[0][1])
        sound = [line for line in head[bool(hint) :] if len(line[1]) <= MAX_LINE_CHARACTERS]
        closed = [text for _, text in sound if text.count('"') % 2 == 0]
        self._separator = self._separator or (hint[1] if hint else guess_separator(closed))
        rows = [(number, _split(text, self._separator)) for number, text in sound]
        if not (rows := [row for row in rows if row[1]]):
            raise ValueError("The first lines hold no row of CSV or JSON Lines.")
        self._titles, names, start = find_layout(rows, self._header, (), notes)
        self._names = unique_names(names)
        return sum(number <= rows[start - 1][0] for number, _ in head) if start else 0

    def expect(self, schema: Schema) -> None:
        """From now on, records have the model's columns."""
        self._needed = {name_key(name): name for name in schema.columns}
        self._spellings = {name_key(name): name for name in schema.roles}
        self._known, self._columns = set(schema.roles), set(schema.columns)
        if not self.format:
            self._names = list(schema.roles)
            self._separators = [self._separator] if self._separator else [*SEPARATORS, " "]

    def parse(self, number: int, text: str) -> dict[str, Any] | None:
        """The line's cells by column, or None for a header."""
        if len(text) > MAX_LINE_CHARACTERS:
            raise BadLine(f"it is longer than the limit of {MAX_LINE_CHARACTERS:,} characters")
        if UNDECODABLE in text:
            raise BadLine("its bytes are not text; name their encoding, as in --encoding cp1252")
        if self.format == "jsonl" or (not self.format and _is_json(text)):
            return self._from_json(number, text)
        if self._separators and self._takes_as_header(number, text):
            return None
        cells = _split(text, self._separator or ",")
        if cells == self._titles and cells and not cells[-1].isdigit():
            return None
        if not cells:
            raise BadLine("a quote is not closed; keep each row on one line")
        width = len(self._names)
        if len(cells) != width and (len(cells) < width or "".join(cells[width:]).strip()):
            raise BadLine(f"it has {counted(len(cells), 'cell')}, not {width}: {quoted(text)}")
        self.format = "csv"
        return dict(zip(self._names, cells, strict=False))

    def _from_json(self, number: int, text: str) -> dict[str, Any]:
        try:
            record = json_record(text, number)
        except ValueError:
            raise BadLine(f"it is not one JSON object: {quoted(text)}") from None
        self.format = "jsonl"
        return self.matched(record)

    def matched(self, record: dict[str, Any]) -> dict[str, Any]:
        """With the model's spelling of its keys. An absent key is a blank, unless most are."""
        if not self._needed or record.keys() >= self._columns:
            return record
        others = record.keys() - self._known
        record = {self._spellings.get(name_key(key), key): record[key] for key in others} | record
        if len(absent := self._columns - record.keys()) > len(self._columns) / 2:
            raise BadLine(f"it lacks {listed(sorted(absent), 5)}")
        return record

    def _takes_as_header(self, number: int, text: str) -> bool:
        """Also picks the separator. A title may come first, so a line that fits settles nothing."""
        if EXCEL_HINT.fullmatch(text):
            return True
        splits = {separator: _split(text, separator) for separator in self._separators}
        if number > HEAD_ROWS and self.format:
            self._separators = []
        # Nameless columns are numbered, and any row could hold those numbers.
        is_named = self._header or not all(name.isdigit() for name in self._names)
        for separator, cells in splits.items() if is_named and self._header is not False else ():
            if len(self._needed.keys() & map(name_key, cells)) > len(self._needed) / 2:
                names = unique_names(cells)
                needed = list(self._needed.values())
                spelled = dict(zip(match_names(needed, names), needed, strict=True))
                while names[-1] not in spelled and not cells[len(names) - 1].strip():
                    names.pop()
                self._names, self._titles = [spelled.get(name, name) for name in names], cells
                self._separator, self._separators, self.format = separator, [], "csv"
                return True
        fitting = (key for key, cells in splits.items() if len(cells) == len(self._names))
        self._separator = next(fitting, self._separator)
        return False


def _is_json(text: str) -> bool:
    return text.lstrip().startswith("{")


def _split(text: str, separator: str) -> list[str]:
    """No cells, if a quote is left open."""
    reader = csv.reader([text, ""], delimiter=separator, skipinitialspace=True)
    cells = next(reader)
    return cells if reader.line_num == 1 else []
