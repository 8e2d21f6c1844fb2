"""What a model remembers of its table: the columns' roles, and how to encode new rows."""

import math
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import field, replace
from functools import cached_property
from typing import Any, Self, cast

import numpy as np

from outskirts import _core
from outskirts._base.arrays import as_rows
from outskirts._base.native import ONE_THREAD
from outskirts._base.threads import mapped
from outskirts._base.types import Floats, Run
from outskirts._base.wording import Tally, quoted, warn_of
from outskirts._storage.registry import record, require_fit
from outskirts.io.frames import as_table, has_names
from outskirts.io.reading import Expected
from outskirts.io.spelling import text_of
from outskirts.io.table import Table, check_width, flattened, match_names
from outskirts.tables.columns import UNREADABLE, Column, DateColumn, KeyColumn, NumberColumn
from outskirts.tables.context import LEADING_CELLS, TIME, Context
from outskirts.tables.encoder import Encoded, Encoder
from outskirts.tables.notation import with_notations, with_percent_scale
from outskirts.tables.sample import census_of, has_text
from outskirts.tables.transforms.activity import Activity
from outskirts.tables.transforms.base import Feature, Transform, Use
from outskirts.tables.transforms.dates import Calendar
from outskirts.tables.transforms.series import Series
from outskirts.tables.transforms.text import Text
from outskirts.tables.transforms.values import Value

# A block's columns stay in the cache until they are written to the matrix.
_BLOCK_ROWS = 32_768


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
        The column that says when each row came.
    entities : list of str
        The columns that name cards, machines and the like. Only hashes of them are kept.
    context : object or None
        How a row is set beside its peers and its past.
    """

    roles: dict[str, str]
    columns: list[Column]
    transforms: list[Transform]
    identifier: str | None
    index: list[str]
    time: str | None = None
    entities: list[str] = field(default_factory=list)
    context: Context | None = None

    @classmethod
    def of_numbers(cls, names: Collection[str], categorical: Collection[int] = ()) -> Self:
        columns: list[Column] = [
            (KeyColumn if at in categorical else NumberColumn)(name, [])
            for at, name in enumerate(names)
        ]
        return cls(
            {c.name: c.role for c in columns}, columns, [Value([n]) for n in names], None, []
        )

    @cached_property
    def by_name(self) -> dict[str, Column]:
        return {column.name: column for column in self.columns}

    @cached_property
    def features(self) -> list[Feature]:
        own = [feature for each in self.transforms for feature in each.features(self.by_name)]
        return own + (self.context.features(self.by_name, len(own)) if self.context else [])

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
    def uses(self) -> list[Use]:
        return [feature.use for feature in self.features]

    @cached_property
    def unwatched(self) -> list[int]:
        # A context fills up with time, and its sources are watched themselves.
        watched = {feature.source for feature in self.features if not feature.tell}
        return [
            at
            for at, feature in enumerate(self.features)
            if feature.advances
            or (feature.tell and (feature.source in watched or not feature.use.is_described))
        ]

    @property
    def histories(self) -> list[Any]:
        return self.context.histories if self.context else []

    @property
    def series(self) -> Series | None:
        return self.context.series if self.context else None

    @property
    def warming(self) -> float:
        return max(
            (each.memory for each in self.histories if isinstance(each, Activity)), default=0
        )

    @cached_property
    def needed(self) -> list[str]:
        """The columns that new rows must have."""
        sources = [each.sources for each in self.transforms if not each.is_optional]
        if self.context:
            sources += [each.sources for each in self.context.transforms]
            sources += [self.context.clock.sources] if self.context.clock else []
        return list(dict.fromkeys(n for names in sources for n in names if n not in self.index))

    @property
    def carried(self) -> list[str]:
        """The columns that say whose a row is and when it came, which go with its results."""
        clock = self.context and self.context.clock
        return [*self.entities, *(clock.sources if clock else filter(None, [self.time]))]

    @property
    def roles_in_use(self) -> dict[str, str]:
        """`roles`, as they bear on the scores: an index only names the rows, whatever it holds."""
        named = {name: "identifier" for name in self.index if name not in self.by_name}
        watched = {name: "watched" for name in self.by_name if self.roles[name] == "constant"}
        transforms = self.context.transforms if self.context else []
        read = {each.column.name: "read" for each in transforms if isinstance(each, Text)}
        return self.roles | named | watched | read | dict.fromkeys(self.entities, "entity")

    @property
    def expected(self) -> Expected:
        roles = (self.by_name[name].role if name in self.by_name else "" for name in self.roles)
        return Expected(self.needed, [role not in ("", "category") for role in roles])

    def encode(self, X: Any, owner: str = "the model", run: Run = ONE_THREAD) -> Floats:
        """Columns are matched by name. Cells that cannot be read are warned of."""
        if isinstance(X, Encoded):
            return X.rows
        is_ready = self._is_plain and isinstance(X, np.ndarray) and X.dtype == np.float64
        if is_ready and X.shape[1:] == (self.count,) and np.isfinite(X).all():
            return as_rows(X)
        return as_rows(self.encoded_with_table(X, owner, run)[0].rows)

    def encoded_with_table(self, X: Any, owner: str, run: Run) -> tuple[Encoded, Table]:
        table, notes, unreadable = self.table_of(X, owner), list[str](), Tally("cell")
        encoded = self.adapted_to(table, {}, notes).encode_table(table, unreadable, run)
        warn_of(notes + unreadable.notes())
        return encoded, table

    def table_of(self, X: Any, owner: str) -> Table:
        if isinstance(X, Table) or has_names(X):
            return as_table(X)
        cells = np.array(X, dtype=object) if isinstance(X, list | tuple) else np.asarray(X)
        cells = cells if cells.ndim == 2 and cells.size else as_rows(X)
        return self.by_position(as_table(cells), owner)

    def encode_table(
        self,
        table: Table,
        unreadable: Tally,
        run: Run = ONE_THREAD,
        records: Floats | None = None,
        outputs: Mapping[int, Floats] | None = None,
    ) -> Encoded:
        """The context's `records`, and the `outputs` of some of its transforms, may be known."""
        rows = np.empty((table.n_rows, self.count))
        if not table.n_rows:
            return Encoded(rows, self)
        spelled, context = self.spellings(table.columns), self.context
        if context and records is None:
            records = self.records_of(table, unreadable, run=run)
        places = context.places if context else {}

        def encode(block: slice, part: Table, read: dict[str, Floats]) -> None:
            if records is not None:
                read |= {n: records[block, place] for n, place in places.items() if n in spelled}
            values = []
            for each in self.transforms:
                local = self._local.get(each)
                values += each.apply(
                    {local.name: local.readable(part.columns[spelled[local.name]])}
                    if local
                    else read
                )
            _core.tables.place_columns(values, (rows[block], 0, len(values)), ONE_THREAD)

        sources = (name for each in self.transforms for name in each.sources if name not in places)
        self._in_blocks(table, dict.fromkeys(sources), encode, unreadable, run)
        if context is None or records is None:
            return Encoded(rows, self)

        def cells(name: str) -> Any:
            return table.columns[spelled[name]] if name in spelled else np.full(len(rows), np.nan)

        details = context.measure_into(rows, records, cells, self.outputs, outputs or {}, run)
        times = records[:, TIME].copy() if context.clock else None
        return Encoded(rows, self, times, details)

    def records_of(
        self, table: Table, unreadable: Tally, first_row: float = 1, run: Run = ONE_THREAD
    ) -> Floats:
        """The rows as the context reads them. A reason may name one by its number."""
        context, spelled = cast(Context, self.context), self.spellings(table.columns)
        named = match_names([context.naming.name] if context.naming else [], table.columns, False)
        records = np.empty((table.n_rows, LEADING_CELLS + len(context.sources)))

        def encode(block: slice, part: Table, read: dict[str, Floats]) -> None:
            local: Floats | float = math.nan
            if (clock := self._local_clock) and clock.name in spelled:
                local = clock.readable(part.columns[spelled[clock.name]])
            names = part.columns.get(next(iter(named), ""))
            numbers = first_row + np.arange(float(block.start), block.stop)
            context.record_all(read, local, names, numbers, records[block])

        self._in_blocks(table, context.sources, encode, unreadable, run)
        return records

    def times_of(self, table: Table) -> Floats:
        spelled, blank = self.spellings(table.columns), np.full(table.n_rows, np.nan)

        def read(name: str) -> Floats:
            return (
                self.by_name[name].many(table.columns[spelled[name]]) if name in spelled else blank
            )

        clock = self.context and self.context.clock
        return clock.times(read) if clock else read(self.time or "")

    def encode_one(self, row: Any, owner: str = "the model") -> Floats:
        """A dict, a Series or a named tuple goes by name, and a list by position. None is blank."""
        row, read = self._read_one(row, owner)
        if self._keeps_cells and len(read) == self.count:
            return np.array([[read[name] for name in self.by_name]])
        values = []
        for each in self.transforms:
            if (local := self._local.get(each)) and not math.isnan(read[local.name]):
                values += each.apply({local.name: local.one(row[local.name])})
            else:
                values += each.apply(read)
        if self.context:
            record = self._record_of(row, read)
            for part in self.context.transforms:
                found = part.measure(
                    record, lambda n: [row.get(n)], part.feature_outputs, ONE_THREAD
                )
                values += found[0].tolist()
        return np.array([values])

    def record_of_one(self, row: Any, owner: str) -> Floats:
        return self._record_of(*self._read_one(row, owner))

    def spellings(self, present: Iterable[Any], checks: bool = True) -> dict[str, Any]:
        """Each column that the model reads, by its name among those `present`."""
        found = dict(zip(self.by_name, match_names(self.by_name, present, False), strict=True))
        if checks and None in found.values():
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
        named = {*self.by_name, *self.index, *self.entities, self.identifier, self.time} - {None}
        require_fit(named <= self.roles.keys(), self.transforms or self.context)
        if self.context:
            require_fit(self.by_name.keys() >= self.context.places.keys(), self.outputs)
        for each in self.transforms:
            columns = (self.by_name[name] for name in each.sources)
            require_fit(*map(isinstance, columns, each.reads, strict=False))

    def __repr__(self) -> str:
        return f"Schema({self.roles})"

    def _in_blocks(
        self,
        table: Table,
        names: Collection[str],
        use: Callable[[slice, Table, dict[str, Floats]], None],
        unreadable: Tally,
        run: Run,
    ) -> None:
        """Hands on each block of rows, with the values of those named columns that it has."""
        spelled = self.spellings(table.columns)
        present = [name for name in names if name in spelled]

        def faults_from(start: int) -> list[tuple[str, int, Any]]:
            part = table.take(rows := range(start, min(start + _BLOCK_ROWS, table.n_rows)))
            read, faults = {}, []
            for name in present:
                values = read[name] = self.by_name[name].many(cells := part.columns[spelled[name]])
                if len(bad := np.flatnonzero(values == UNREADABLE)):
                    faults.append((name, len(bad), cells[bad[0]]))
                    values[bad] = np.nan
            use(slice(rows.start, rows.stop), part, read)
            return faults

        starts = range(0, table.n_rows, _BLOCK_ROWS)
        for faults in mapped(faults_from, starts, run[0] if len(starts) > 1 else 1):
            for fault in faults:
                self._tally(unreadable, *fault)

    def _read_one(self, row: Any, owner: str) -> tuple[dict[Any, Any], dict[str, float]]:
        """The row's cells under the model's spelling of their names, and their values."""
        if not isinstance(row, dict):
            row = self.named_row(row, owner)
        if row.keys() >= self.by_name.keys():
            read = {name: column.one(row[name]) for name, column in self.by_name.items()}
        else:
            row = flattened(row)
            spelled = self.spellings(row)
            row |= {name: row[key] for name, key in spelled.items()}
            read = {name: self.by_name[name].one(row[name]) for name in spelled}
        if UNREADABLE in read.values():
            unreadable = Tally("cell")
            for name in [name for name, value in read.items() if value == UNREADABLE]:
                self._tally(unreadable, name, 1, row[name])
                read[name] = math.nan
            warn_of(unreadable.notes())
        return row, read

    def _record_of(self, row: Mapping[Any, Any], read: Mapping[str, float]) -> Floats:
        context, clock, local = cast(Context, self.context), self._local_clock, math.nan
        if clock and not math.isnan(read.get(clock.name, math.nan)):
            local = clock.one(row[clock.name])
        return context.record_of(read, local, context.naming and row.get(context.naming.name))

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

    def named_row(self, row: Any, owner: str) -> dict[Any, Any]:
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
    def _local_clock(self) -> Column | None:
        """How to read the clock's first source by the local time, if the context asks for that."""
        if not (self.context and self.context.clock and self.context.reads_local_time):
            return None
        column = self.by_name[self.context.clock.sources[0]]
        return column.local if isinstance(column, DateColumn) else column

    @cached_property
    def outputs(self) -> list[list[int]]:
        """The measures that it takes from each of the context's transforms."""
        return [each.outputs(self.by_name) for each in cast(Context, self.context).transforms]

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
