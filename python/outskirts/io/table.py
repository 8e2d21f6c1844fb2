"""Named columns of raw cells, from any source."""

from collections.abc import Container, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain, count
from typing import Any, Self

import numpy as np

from outskirts._base.types import Integers
from outskirts._base.wording import listed
from outskirts.io.cells import Cells, in_one_piece
from outskirts.io.spelling import name_key

MAX_COLUMNS = 10_000
_LONGEST_KEY = 2_000


@dataclass(frozen=True, eq=False, repr=False)
class Table:
    """`marks` holds what the source says of a column beyond its cells.

    A mark is "category", "index" (a frame's, which names the rows) or "nameless". For text,
    `lines` holds each row's line, and `numbers` its place among the rows and the skipped lines.
    """

    columns: dict[str, Cells]
    n_rows: int
    marks: dict[str, str] = field(default_factory=dict)
    lines: Any = None
    numbers: Any = None

    @classmethod
    def of(cls, columns: Iterable[tuple[Any, Cells, str]], n_rows: int, lines: Any = None) -> Self:
        """From each column's name, cells and mark.

        A nameless column takes its number from 1, and a repeated name gets (2), (3) and so on.
        """
        table, repeats = cls({}, n_rows, {}, lines), dict[str, int]()
        for position, (given, cells, mark) in enumerate(columns, 1):
            check_width(position)
            name = stem = str(given).strip() or str(position)
            while name in table.columns:
                repeats[stem] = repeats.get(stem, 1) + 1
                name = f"{stem} ({repeats[stem]})"
            table.columns[name] = cells
            if mark := mark if str(given).strip() else "nameless":
                table.marks[name] = mark
        return table

    @property
    def names(self) -> list[str]:
        return list(self.columns)

    @property
    def is_nameless(self) -> bool:
        return list(self.marks.values()).count("nameless") == len(self.columns)

    def name_of(self, column: object) -> str:
        """The table's own spelling of a name."""
        return str(match_names([str(column).strip()], self.columns)[0])

    def names_of(self, columns: Iterable[object]) -> list[str]:
        """A number is a name too, as in a file without a header. "a,b" is two, unless it is one."""
        found: list[str] = []
        for column in map(str, columns):
            is_one = match_names([column], self.columns, False) != [None]
            found += (self.name_of(part) for part in ([column] if is_one else column.split(",")))
        return found

    def column(self, name: str) -> Cells:
        return self.columns[name if name in self.columns else self.name_of(name)]

    def take(self, rows: Integers | range) -> Self:
        run = slice(rows.start, rows.stop) if isinstance(rows, range) else None
        columns = {n: cells[run] if run else cells.take(rows) for n, cells in self.columns.items()}
        places = (None if own is None else own[run or rows] for own in (self.lines, self.numbers))
        return type(self)(columns, len(rows), self.marks, *places)

    def in_one_piece(self) -> Self:
        """Taking a few rows of a column in chunks costs as much as taking them all."""
        joined = {
            n: in_one_piece(c) for n, c in self.columns.items() if not isinstance(c, np.ndarray)
        }
        return replace(self, columns=self.columns | joined)

    def renamed(self, names: Sequence[str]) -> Self:
        return replace(self, columns=dict(zip(names, self.columns.values(), strict=True)), marks={})


def unused_name(name: str, taken: Container[str]) -> str:
    """For a column that is added beside others: with (2), (3) and so on if need be."""
    names = chain([name], (f"{name} ({number})" for number in count(2)))
    return next(each for each in names if each not in taken)


def check_width(n_columns: int) -> None:
    if n_columns > MAX_COLUMNS:
        raise ValueError(
            f"The table has too many columns: the limit is {MAX_COLUMNS:,}. "
            "Keep fewer, or transpose it if its records run down the columns."
        )


def match_names(wanted: Iterable[str], present: Iterable[Any], required: bool = True) -> list[Any]:
    """Find each wanted name, exactly or else ignoring letter case, spaces and underscores.

    One that is absent is an error or, if it is not `required`, None.
    """
    exact = {str(name).strip(): name for name in present}
    wanted = list(wanted)
    if all(name in exact for name in wanted):
        return [exact[name] for name in wanted]
    loose: dict[str, list[Any]] = {}
    for text in exact.keys() - wanted:
        loose.setdefault(name_key(text), []).append(exact[text])
    found = [[exact[name]] if name in exact else loose.get(name_key(name), []) for name in wanted]
    absent = [name for name, matches in zip(wanted, found, strict=True) if len(matches) != 1]
    if absent and required:
        raise ValueError(
            f"There is no column {listed(absent)}. The columns are {listed(exact, 50) or 'none'}."
        )
    return [matches[0] if len(matches) == 1 else None for matches in found]


def flattened(record: Mapping[Any, Any]) -> dict[Any, Any]:
    """{"car": {"make": 1}} becomes {"car.make": 1}."""
    flat: dict[Any, Any] = {}
    pending = list(record.items())[::-1]
    while pending:
        key, value = pending.pop()
        if not isinstance(value, dict):
            flat[key] = value
            continue
        check_width(len(flat) + len(pending) + len(value))
        if len(str(key)) > _LONGEST_KEY:  # every key inside it would repeat it
            raise ValueError(f"A nested key is over the limit of {_LONGEST_KEY:,} characters.")
        pending += [(f"{key}.{inner}", cell) for inner, cell in reversed(value.items())]
    return flat
