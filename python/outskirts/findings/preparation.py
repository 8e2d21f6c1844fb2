"""The steps that `scan` and `compare` share: read, decide roles, encode, and read the labels."""

import os
import sys
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, NamedTuple, TypeAlias, TypedDict

import numpy as np

from outskirts._base.arrays import several
from outskirts._base.native import tell
from outskirts._base.types import Floats, Run
from outskirts._base.wording import Tally, quoted
from outskirts.findings.error_bars import with_error_roles
from outskirts.io.cells import in_one_piece
from outskirts.io.frames import as_table
from outskirts.io.reading import FileOptions, Reading
from outskirts.io.spelling import text_of
from outskirts.io.table import Table
from outskirts.tables.advice import leak_notes, placeholder_notes
from outskirts.tables.columns import LARGEST
from outskirts.tables.encoder import Encoded
from outskirts.tables.inference import Overrides, infer_schema, nothing_varies
from outskirts.tables.labels import Labels, read_labels
from outskirts.tables.schema import Schema

Names: TypeAlias = str | int | Iterable[str | int] | None


class TableOptions(TypedDict, total=False):
    """How to read a table; `scan` describes each option."""

    id: str | int | None
    ignore: Names
    categorical: Names
    numeric: Names
    missing: object
    outlier: object
    normal: object
    decimal: str | None
    dates: str | None
    separator: str | None
    header: bool | None
    encoding: str | None
    sheet: str | None


class Prepared(NamedTuple):
    path: str | None
    table: Table  # the columns that results may quote
    schema: Schema
    rows: Floats
    times: Floats | None
    labels: Labels | None
    notes: list[str]

    @property
    def title(self) -> str:
        return "Table" if self.path in (None, "-") else os.path.basename(str(self.path))

    @property
    def encoded(self) -> Encoded:
        return Encoded(self.rows, self.schema, self.times)

    def fit(self, model: Any) -> None:
        model.fit(self.encoded, self.labels and self.labels.y)
        model.progress = None  # the model outlives this call's progress bar


def prepare(
    data: object,
    label: str | int | None,
    options: TableOptions,
    run: Run,
    errors: str | None = None,
) -> Prepared:
    check_options(options, label)
    notes, progress = list[str](), run[1]
    path = os.fspath(data) if isinstance(data, str | os.PathLike) else None
    table = as_table(data) if path is None else _read(path, options, notes, run)
    if table.n_rows < 2:
        count = "only one row" if table.n_rows else "no data rows"
        raise ValueError(f"The table has {count}. Give one line, or one JSON record, for each row.")

    def names(given: object) -> list[str]:
        return [name for column in several(given) for name in _resolve(table, column)]

    def name(given: object) -> str | None:
        return None if given is None else table.name_of(given)

    overrides = Overrides(
        label=name(label),
        id=name(options.get("id")),
        ignore=names(options.get("ignore")),
        categorical=names(options.get("categorical")),
        numeric=names(options.get("numeric")),
        missing=list(map(text_of, several(options.get("missing")))),
        decimal=options.get("decimal"),
        dates=options.get("dates"),
    )
    if errors is not None:
        overrides = with_error_roles(overrides, errors, table.names, notes)
    labels = None
    if overrides.label is not None:
        outlier, normal = several(options.get("outlier")), several(options.get("normal"))
        column = overrides.label
        labels = read_labels(column, table.column(column), outlier, normal, overrides.missing)

    tell(progress, "Reading the columns", 0.0)
    schema, times = infer_schema(table, overrides, notes)
    if all(schema.roles[name] == "constant" for name in schema.by_name):
        raise nothing_varies(schema.roles)
    tell(progress, "Reading the columns", 0.5)
    unreadable = Tally("cell")
    rows = schema.encode_table(table, unreadable)
    notes += unreadable.notes() + placeholder_notes(rows, schema, run)
    if labels is not None:
        notes += _label_notes(labels) + leak_notes(rows, schema, labels.y, run)
    path = path if path in (None, "-") else os.path.abspath(path)
    table = _to_quote(table, schema, rows)
    if arrow := sys.modules.get("pyarrow"):
        arrow.default_memory_pool().release_unused()  # for the detector to use
    return Prepared(path, table, schema, rows, times, labels, notes)


def _to_quote(table: Table, schema: Schema, rows: Floats) -> Table:
    """Without the columns whose values say all that their cells do, since text takes memory."""
    is_whole = np.maximum(rows.max(axis=0), -rows.min(axis=0)) < LARGEST
    kept = {f.source for f, whole in zip(schema.features, is_whole, strict=True) if not whole}
    kept |= {feature.source for feature in schema.features if feature.advances}
    kept |= {column.name for column in schema.columns if getattr(column, "pooled", False)}
    columns = {n: c for n, c in table.columns.items() if n in kept or n == schema.identifier}
    columns |= {n: in_one_piece(c) for n, c in columns.items() if not isinstance(c, np.ndarray)}
    return Table(columns, table.n_rows)


def check_options(options: TableOptions, label: object) -> None:
    if unknown := options.keys() - TableOptions.__optional_keys__:
        known = ", ".join(TableOptions.__annotations__)
        raise TypeError(f"There is no option {min(unknown)}. The table's options are {known}.")
    if label is None and (several(options.get("outlier")) or several(options.get("normal"))):
        raise ValueError("`outlier=` and `normal=` describe a label column. Name it with `label=`.")


def file_options(options: Mapping[str, Any]) -> FileOptions:
    return FileOptions(*map(options.get, FileOptions._fields))


def _read(path: str, options: TableOptions, notes: list[str], run: Run) -> Table:
    from outskirts.io.arrow import concatenate  # a table in memory needs no Arrow
    from outskirts.io.reader import Reader

    reader = Reader(path, Reading(file_options(options), notes, threads=run[0]))

    def batches() -> Iterator[Table]:
        for batch in reader:
            tell(run[1], "Reading the file", reader.fraction_read())
            yield batch

    return concatenate(batches())


def _resolve(table: Table, column: object) -> list[str]:
    """A number is a name too, as in a file without a header. "a,b" is two, unless it is one."""
    try:
        return [table.name_of(column)]
    except ValueError:
        if "," not in str(column):
            raise
        return [table.name_of(part.strip()) for part in str(column).split(",")]


def _label_notes(labels: Labels) -> list[str]:
    flagged = int((labels.y == -1).sum())
    if not flagged:
        return [f"No row of {quoted(labels.name)} is flagged as an outlier."]
    if flagged > len(labels.y) / 2:
        return [
            f"Most rows of {quoted(labels.name)} are flagged as outliers. If the coding is the "
            "other way round, name the value with `outlier=`."
        ]
    return []
