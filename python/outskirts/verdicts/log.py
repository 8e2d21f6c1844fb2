"""The verdicts on one table, in a file or in memory, each with its row."""

import os
from collections.abc import Sequence
from datetime import datetime
from functools import cached_property
from typing import Any

import numpy as np

from outskirts._base.types import PathLike
from outskirts.io.table import Table
from outskirts.tables.inference import Overrides
from outskirts.verdicts.entries import Entry, Placed, in_force
from outskirts.verdicts.keys import RowKeys, misfit_notes


class Log:
    """`history` has every entry, and `verdicts` those in force."""

    def __init__(self, table: Table, overrides: Overrides, path: PathLike | None, notes: list[str]):
        self._table, self._overrides, self._notes = table, overrides, notes
        self._file = None if path is None else self._opened(path)
        self.history: list[Placed] = []
        self.verdicts: dict[int, str] = {}
        self.version = 0  # it rises with each change
        self.refresh()

    @cached_property
    def keys(self) -> RowKeys:
        return RowKeys(self._table, self._overrides)

    def refresh(self) -> None:
        """Take in what other reviewers have added."""
        if self._file is not None and self._file.refresh():
            self._adopt(self._placed(self._file))

    def add(self, row: int, verdict: str, note: str, queue: str) -> None:
        names = ("", "") if self._file is None else self.keys.names_of(np.array([row]))[0]
        self._extend([(row, Entry(names[0], verdict, _now(), note, queue, names[1]))])

    def read(self, path: PathLike) -> list[Placed]:
        """The entries of another file, which must exist."""
        os.stat(path)
        (other := self._opened(path)).refresh()
        return self._placed(other)

    def take(self, path: PathLike) -> int:
        """Add another file's entries, less any that were taken before, and count its verdicts."""
        self.refresh()
        known, offered = set(map(_gist, self.history)), self.read(path)
        last = {_gist(each)[0]: each for each in offered if each[1].verdict}.values()
        remarks = [each for each in offered if not each[1].verdict]
        new = [each for each in (*remarks, *last) if _gist(each) not in known]
        self._extend([(row, entry._replace(time=entry.time or _now())) for row, entry in new])
        return sum(bool(entry.verdict) for _, entry in new)

    def _extend(self, placed: Sequence[Placed]) -> None:
        if placed and self._file is not None and self._file.append([entry for _, entry in placed]):
            return self._adopt(self._placed(self._file))
        self.history += placed
        in_force(placed, self.verdicts)
        self.version += 1

    def _opened(self, path: PathLike) -> Any:
        from outskirts.verdicts.file import VerdictFile  # a review in memory needs NumPy alone

        return VerdictFile(path, self.keys.id_name, self._notes)

    def _placed(self, file: Any) -> list[Placed]:
        placed = list(zip(self.keys.rows_of(file.entries), file.entries, strict=True))
        misfits = [entry for row, entry in placed if row is None and entry.verdict]
        self._notes += [n for n in misfit_notes(file.path, misfits) if n not in self._notes]
        return placed

    def _adopt(self, history: list[Placed]) -> None:
        self.history, self.verdicts = history, in_force(history)
        self.version += 1


def _gist(placed: Placed) -> tuple[Any, ...]:
    row, entry = placed
    words = "".join(filter(str.isalnum, entry.note))  # writing a note may add marks to it
    return (entry.key, entry.fingerprint) if row is None else row, entry.verdict, words


def _now() -> str:
    return datetime.now().astimezone().isoformat(timespec="seconds")
