"""The steps that `scan` and `compare` share: read, decide roles, encode, and read the labels."""

import os
import sys
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, NamedTuple, TypeAlias, TypedDict, cast

import numpy as np

from outskirts._base.arrays import several
from outskirts._base.native import tell
from outskirts._base.types import Floats, Run
from outskirts._base.wording import quoted
from outskirts.findings.error_bars import with_error_roles
from outskirts.io.cells import in_one_piece
from outskirts.io.frames import as_table
from outskirts.io.reading import FileOptions, Reading
from outskirts.io.spelling import text_of
from outskirts.io.table import Table
from outskirts.tables.advice import leak_notes, placeholder_notes
from outskirts.tables.columns import LARGEST
from outskirts.tables.encoder import Encoded
from outskirts.tables.fitting import Teaching, Whole, fit_schema
from outskirts.tables.inference import Overrides, nothing_varies
from outskirts.tables.labels import LabelCoding, Labels
from outskirts.tables.schema import Schema

Names: TypeAlias = str | int | Iterable[str | int] | None


class TableOptions(TypedDict, total=False):
    """How to read a table; `scan` describes each option."""

    id: str | int | None
    ignore: Names
    categorical: Names
    numeric: Names
    entity: Names
    time: str | int | None
    label_delay: object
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
    encoded: Encoded
    labels: Labels | None
    notes: list[str]

    @property
    def title(self) -> str:
        return "Table" if self.path in (None, "-") else os.path.basename(str(self.path))

    @property
    def schema(self) -> Schema:
        return cast(Schema, self.encoded.encoder)

    @property
    def rows(self) -> Floats:
        return self.encoded.rows

    @property
    def times(self) -> Floats | None:
        return self.encoded.times

    def fit(self, model: Any) -> None:
        model.fit(self.encoded, self.labels and self.labels.y)
        model.progress = None  # the model outlives this call's progress bar


def prepare(
    data: object,
    label: str | int | None,
    options: TableOptions,
    run: Run,
    method: Any,
    whole: Whole | None = None,
    is_part: bool = False,
) -> Prepared:
    """For a `method`, which is a detector or its class. A part of a table may lack any label."""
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

    entity, time = options.get("entity"), options.get("time")
    overrides = Overrides(
        label=name(label),
        id=name(options.get("id")),
        ignore=names(options.get("ignore")),
        categorical=names(options.get("categorical")),
        numeric=names(options.get("numeric")),
        missing=list(map(text_of, several(options.get("missing")))),
        decimal=options.get("decimal"),
        dates=options.get("dates"),
        entity=None if entity is None else names([] if entity is False else entity),
        time=False if time is False else name(time),
        label_delay=options.get("label_delay"),
    )
    if (errors := getattr(method, "errors", None)) is not None:
        overrides = with_error_roles(overrides, errors, table.names, notes)
    labels, teaching = None, Teaching(method._taking, whole=whole)
    if overrides.label is not None:
        coding = label_coding(overrides.label, options)
        labels = coding.read(table.column(coding.name), is_part)
        teaching = teaching._replace(y=labels.y if method.uses_labels else None, coding=coding)

    tell(progress, "Reading the columns", 0.0)
    encoded = fit_schema(table, overrides, teaching, notes, (run[0], None))
    schema, rows = cast(Schema, encoded.encoder), encoded.rows
    if all(schema.roles[name] == "constant" for name in schema.by_name):
        raise nothing_varies(schema.roles)
    tell(progress, "Reading the columns", 0.5)
    notes += placeholder_notes(rows, schema, run)
    if labels is not None:
        notes += _label_notes(labels) + leak_notes(rows, schema, labels.y, run)
    path = path if path in (None, "-") else os.path.abspath(path)
    table = _to_quote(table, schema, rows)
    if arrow := sys.modules.get("pyarrow"):
        arrow.default_memory_pool().release_unused()  # for the detector to use
    return Prepared(path, table, encoded, labels, notes)


def label_coding(name: str, options: TableOptions) -> LabelCoding:
    values = (options.get(option) for option in ("outlier", "normal", "missing"))
    return LabelCoding(name, *(list(map(text_of, several(each))) for each in values))


def _to_quote(table: Table, schema: Schema, rows: Floats) -> Table:
    """Without the columns whose values say all that their cells do, since text takes memory."""
    is_whole = np.maximum(rows.max(axis=0), -rows.min(axis=0)) < LARGEST
    kept = {f.source for f, whole in zip(schema.features, is_whole, strict=True) if not whole}
    kept |= {feature.source for feature in schema.features if feature.advances}
    kept |= {column.name for column in schema.columns if getattr(column, "pooled", False)}
    if schema.context:  # reasons name keys and quote texts
        kept |= {column.name for column in schema.columns if column.role == "category"}
    kept |= set(schema.entities)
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
