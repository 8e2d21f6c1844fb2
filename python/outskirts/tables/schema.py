"""What a model remembers of its table: the columns' roles, and how to encode new rows."""

import math
from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace
from functools import cached_property, lru_cache
from typing import Any, Self, cast

import numpy as np

from outskirts._base.arrays import as_rows
from outskirts._base.types import Floats
from outskirts._base.wording import Tally, quoted, warn_of
from outskirts._storage.registry import record, require_fit
from outskirts.io.frames import as_table, has_names
from outskirts.io.reading import Expected
from outskirts.io.spelling import text_of
from outskirts.io.table import Table, check_width, flattened, match_names
from outskirts.tables.columns import UNREADABLE, Column, DateColumn, NumberColumn
from outskirts.tables.encoder import Encoded, Encoder
from outskirts.tables.notation import with_notations, with_percent_scale
from outskirts.tables.sample import census_of, has_text
from outskirts.tables.transforms.base import Feature, Transform
from outskirts.tables.transforms.dates import Calendar
from outskirts.tables.transforms.values import Value


@record
class Schema(Encoder):
    """Encodes raw rows as floats: a blank is NaN, a category its code, an unseen category -1.

    Attributes
    ----------
    roles : dict
        Every column of the training table, with its role.
    columns, transforms : list
        How the columns that the model sees are read, and how they become features.
    identifier : str or None
        The column that names the rows.
    index : list of str
        The columns that were a frame's index.
    time : str or None
        The date column that says when each row came.
    """

    roles: dict[str, str]
    columns: list[Column]
    transforms: list[Transform]
    identifier: str | None
    index: list[str]
    time: str | None = None

    @classmethod
    def of_numbers(cls, names: Collection[str]) -> Self:
        columns: list[Column] = [NumberColumn(name, []) for name in names]
        return cls(dict.fromkeys(names, "number"), columns, [Value([n]) for n in names], None, [])

    @cached_property
    def by_name(self) -> dict[str, Column]:
        return {column.name: column for column in self.columns}

    @cached_property
    def features(self) -> list[Feature]:
        return [feature for each in self.transforms for feature in each.features(self.by_name)]

    @cached_property
    def names(self) -> list[str]:
        return [feature.name for feature in self.features]

    @cached_property
    def count(self) -> int:  # type: ignore[override]
        return len(self.features)

    @cached_property
    def categorical(self) -> list[int]:  # type: ignore[override]
        return [at for at, feature in enumerate(self.features) if feature.is_categorical]

    @cached_property
    def advancing(self) -> list[int]:
        return [at for at, feature in enumerate(self.features) if feature.advances]

    @cached_property
    def needed(self) -> list[str]:
        """The columns that new rows must have."""
        sources = (each.sources for each in self.transforms if not each.is_optional)
        return list(dict.fromkeys(name for names in sources for name in names))

    @property
    def roles_in_use(self) -> dict[str, str]:
        """`roles`, as they bear on the scores: an index only names the rows, whatever it holds."""
        named = {name: "identifier" for name in self.index if self.roles[name] == "date"}
        watched = {name: "watched" for name in self.by_name if self.roles[name] == "constant"}
        return self.roles | named | watched

    @property
    def expected(self) -> Expected:
        roles = (self.by_name[name].role if name in self.by_name else "" for name in self.roles)
        return Expected(self.needed, [role not in ("", "category") for role in roles])

    def encode(self, X: Any, owner: str = "the model") -> Floats:
        """Columns are matched by name. Cells that cannot be read are warned of."""
        if isinstance(X, Encoded):
            return X.rows
        if not isinstance(X, Table) and not has_names(X):
            cells = np.array(X, dtype=object) if isinstance(X, list | tuple) else np.asarray(X)
            cells = cells if cells.ndim == 2 and cells.size else as_rows(X)
            is_ready = cells.dtype == np.float64 and cells.shape[1] == self.count
            if is_ready and self._is_plain and np.isfinite(cells).all():
                return as_rows(cells)
            X = self.by_position(as_table(cells), owner)
        table, notes, unreadable = as_table(X), list[str](), Tally("cell")
        rows = self.adapted_to(table, {}, notes).encode_table(table, unreadable)
        warn_of(notes + unreadable.notes())
        return as_rows(rows)

    def encode_table(self, table: Table, unreadable: Tally) -> Floats:
        rows = np.empty((table.n_rows, self.count))
        if not table.n_rows:
            return rows
        spelled, position = self.spellings(table.columns), 0
        # The latest columns are kept, as the next transform may read them too.
        read = lru_cache(2)(lambda name: self._read(name, table.columns[spelled[name]], unreadable))
        for transform in self.transforms:
            given = {name: read(name) for name in transform.sources if name in spelled}
            if local := self._local.get(transform):
                shown = local.many(table.columns[spelled[local.name]])
                given[local.name] = np.where(shown == UNREADABLE, np.nan, shown)
            for values in transform.apply(given):
                rows[:, position] = values
                position += 1
        return rows

    def encode_one(self, row: Any, owner: str = "the model") -> Floats:
        """A dict, a Series or a named tuple goes by name, and a list by position. None is blank."""
        if not isinstance(row, dict):
            row = self._named_row(row, owner)
        if row.keys() >= self.by_name.keys():
            read = {name: column.one(row[name]) for name, column in self.by_name.items()}
        else:
            row = flattened(row)
            row = {name: row[key] for name, key in self.spellings(row).items()}
            read = {name: self.by_name[name].one(cell) for name, cell in row.items()}
        if UNREADABLE in read.values():
            unreadable = Tally("cell")
            for name in [name for name, value in read.items() if value == UNREADABLE]:
                self._tally(unreadable, name, 1, row[name])
                read[name] = math.nan
            warn_of(unreadable.notes())
        if self._keeps_cells and len(read) == self.count:
            return np.array([[read[name] for name in self.by_name]])
        values = []
        for each in self.transforms:
            if (local := self._local.get(each)) and not math.isnan(read[local.name]):
                values += each.apply({local.name: local.one(row[local.name])})
            else:
                values += each.apply(read)
        return np.array([values])

    def spellings(self, present: Iterable[Any]) -> dict[str, Any]:
        """Each column that the model reads, by its name among those `present`."""
        found = dict(zip(self.by_name, match_names(self.by_name, present, False), strict=True))
        if None in found.values():
            match_names(self.needed, present)
        return {name: key for name, key in found.items() if key is not None}

    def by_position(self, table: Table, owner: str = "the model") -> Table:
        """Names for a table that has none, by its width."""
        return table.renamed(self._names_for(len(table.columns), owner))

    def adapted_to(self, table: Table, stated: Mapping[str, Any], notes: list[str]) -> Self:
        """For a table that may write numbers or dates in another way than the training table."""
        spelled = self.spellings(table.columns) if table.n_rows else {}
        cells, censuses = {name: table.columns[key] for name, key in spelled.items()}, {}
        for name, own in cells.items():
            column = self.by_name[name]
            if column.role in ("number", "date") and (has_text(own) or vars(column).get("unit")):
                censuses[name] = census_of(own, column.missing)
        found = with_notations(self.by_name, censuses, stated, notes, True)
        found |= {n: with_percent_scale(found[n], cells[n], censuses[n]) for n in censuses}
        columns = list(found.values())
        return self if columns == self.columns else replace(self, columns=columns)

    def without(self, names: Collection[str]) -> Self:
        roles = self.roles | dict.fromkeys(names, "ignored")
        columns = [column for column in self.columns if column.name not in names]
        kept = [each for each in self.transforms if set(each.sources).isdisjoint(names)]
        return replace(self, roles=roles, columns=columns, transforms=kept)

    def source_of(self, column: int) -> str:
        return self.features[column].source

    def display(self, column: int, value: float) -> str:
        return self.features[column].display(value) if math.isfinite(value) else "blank"

    def check(self) -> None:
        check_width(len(self.roles))
        named = {*self.by_name, *self.index, self.identifier, self.time} - {None}
        require_fit(named <= self.roles.keys(), self.transforms)
        for each in self.transforms:
            require_fit(*map(isinstance, (self.by_name[name] for name in each.sources), each.reads))

    def __repr__(self) -> str:
        return f"Schema({self.roles})"

    def _read(self, name: str, cells: Any, unreadable: Tally) -> Floats:
        values = self.by_name[name].many(cells)
        if len(bad := np.flatnonzero(values == UNREADABLE)):
            self._tally(unreadable, name, len(bad), cells[bad[0]])
            values[bad] = np.nan
        return values

    def _tally(self, unreadable: Tally, name: str, count: int, cell: Any) -> None:
        end = f" as blank, not being a {self.by_name[name].role}"
        unreadable.add(f"Column {quoted(name)}: took", end, count, quoted(text_of(cell)))

    def _names_for(self, width: int, owner: str) -> list[str]:
        """Cells without names are the training table's columns in their order.

        They may lack the index, the label too, or every column that the model can do without.
        """
        data = [name for name in self.roles if name not in self.index]
        unlabelled = [name for name in data if self.roles[name] != "label"]
        choices = [list(self.roles), data, unlabelled, list(self.by_name), self.needed]
        names = next((names for names in choices if len(names) == width), unlabelled)
        self._require_width(width, len(names), owner)
        return names

    def _named_row(self, row: Any, owner: str) -> dict[Any, Any]:
        if hasattr(row, "keys") and getattr(row, "ndim", 1) == 1:
            return {key: row[key] for key in row.keys()}  # noqa: SIM118
        fields = row.dtype.names if isinstance(row, np.void) else getattr(row, "_fields", ())
        if fields and not any(field.startswith("_") for field in fields):  # pandas renames so
            return dict(zip(fields, row, strict=True))
        if isinstance(row, str) or getattr(row, "ndim", 1) != 1 or hasattr(row, "columns"):
            raise ValueError("score_one takes one row: a dict, a Series or a list of cells.")
        return dict(zip(self._names_for(len(row), owner), row, strict=True))

    @cached_property
    def _local(self) -> dict[Transform, DateColumn]:
        """The transforms that read a date by its local clock, each with that reading."""
        calendars = [
            each for each in self.transforms if isinstance(each, Calendar) and each.is_local
        ]
        return {each: cast(DateColumn, self.by_name[each.sources[0]]).local for each in calendars}

    @cached_property
    def _keeps_cells(self) -> bool:
        """Whether the features are the columns' values, in their order."""
        sources = [each.sources[0] for each in self.transforms if isinstance(each, Value)]
        return sources == list(self.by_name) and len(sources) == self.count

    @cached_property
    def _is_plain(self) -> bool:
        """Whether each feature is a column of numbers as it stands."""
        numbers = [c for c in self.columns if isinstance(c, NumberColumn) and not c.missing]
        return self._keeps_cells and sum(column.bare == 1 for column in numbers) == self.count
