"""What a model remembers of its table: the columns' roles, and how to encode new rows."""

from __future__ import annotations

import math
import warnings
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from .cells import Floats, counted, quoted
from .columns import COLUMN_TYPES, UNREADABLE, Column, DateColumn
from .features import SHAPES, Feature
from .table import as_table, check_width, match_names

UNUSED_ROLES = ("identifier", "text", "constant", "ignored", "label")


class Unreadable:
    """A tally of filled cells that could not be read, and were taken as blank."""

    def __init__(self) -> None:
        self._columns: dict[str, tuple[int, str]] = {}

    def add(self, column: Column, count: int, example: object) -> None:
        first = f"a {column.role}, such as {quoted(example)}"
        before, first = self._columns.get(column.name, (0, first))
        self._columns[column.name] = (before + count, first)

    def notes(self) -> list[str]:
        return [
            f"Column {quoted(name)}: took {counted(count, 'cell')} as blank (not {example})."
            for name, (count, example) in self._columns.items()
        ]

    def warn(self) -> None:
        for note in self.notes():
            warnings.warn(note, stacklevel=4)


class Schema:
    """Encodes raw rows as floats: a blank is NaN, a category its code, an unseen category -1.

    Attributes
    ----------
    roles : every column of the training table, with its role.
    identifier : the column that names the rows, or None.
    names : the names of the encoded columns.
    categorical : the positions of the encoded columns that hold category codes.
    """

    def __init__(
        self,
        roles: Mapping[str, str],
        columns: Sequence[Column],
        features: Sequence[Feature],
        identifier: str | None,
    ) -> None:
        self.roles = dict(roles)
        self.columns = {column.name: column for column in columns}
        self.features = list(features)
        self.identifier = identifier
        self.names = [feature.name for feature in features]
        self.categorical = [
            position
            for position, feature in enumerate(features)
            if feature.is_categorical(self.columns[feature.sources[0]])
        ]

    def encode(self, data: object, unreadable: Unreadable | None = None) -> Floats:
        """Encode a frame, a dict of columns or a list of dicts, matching columns by name.

        Cells that cannot be read are added to `unreadable` or, without one, warned of.
        """
        table = as_table(data)
        tally = Unreadable() if unreadable is None else unreadable
        rows = np.empty((table.n_rows, len(self.features)))
        if not table.n_rows:
            return rows
        spelled = dict(zip(self.columns, match_names(self.columns, table.names), strict=True))
        read: dict[str, Floats] = {}
        for position, feature in enumerate(self.features):
            for name in feature.sources:
                if name not in read:
                    read[name] = self._read(name, table.column(spelled[name]), tally)
            rows[:, position] = feature.compute(read)
            if feature.kind == "value":  # only dates feed several features
                del read[feature.sources[0]]
        if unreadable is None:
            tally.warn()
        return rows

    def _read(self, name: str, cells: Any, tally: Unreadable) -> Floats:
        values = self.columns[name].many(cells)
        bad = np.flatnonzero(values == UNREADABLE)
        if len(bad):
            tally.add(self.columns[name], len(bad), cells[bad[0]])
            values[bad] = np.nan
        return values

    def encode_one(self, row: Mapping[Any, Any]) -> Floats:
        """Encode one row, exactly as `encode` would. A blank is None."""
        if not row.keys() >= self.columns.keys():
            keys = match_names(self.columns, row)
            row = {name: row[key] for name, key in zip(self.columns, keys, strict=True)}
        read = {name: column.one(row[name]) for name, column in self.columns.items()}
        if UNREADABLE in read.values():
            tally = Unreadable()
            for name in [name for name, value in read.items() if value == UNREADABLE]:
                tally.add(self.columns[name], 1, row[name])
                read[name] = math.nan
            tally.warn()
        values = [
            read[feature.sources[0]] if feature.kind == "value" else feature.compute(read)
            for feature in self.features
        ]
        return np.array(values, dtype=np.float64).reshape(1, -1)

    def display(self, column: int, value: float) -> str:
        """An encoded value in the table's own words and units."""
        if not math.isfinite(value):
            return "blank"
        feature = self.features[column]
        return feature.display(self.columns[feature.sources[0]], value)

    def to_state(self) -> dict[str, Any]:
        """The schema as plain data. Saved models hold it, so its field names are for ever."""
        columns = []
        for name, role in self.roles.items():
            entry: dict[str, Any] = {"name": name, "role": role}
            if column := self.columns.get(name):
                entry |= {"missing": column.missing, **column.settings()}
            columns.append(entry)
        features = [
            {"kind": kind, "sources": list(sources), "parameters": list(parameters)}
            for kind, sources, parameters in self.features
        ]
        return {"columns": columns, "features": features, "identifier": self.identifier}

    @classmethod
    def from_state(cls, state: Any) -> Schema:
        """The inverse of `to_state`. Raises ValueError for anything that it could not have made."""
        try:
            check_width(len(state["columns"]))
            roles = {entry["name"]: entry["role"] for entry in state["columns"]}
            _require(all(isinstance(name, str) for name in roles), "a name is not text")
            _require(len(roles) == len(state["columns"]), "a name is repeated")
            used = [entry for entry in state["columns"] if entry["role"] not in UNUSED_ROLES]
            columns = {entry["name"]: _column_from(**entry) for entry in used}
            features = [_feature_from(columns, **entry) for entry in state["features"]]
            _require(bool(features), "it encodes no column")
            identifier = state["identifier"]
            _require(identifier is None or identifier in roles, "the identifier is no column")
            return cls(roles, list(columns.values()), features, identifier)
        except (KeyError, TypeError, ValueError, OverflowError) as error:
            raise ValueError(f"The stored column schema is damaged: {error!r}.") from error

    def __repr__(self) -> str:
        return f"Schema({self.roles})"


class EncodedTable(NamedTuple):
    """Rows that a schema has encoded. Every detector takes one in place of `X`."""

    rows: Floats
    schema: Schema


def _require(condition: bool, problem: str) -> None:
    if not condition:
        raise ValueError(problem)


def _column_from(role: str, name: str, missing: Any, **settings: Any) -> Column:
    texts = isinstance(missing, list) and all(isinstance(code, str) for code in missing)
    _require(texts, "the codes for a blank are not texts")
    return COLUMN_TYPES[role](name, missing, **settings)


def _feature_from(
    columns: Mapping[str, Column], kind: str, sources: Any, parameters: Any
) -> Feature:
    _require((len(sources), len(parameters)) == SHAPES[kind], "a feature has the wrong size")
    dated = {isinstance(columns[name], DateColumn) for name in sources}
    _require(dated == {kind != "value"}, "a feature does not suit its column")
    _require(all(map(math.isfinite, parameters)), "a parameter is not finite")
    return Feature(kind, tuple(sources), tuple(map(float, parameters)))
