"""Builds the schema of a training table, from the user's word and from guesses."""

from collections.abc import Collection
from typing import Any, Literal, NamedTuple

import numpy as np

from outskirts._base.native import ONE_THREAD
from outskirts._base.threads import for_columns
from outskirts._base.types import Floats, Integers, Run
from outskirts._base.wording import listed, quoted
from outskirts.io.cells import Cells, distinct, texts_of
from outskirts.io.table import Table
from outskirts.tables.choosing import fit_transforms
from outskirts.tables.columns import Column, DateColumn, NumberColumn, TimeColumn
from outskirts.tables.naming import hint_of
from outskirts.tables.notation import date_column, number_column, with_notations
from outskirts.tables.passing_time import clock_of
from outskirts.tables.roles import categories, guess_role
from outskirts.tables.sample import Census, census_of
from outskirts.tables.schema import Schema
from outskirts.tables.transforms.advancing import Advancing

# For a role that is in doubt: what was done with the column, and the options that change it.
_DOUBTS = {
    "number": ("taken as a quantity", "`id=`, `categorical=` or `ignore=`"),
    "category": ("taken as a code", "`numeric=`"),
    "identifier": ("left out as an identifier", "`numeric=`"),
}


class Overrides(NamedTuple):
    """The user's word on the columns, in the table's own spelling of their names."""

    label: str | None = None
    id: str | None = None
    ignore: Collection[str] = ()
    categorical: Collection[str] = ()
    numeric: Collection[str] = ()
    missing: Collection[str] = ()
    decimal: str | None = None
    dates: str | None = None
    entity: list[str] | None = None
    time: str | Literal[False] | None = None
    label_delay: Any = None

    def roles(self) -> dict[str, str]:
        given: dict[str, str] = {}
        for role, names in [
            ("label", [self.label]),
            ("identifier", [self.id]),
            ("ignored", self.ignore),
            ("category", self.categorical),
            ("number", self.numeric),
        ]:
            for name in names:
                if name is not None and given.setdefault(name, role) != role:
                    raise _two_roles(name, given[name], role)
        for role, names in {"entity": self.entity or [], "time": [self.time or ""]}.items():
            clashing = ("label", "ignored", "number" if role == "entity" else "category")
            for name in (name for name in names if name and given.get(name) in clashing):
                raise _two_roles(name, given[name], role)
        if self.time in (self.entity or []):
            raise ValueError(f"Column {quoted(self.time)} cannot be both the time and an entity.")
        return dict.fromkeys(self.entity or [], "category") | given


def _two_roles(name: str, first: str, second: str) -> ValueError:
    return ValueError(
        f"Column {quoted(name)} was given two roles, {first} and {second}. Choose one."
    )


class Inferred(NamedTuple):
    schema: Schema
    times: Floats | None  # the rows' values in the schema's `time` column


def infer_schema(
    table: Table, overrides: Overrides, notes: list[str], run: Run = ONE_THREAD
) -> Inferred:
    """Give every column a role. Guesses that the user should check are added to `notes`."""
    if not table.n_rows:
        raise ValueError("The table has no data rows.")
    given, missing = overrides.roles(), list(overrides.missing)
    roles, columns, censuses = dict[str, str](), dict[str, Column](), dict[str, Census]()
    doubts = dict[str, str]()

    def studied(name: str) -> tuple[Any, ...]:
        census = census_of(cells := table.columns[name], missing)
        mark = "stated" if name in given else table.marks.get(name, "")
        role, doubt = given.get(name, ""), ""
        if not role:
            role, doubt = guess_role(name, cells, mark, census, missing)
        if name == overrides.time:
            role, doubt = _time_role(name, cells, role, missing), ""
        found = _column(name, cells, role, mark, census, missing)
        return name, *found, census, "" if mark == "index" else doubt

    for name, role, column, census, doubt in for_columns(studied, table.names, table.n_rows, run):
        roles[name], censuses[name] = role, census
        columns |= {name: column} if column else {}
        if doubt:
            taken, cure = _DOUBTS.get(roles[name], _DOUBTS["identifier"])
            doubts[name] = f"Column {quoted(name)} was {taken}. If it is {doubt}, use {cure}."

    def read(column: Column, rows: Integers | None = None) -> Floats:
        cells = table.columns[column.name]
        return column.readable(cells if rows is None else cells.take(rows))

    used = list(with_notations(columns, censuses, overrides._asdict(), notes, False).values())
    index = [name for name, mark in table.marks.items() if mark == "index"]
    identifiers = [name for name, role in roles.items() if role == "identifier"]
    dated = [name for name in index if roles[name] == "date"]
    identifier = overrides.id or next(iter(identifiers + dated), None)
    readers = [*used, *(DateColumn(name, missing) for name in dated)]
    dates = {column.name: read(column) for column in readers if column.role == "date"}
    time = clock_of(dates) if overrides.time is None else overrides.time or None
    times = dates.get(time or "")
    if time is not None and times is None:
        times = read(next((c for c in used if c.name == time), NumberColumn(time, missing)))
    transforms = fit_transforms(used, roles, read, table.n_rows, times, overrides.numeric)
    for each in transforms:
        if type(each) is Advancing and each.is_flat and roles[name := each.sources[0]] == "number":
            doubts[name] = (
                f"Column {quoted(name)} moves on with time, so only an absurd value in it counts. "
                "To score it as a quantity, use `numeric=`."
            )
            if time is None and overrides.time is None:
                doubts[name] += " If it says when each row came, as day numbers do, use `time=`."
    notes += doubts.values()
    return Inferred(Schema(roles, used, transforms, identifier, index, time), times)


def _time_role(name: str, cells: Cells, guessed: str, missing: list[str]) -> str:
    """The role of the column that the user calls the time: numbers may be Unix times, or steps."""
    reader = {"date": DateColumn, "time": TimeColumn}.get(guessed, NumberColumn)
    values = reader(name, missing).many(cells)
    values = values[np.isfinite(values)]
    if len(values) < max(len(cells) / 10, 2) or values.min() == values.max():
        raise ValueError(
            f"Column {quoted(name)} cannot be the time, since it holds neither dates nor numbers "
            f"that vary: {listed(dict.fromkeys(texts_of(cells[:100])), 3)}."
        )
    if guessed in ("date", "time"):
        return guessed
    are_dates = values.min() >= 1e7 and np.isfinite(DateColumn(name, []).many(values)).all()
    return "date" if are_dates else "number"


def nothing_varies(roles: dict[str, str]) -> ValueError:
    found = ", ".join(f"{quoted(name)}: {role}" for name, role in list(roles.items())[:12])
    return ValueError(
        f"No column holds numbers, categories, dates or text that vary ({found}). If the columns "
        "were split wrongly, pass `separator=`; to use one anyway, `categorical=` or `numeric=`."
    )


def _column(
    name: str, cells: Cells, role: str, mark: str, census: Census, missing: list[str]
) -> tuple[str, Column | None]:
    """The final role, and how to read the column if the model is to see it."""
    if mark == "index":  # rows often lose theirs on the way to a model, so no feature may need it
        return "date" if role == "date" else "identifier", None
    if role == "category":
        role, words = categories(name, cells, missing, mark in ("stated", "category"))
        if role == "category" and mark == "nameless" and np.isnan(words.many(cells)).mean() > 0.98:
            role = "text"  # a few remarks
        return role, words if role == "category" else None
    if role in ("date", "time") and all(len(distinct(c)[0]) == 1 for c in (cells[:99], cells)):
        return "constant", None
    if role == "date":
        return role, date_column(name, missing, cells, census)
    if role == "time":
        return role, TimeColumn(name, missing)
    if role == "number" and census.size and not census.numbers:
        shown = listed(dict.fromkeys(texts_of(cells[:100])), 3)
        raise ValueError(f"Column {quoted(name)} cannot be numeric: it holds {shown}.")
    # A quantity that never varied is watched for a change. A code or a year is bound to change.
    if role == "number" or (role == "constant" and hint_of(name) in ("", "quantity")):
        return role, number_column(name, missing, cells, census)
    return role, None
