"""Names for a table's rows that still fit once it is exported again, sorted or extended.

A row's *key* is for people: its ID, if it has one. Its *fingerprint* is for matching: a hash of its
cells, one of its ID, and which of several copies it is. No spreadsheet alters that.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from outskirts._base.arrays import earlier_copies
from outskirts._base.types import Integers
from outskirts._base.wording import counted, listed, printable
from outskirts.io.cells import Cells, texts_of
from outskirts.io.table import Table
from outskirts.tables.inference import Overrides, infer_schema
from outskirts.verdicts.entries import Entry
from outskirts.verdicts.hashing import Hashes, column_hashes, mixed, word_hashes

FINGERPRINT = re.compile(r"r([1-9][0-9]{0,9})-([0-9a-f]{12})(?:-([0-9a-f]{12}))?")
_SHIFT = np.uint64(16)  # leaves those twelve digits
_LONGEST_KEY = 200
# An ID that repeats more often names a card or a customer, and no row.
_LEAST_DISTINCT = 0.95


class _Mark(NamedTuple):
    """What an entry says of its row. A hash is 0 if it is not known."""

    copy: int
    cells: int
    id: int

    @classmethod
    def of(cls, entry: Entry) -> _Mark:
        for text in (entry.fingerprint, entry.key):
            if found := FINGERPRINT.fullmatch(text.strip().lower()):
                return cls(int(found[1]), int(found[2], 16), int(found[3] or "0", 16))
        typed = np.array([entry.key.removeprefix("'")], object)
        return cls(1, 0, int(word_hashes(typed)[0] >> _SHIFT))


class RowKeys:
    """The cells leave out the label, IDs and ignored columns, which may well change."""

    def __init__(self, table: Table, overrides: Overrides) -> None:
        self._table, self._overrides = table, overrides
        schema = infer_schema(table, overrides, []).schema
        self._roles = roles = schema.roles
        self._used = [n for n in roles if roles[n] not in ("label", "identifier", "ignored")]
        self._cells = self._sum_of(self._used)
        # A column that only counts the rows starts over in each export, so a true ID goes first.
        names = [schema.identifier, *(name for name in roles if roles[name] == "identifier")]
        given = [overrides.id] if overrides.id else list(filter(None, names))
        counts = {name: _counts_rows(table.columns[name]) for name in given}
        self.id_name = min(counts, key=counts.__getitem__, default=None)
        self._is_counter = counts.get(self.id_name or "", False)
        ids = np.full(table.n_rows, np.nan) if self.id_name is None else table.columns[self.id_name]
        self._id_cells, self._ids = ids, word_hashes(ids) >> _SHIFT
        self._marks: dict[tuple[str, str], _Mark] = {}
        self._rows: dict[_Mark, int | None] = {}

    def names_of(self, rows: Integers) -> list[tuple[str, str]]:
        """Each row's key and fingerprint."""
        names = []
        for row, text in zip(rows.tolist(), texts_of(self._id_cells.take(rows)), strict=True):
            mark = _Mark(*map(int, (self._copies[row], self._cells[row] >> _SHIFT, self._ids[row])))
            fingerprint = f"r{mark.copy}-{mark.cells:012x}" + f"-{mark.id:012x}" * bool(mark.id)
            names.append((printable(text, _LONGEST_KEY) or fingerprint, fingerprint))
            self._marks[names[-1]], self._rows[mark] = mark, row
        return names

    def rows_of(self, entries: Sequence[Entry]) -> list[int | None]:
        """None for an entry that fits no row."""
        for entry in entries:
            if (name := (entry.key, entry.fingerprint)) not in self._marks:
                self._marks[name] = _Mark.of(entry)
        marks = [self._marks[entry.key, entry.fingerprint] for entry in entries]
        if new := [mark for mark in dict.fromkeys(marks) if mark not in self._rows]:
            self._rows |= dict.fromkeys(new) | self._matched(new)
        return [self._rows[mark] for mark in marks]

    def shuffled(self, seed: int) -> Integers:
        """The rows in a random order, which is the same however the table is sorted."""
        salt = mixed(np.array([seed], np.uint64))
        return np.argsort(mixed(mixed(self._cells + salt) + self._copies.astype(np.uint64)))

    def _matched(self, marks: list[_Mark]) -> dict[_Mark, int]:
        # By its ID alone, a row is known even if its cells have been edited.
        named = _rows_with(self._ids, (mark.id for mark in marks))
        by_id = {mark: named[mark.id][0] for mark in marks if len(named[mark.id]) == 1}
        by_id = by_id if by_id and self._ids_name_rows else {}
        are_lasting = not (self._is_counter or self._were_dealt_anew(by_id))
        found = {mark: row for mark, row in by_id.items() if are_lasting or not mark.cells}
        for cells in self._readings():
            if not (left := [mark for mark in marks if mark.cells and mark not in found]):
                break
            found |= self._by_cells(left, cells >> _SHIFT, are_lasting)
        # A counter is an ID too, if the rows that are known by their cells have kept their numbers.
        kept = [mark.id == self._ids[row] for mark, row in found.items() if mark.id and mark.cells]
        return by_id | found if kept and all(kept) else found

    def _were_dealt_anew(self, by_id: dict[_Mark, int]) -> bool:
        """Whether rows have turned up under other IDs. A lone one may be an edited row's twin."""
        copies = _rows_with(self._cells >> _SHIFT, (mark.cells for mark in by_id))
        stayed = [
            own == [row] for mark, row in by_id.items() if len(own := copies[mark.cells]) == 1
        ]
        return stayed == [False] or stayed.count(False) > 1

    def _by_cells(self, marks: list[_Mark], cells: Hashes, are_lasting: bool) -> dict[_Mark, int]:
        """Each takes a copy of its own: the one with its ID, with its number, or any."""
        copies = _rows_with(cells, (mark.cells for mark in marks))
        by_id = defaultdict[tuple[int, int], list[int]](list)
        for hashed, rows in copies.items():
            for row in rows:
                by_id[hashed, int(self._ids[row])].append(row)
        found: dict[_Mark, int] = {}
        taken: set[int] = set()
        for mark in sorted(marks, key=lambda mark: not (mark.id and by_id[mark.cells, mark.id])):
            own = copies[mark.cells]
            numbered, same_id = own[mark.copy - 1 : mark.copy], by_id[mark.cells, mark.id]
            if mark.id and len(same_id) == 1 and are_lasting:
                choices, taken = same_id, taken - {*same_id}
            elif mark.id and same_id:
                choices = [*(row for row in numbered if row in same_id), *same_id]
            elif mark.id and self.id_name is not None and are_lasting:
                choices = []  # another row has the same cells
            else:
                choices = numbered or own
            if (free := next((row for row in choices if row not in taken), None)) is not None:
                found[mark] = free
                taken.add(free)
        return found

    def _readings(self) -> Iterator[Hashes]:
        """The rows' hashes; then as they were with a column more or less, or with none ignored."""
        yield self._cells
        yield self._cells + self._sum_of(n for n, role in self._roles.items() if role == "ignored")
        used = set(self._used)
        for name in self._roles:
            own = self._sum_of([name])
            yield self._cells - own if name in used else self._cells + own

    def _sum_of(self, names: Iterable[str]) -> Hashes:
        total = np.zeros(self._table.n_rows, np.uint64)
        for name in names:
            total += column_hashes(name, self._table.columns[name], self._overrides)
        return total

    @cached_property
    def _ids_name_rows(self) -> bool:
        filled = np.sort(self._ids[self._ids != 0])
        return bool(1 + np.count_nonzero(np.diff(filled)) >= _LEAST_DISTINCT * len(filled))

    @cached_property
    def _copies(self) -> Integers:
        """From 1, among the rows with the same cells."""
        return 1 + earlier_copies(self._cells)


def misfit_notes(path: str, entries: Sequence[Entry]) -> list[str]:
    if not (keys := list(dict.fromkeys(entry.key or entry.fingerprint for entry in entries))):
        return []
    return [
        f"The verdicts on {counted(len(keys), 'row')} fit no row of the table, and stay unused in "
        f"{path}: {listed(keys, 5)}. Those rows are gone or have changed. If the table has an ID, "
        "name it with `id=`."
    ]


def _rows_with(hashes: Hashes, sought: Iterable[int]) -> dict[int, list[int]]:
    rows = defaultdict[int, list[int]](list)
    if len(wanted := np.array(sorted(set(sought) - {0}), np.uint64)):
        nearest = wanted[np.searchsorted(wanted, hashes).clip(max=len(wanted) - 1)]
        hits = np.flatnonzero(nearest == hashes)
        for hashed, row in zip(hashes[hits].tolist(), hits.tolist(), strict=True):
            rows[hashed].append(row)
    return rows


def _counts_rows(cells: Cells) -> bool:
    """Whether it holds the numbers from 0 or 1 up, each once, in any order."""
    hashes, numbers = np.sort(word_hashes(cells)), np.arange(len(cells))
    return any((hashes == np.sort(word_hashes(numbers + first))).all() for first in (0, 1))
