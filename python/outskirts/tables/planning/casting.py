"""Decides what the columns are to a context: the clock, the keys, the entities and the texts."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from outskirts import _core
from outskirts._base.threads import for_columns
from outskirts._base.types import Floats, Run
from outskirts._base.wording import Tally, quoted
from outskirts.io.spelling import name_key
from outskirts.io.table import Table
from outskirts.tables.clock import Clock
from outskirts.tables.columns import DAY, Column, DateColumn, KeyColumn, NumberColumn
from outskirts.tables.context import TIME, Context
from outskirts.tables.inference import Inferred, Overrides
from outskirts.tables.naming import hint_of
from outskirts.tables.planning.keys import MOST_CATEGORIES, Key, are_names, are_short, is_entity
from outskirts.tables.sample import sample_if_all_differ, spread
from outskirts.tables.schema import Schema
from outskirts.tables.transforms.advancing import Advancing
from outskirts.tables.transforms.base import Transform
from outskirts.tables.transforms.dates import TEN_YEARS
from outskirts.tables.transforms.values import Reading, Value

# In a shorter table, only what the user names gets a context.
FEWEST_ROWS = 100
# Of each kind of column, so many are tried.
MOST_KEYS, _MOST_NUMBERS, _MOST_TEXTS = 32, 256, 8
_SAMPLE_ROWS, _SAMPLE_CELLS = 200_000, 2_000_000


@dataclass
class Cast:
    """It changes its `schema` as columns turn out to be entities or text."""

    table: Table
    schema: Schema
    overrides: Overrides
    notes: list[str]
    clock: Clock | None
    run: Run

    def __post_init__(self) -> None:
        self.keys: dict[str, Key] = {}  # entities and categories

    @classmethod
    def of(
        cls, table: Table, inferred: Inferred, overrides: Overrides, notes: list[str], run: Run
    ) -> Cast:
        cast = cls(table, inferred.schema, overrides, notes, None, run)
        times = inferred.times
        if table.n_rows >= FEWEST_ROWS or overrides.entity or overrides.time:
            if times is None and overrides.time is None:
                times = cast._find_counter()
            if times is not None:
                cast._find_clock(times)
        for name in overrides.entity or []:
            cast.make_entity(name)
        if table.n_rows >= FEWEST_ROWS and overrides.entity != []:
            cast._find_keys()
        return cast

    @property
    def numbers(self) -> list[str]:
        """The columns that are quantities."""
        plain = (each.sources[0] for each in self.schema.transforms if type(each) is Value)
        numbers = (name for name in plain if self.schema.by_name[name].role == "number")
        return _in_order(numbers)[:_MOST_NUMBERS]

    @property
    def distinct_keys(self) -> list[Key]:
        """By their breadth. Of a code and its description, only one."""
        chosen: dict[int, Key] = {}
        for key in sorted(self.keys.values(), key=lambda key: (-key.breadth, name_key(key.name))):
            chosen.setdefault(key.pattern, key)
        return list(chosen.values())

    @cached_property
    def sample(self) -> Table:
        count, most = self.table.n_rows, min(_SAMPLE_ROWS, _SAMPLE_CELLS // len(self.table.columns))
        picks = np.random.default_rng(0).choice(count, min(count, most), replace=False)
        return self.table.take(np.sort(picks)) if most < count else self.table

    def texts(self) -> list[str]:
        """The columns of free text and of names."""
        unused = {*self.schema.index, self.overrides.id}
        return [
            name
            for name, role in self.schema.roles.items()
            if name not in unused and self.table.marks.get(name) != "nameless"
            if role == "text"
            or (self._is_varied(name) and are_names(name, self.table.columns[name]))
        ][:_MOST_TEXTS]

    def key_column(self, name: str) -> KeyColumn:
        return KeyColumn(name, list(self.overrides.missing))

    def read(self, column: Column) -> None:
        """From now on, the schema reads that column in this way."""
        columns = self.schema.by_name | {column.name: column}
        self.schema = replace(
            self.schema, columns=[columns[n] for n in self.schema.roles if n in columns]
        )

    def make_entity(self, name: str) -> None:
        key = self.keys[name] = self._key(name)
        self.read(self.key_column(name))
        schema = self.schema
        is_category = key.size <= MOST_CATEGORIES and name not in schema.index
        transforms = [
            Value([name]) if name in each.sources else each
            for each in schema.transforms
            if is_category or name not in each.sources
        ]
        roles = schema.roles | (
            {name: "category"} if schema.roles[name] in ("number", "constant") else {}
        )
        entities = [n for n in roles if n in (*schema.entities, name)]
        self.schema = replace(schema, roles=roles, transforms=transforms, entities=entities)

    def leave_to_series(self, names: list[str], keeps: bool) -> None:
        """If it `keeps` those columns, it is for the learners and for drift."""
        transforms: list[Transform] = []
        for each in self.schema.transforms:
            if type(each) is not Value or each.sources[0] not in names:
                transforms.append(each)
            elif keeps:
                transforms.append(Reading(each.sources))
        self.schema = replace(self.schema, transforms=transforms)

    def recorded(self, table: Table, unreadable: Tally) -> tuple[Context, Floats]:
        """An empty context that reads the columns as they are now cast, and a table's records."""
        schema = self.schema
        sources = _in_order(name for name in schema.by_name if schema.roles[name] != "constant")
        ids = [
            name
            for name, role in schema.roles.items()
            if role == "identifier" and name not in sources
        ]
        name = self.overrides.id if self.overrides.id in ids else next(iter(ids), None)
        naming = self.key_column(name) if name and self.clock else None
        context = Context(sources, [], self.clock, naming, None)
        return context, replace(schema, context=context).records_of(table, unreadable, run=self.run)

    def local_times(self, context: Context, records: Floats) -> Floats:
        column = self.schema.by_name[self.schema.time or ""]
        shown = getattr(column, "local", column).many(self.table.columns[column.name])
        times: Floats = records[:, TIME] + (shown - records[:, context.places[column.name]])
        return times

    def _is_varied(self, name: str) -> bool:
        is_many = name in self.keys and self.keys[name].size > MOST_CATEGORIES
        return is_many or self.schema.roles[name] == "identifier"

    def _key(self, name: str) -> Key:
        known = self.keys.get(name)
        return known or Key.of(name, self.key_column(name).many(self.table.columns[name]))

    def _values(self, name: str) -> Floats:
        return self.schema.by_name[name].readable(self.table.columns[name])

    def _find_counter(self) -> Floats | None:
        """Without a date, a counter such as "elapsed time" is the time."""
        for each in self.schema.transforms:
            name = each.sources[0]
            is_counter = type(each) is Advancing and each.is_flat
            if is_counter and self.schema.roles[name] == "number" and hint_of(name) == "time":
                self.schema = replace(self.schema, time=name)
                return self._values(name)
        return None

    def _find_clock(self, times: Floats) -> None:
        schema, name = self.schema, self.schema.time or ""
        is_dated, sources = schema.roles[name] in ("date", "time"), [name]
        if name not in schema.by_name:  # a frame's index
            self.read(
                (DateColumn if is_dated else NumberColumn)(name, list(self.overrides.missing))
            )
        hours = [column.name for column in schema.columns if column.role == "time"]
        if schema.roles[name] == "date" and len(hours) == 1 and not np.nansum(times % DAY):
            sources, times = [name, *hours], times + self._values(hours[0])
        if len(steps := np.diff(known := np.unique(times[~np.isnan(times)]))):
            resolution = float(np.quantile(steps, 0.1, method="lower"))
            horizon = float(np.median(known) + 5 * TEN_YEARS if is_dated else np.inf)
            self.clock = Clock(sources, is_dated, resolution, horizon)
        if not is_dated:  # new rows are bound to leave its values
            kept = [t for t in schema.transforms if type(t) is not Value or t.sources != [name]]
            self.schema = replace(self.schema, transforms=kept)

    def _find_keys(self) -> None:
        infers, schema = self.overrides.entity is None, self.schema
        moving = {each.sources[0] for each in schema.transforms if isinstance(each, Advancing)}
        unused = {*schema.entities, *moving, self.overrides.id, schema.time}
        roles = {n: role for n, role in schema.roles.items() if n not in unused}

        def key_if_any(name: str) -> Key | None:
            if roles[name] == "category":
                is_whole = not getattr(schema.by_name.get(name), "pooled", True)
                return Key.of(name, self._values(name)) if is_whole else self._key(name)
            cells = self.table.columns[name]
            may_be = roles[name] in ("identifier", "text") and infers and are_short(cells)
            key = self._key(name) if may_be and sample_if_all_differ(cells) is None else None
            return key if key and key.repeats else None

        for key in filter(None, list(for_columns(key_if_any, roles, self.table.n_rows, self.run))):
            self.keys[key.name], cells = key, self.table.columns[key.name]
            is_timed = self.clock is not None
            if roles[key.name] != "category" or (infers and is_entity(key, cells, is_timed)):
                self.make_entity(key.name)
        if infers:
            self._find_numbered_keys()

    def whole_numbers(self) -> list[str]:
        """The quantities that could be keys in disguise."""

        def may_be_key(name: str) -> bool:
            column, cells = self.schema.by_name[name], self.table.columns[name]
            if name in self.overrides.numeric or hint_of(name) or getattr(column, "unit", ""):
                return False
            sample = column.many(cells.take(spread(len(cells))))
            sample = sample[np.isfinite(sample)]
            return bool(len(sample) and (sample >= 0).all() and not (sample % 1).any())

        return [name for name in self.numbers if may_be_key(name)][:MOST_KEYS]

    def _find_numbered_keys(self) -> None:
        if not (candidates := self.whole_numbers()):
            return
        context, records = self.recorded(self.sample, Tally("cell"))
        numbers = sorted(self.numbers, key=candidates.__contains__)
        others = [context.places[name] for name in numbers]
        for name in candidates:
            if _core.context.is_numbered_key(records, context.places[name], others, self.run):
                self.make_entity(name)
                self.notes.append(
                    f"Column {quoted(name)} was taken for an entity's number. If it is a quantity, "
                    "use `numeric=`."
                )


def _in_order(names: Iterable[str]) -> list[str]:
    """Which neither the columns' own order nor their letter case changes."""
    return sorted(names, key=lambda name: (name_key(name), name))
